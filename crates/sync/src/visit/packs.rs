//! Packs, as the inventory of each space lists them.

use std::collections::{HashMap, HashSet};

use tacita_blobs::{
    BlobError, MAX_PACK, Pack, PackId, SPACE_KINDS, adopt_pack, has_pack, inventory, read_pack,
};
use tacita_store::{Rights, SpaceId, Unit};

use super::Visit;
use crate::FaultKind;
use crate::error::Result;
use crate::layout::{Contents, pack_name};
use crate::link::{Listing, side_by_side};
use crate::memory::Remembered;

/// A sync that is cut short reads no more than this many packs a second time.
const PACKS_A_BATCH: usize = 64;

/// What the home's records say of packs.
#[derive(Default)]
pub(super) struct Stock {
    needed: Vec<Needed>,
    /// The names of those, and of the deleted ones.
    listed: HashSet<String>,
    deleted: HashMap<String, SpaceId>,
    /// Those of them that this home may not remove from a remote.
    protected: HashSet<String>,
}

impl Stock {
    /// Whether a record lists the pack `name`.
    pub(super) fn lists(&self, name: &str) -> bool {
        self.listed.contains(name)
    }

    /// The packs in `listing` that a prune has deleted.
    pub(super) fn droppable(&self, listing: &Listing) -> Vec<&String> {
        let may_go =
            |name: &&String| !self.protected.contains(*name) && listing.contains_key(*name);
        self.deleted.keys().filter(may_go).collect()
    }
}

struct Needed {
    name: String,
    space: SpaceId,
    pack: Pack,
}

impl Visit<'_> {
    /// Fetches the packs that the home lacks, and reads each that was not found sound as it is now.
    pub(super) fn survey_packs(&mut self, contents: &Contents) -> Result<Stock> {
        let (stock, home) = (self.stock()?, self.store.home());
        let is_held = |it: &Needed| has_pack(home, it.space, it.pack);
        let is_due = |it: &&Needed| {
            self.listing.contains_key(&it.name) && !(self.is_vouched_for(&it.name) && is_held(it))
        };
        let due: Vec<_> = stock.needed.iter().filter(is_due).collect();
        let total = due.iter().map(|it| it.pack.size).sum();
        self.link.progress.begin("Reading packs", Unit::Bytes, Some(total));
        for batch in due.chunks(PACKS_A_BATCH) {
            let read = side_by_side(batch, |it| {
                let bytes = self.read_pack(&it.name, it.pack.id)?;
                if let Some(bytes) = bytes.as_ref().filter(|_| !is_held(it)) {
                    adopt_pack(home, it.space, it.pack.id, bytes)?;
                }
                self.link.progress.advance(it.pack.size)?;
                Ok(bytes.is_some())
            })?;
            for (Needed { name, .. }, is_sound) in read {
                self.damaged.extend((!is_sound).then(|| name.clone()));
                self.remember(name);
            }
            // A check doubts everything, which must not outlast one that is cut short.
            if batch.len() == PACKS_A_BATCH && !self.thorough {
                self.seen.save(self.store, self.link.remote)?;
            }
        }

        for needed @ Needed { name, .. } in &stock.needed {
            if self.listing.contains_key(name) {
                if self.damaged.contains(name) {
                    self.altered(name, is_held(needed));
                }
            } else if !is_held(needed) {
                self.fault(FaultKind::Incomplete, format!("{name} is missing, and here too"));
            } else if self.seen.has(name) || self.thorough && self.has_all_records(needed.space) {
                self.fault(FaultKind::Lost, name);
            }
        }
        self.survey_unlisted(contents, &stock)?;
        Ok(stock)
    }

    /// Whether the remote lists every pack that the home does, and so should hold them.
    fn has_all_records(&self, space: SpaceId) -> bool {
        self.store.logs(space).iter().all(|log| {
            let there = self.memory.logs.get(&log.id.to_string()).copied().unwrap_or(0);
            self.store.count(log.id).is_ok_and(|here| here <= there)
        })
    }

    /// A pack that no record lists may be one whose device has yet to send the record.
    fn survey_unlisted(&mut self, contents: &Contents, stock: &Stock) -> Result<()> {
        for (name, id) in &contents.packs {
            if stock.lists(name) || self.is_vouched_for(name) {
                continue;
            }
            match self.read_pack(name, *id)? {
                Some(_) => self.remember(name),
                None => drop(self.foreign.insert(name.clone())),
            }
        }
        Ok(())
    }

    fn read_pack(&self, name: &str, id: PackId) -> Result<Option<Vec<u8>>> {
        Ok(self.link.get(name, MAX_PACK)?.filter(|bytes| PackId::of(bytes) == id))
    }

    /// The heads to send were fixed before this, so each pack that they name is in the stock.
    pub(super) fn send_packs(&mut self) -> Result<()> {
        let (mut due, home) = (self.stock()?.needed, self.store.home());
        due.retain(|it| !self.listing.contains_key(&it.name) || self.damaged.contains(&it.name));
        due.retain(|it| has_pack(home, it.space, it.pack) && self.store.may(Rights::ADD, it.space));
        let total = due.iter().map(|it| it.pack.size).sum();
        self.link.progress.begin("Sending packs", Unit::Bytes, Some(total));
        due.sort_by_key(|it| it.space);
        // If not all fit, as many spaces as can be are whole.
        let mut spaces: Vec<_> = due.chunk_by(|one, other| one.space == other.space).collect();
        spaces.sort_by_cached_key(|packs| packs.iter().map(|it| it.pack.size).sum::<u64>());
        for packs in spaces {
            self.room_permitting(packs[0].space, |visit| visit.put_packs(packs))?;
        }
        Ok(())
    }

    fn put_packs(&mut self, packs: &[Needed]) -> Result<()> {
        let home = self.store.home();
        let sent = side_by_side(packs, |it| {
            match read_pack(home, it.space, it.pack.id) {
                Err(loss @ BlobError::Lost { .. }) => return Ok(Some(loss)),
                bytes => self.link.put(&it.name, &bytes?)?,
            }
            self.link.progress.advance(it.pack.size)?;
            Ok(None)
        })?;
        for (needed, loss) in sent {
            match loss {
                Some(loss) => self.fault(FaultKind::HomeDamaged, loss),
                None => self.seen.doubt(&needed.name),
            }
        }
        Ok(())
    }

    /// `stock` was taken before the heads were fixed, so the remote has the records that drop these.
    /// What was copied out of them may be in any pack of their space, so all those must have been read back.
    pub(super) fn drop_packs(&mut self, stock: &Stock) -> Result<()> {
        if self.faults.iter().any(|fault| !fault.kind.stops_writing()) {
            return Ok(());
        }
        let unread = stock.needed.iter().filter(|it| !self.is_vouched_for(&it.name));
        let unread: HashSet<_> = unread.map(|it| it.space).collect();
        let mut due = stock.droppable(&self.listing);
        due.retain(|name| {
            let space = stock.deleted[*name];
            !unread.contains(&space) && !self.backlog.holds(space)
        });
        side_by_side(&due, |name| self.link.delete(name)).map(drop)
    }

    fn stock(&mut self) -> Result<Stock> {
        let (mut stock, store) = (Stock::default(), self.store);
        for space in SPACE_KINDS.into_iter().flat_map(|kind| store.spaces(kind)).map(|it| it.id) {
            let Some(listed) = self.despite_damage(|_| Ok(inventory(store, space)?))? else {
                continue;
            };
            let needed = |pack: Pack| Needed { name: pack_name(space, pack.id), space, pack };
            stock.needed.extend(listed.live.into_iter().chain(listed.condemned).map(needed));
            let deleted = listed.deleted.into_iter().map(|id| pack_name(space, id));
            if !store.may(Rights::DELETE, space) {
                stock.protected.extend(deleted.clone());
            }
            stock.deleted.extend(deleted.map(|name| (name, space)));
        }
        let needed = stock.needed.iter().map(|it| &it.name);
        stock.listed = needed.chain(stock.deleted.keys()).cloned().collect();
        Ok(stock)
    }
}
