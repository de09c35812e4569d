//! One log: its tip, its head, and how much of it counts.

mod bundle;
mod growth;
mod read;
mod rows;

use std::sync::PoisonError;

use rusqlite::{Connection, OptionalExtension, params};
use tacita_core::{
    Author, Checkpoint, Fingerprint, Frontier, Header, Limit, LogId, Mac, OpenSpace, Place, Prefix,
    Rights, SealedRecord, Version,
};
use zeroize::Zeroizing;

use crate::catalog::Catalog;
use crate::error::Result;
use crate::{Site, StoreError};
pub(crate) use bundle::Bundler;
pub(crate) use rows::Row;

pub(crate) struct Log<'a> {
    pub(crate) id: LogId,
    pub(crate) space: &'a OpenSpace,
    pub(crate) author: Fingerprint,
    /// Whether this home appends to it.
    pub(crate) is_own: bool,
    pub(crate) catalog: &'a Catalog,
}

/// How far a log reaches. Extending or signing takes one, and the stored one is under a MAC.
pub(crate) struct Tip {
    pub(crate) tree: Frontier,
    /// The size that the stored head covers; 0 while there is none.
    pub(crate) signed: u64,
}

impl Tip {
    pub(crate) fn size(&self) -> u64 {
        self.tree.size()
    }
}

impl<'a> Log<'a> {
    pub(crate) fn create(&self, db: &Connection) -> Result<()> {
        self.store_tip(db, &Tip { tree: Frontier::default(), signed: 0 })
    }

    /// The tip, if its MAC holds, the last record is where it says, and the log still has the
    /// `known` records that this process has seen in it.
    pub(crate) fn tip(&self, db: &Connection, known: u64) -> Result<Tip> {
        let tip = self.stored_tip(db)?;
        let size = tip.size();
        if size < known {
            return Err(self.damaged_at(size, format!("the log went back from {known} records")));
        }
        let last: Option<u64> = db
            .prepare_cached("SELECT max(position) FROM records WHERE log = ?")?
            .query_row([self.id.as_bytes()], |row| row.get(0))?;
        match last.map_or(0, |last| last + 1) {
            end if end < size => {
                Err(self.damaged_at(end, format!("the log was cut short of its {size} records")))
            }
            end if end > size => {
                Err(self.damaged_at(size, "a record was added past the log's end"))
            }
            _ => Ok(tip),
        }
    }

    /// The tip, if its MAC holds, whatever has become of the records.
    pub(crate) fn stored_tip(&self, db: &Connection) -> Result<Tip> {
        let (size, peaks, signed, mac): (u64, Vec<u8>, u64, [u8; 32]) = db
            .prepare_cached("SELECT size, peaks, signed, mac FROM tips WHERE log = ?")?
            .query_row([self.id.as_bytes()], |row| row.try_into())
            .optional()
            .map_err(|error| StoreError::from(error).at(Site::Log(self.id)))?
            .ok_or_else(|| self.damaged("its tip is missing"))?;
        (Frontier::from_peaks(size, &peaks).ok().map(|tree| Tip { tree, signed }))
            .filter(|tip| self.mac(tip) == Mac::from_bytes(mac))
            .ok_or_else(|| self.damaged("its tip was altered"))
    }

    pub(crate) fn append(
        &self,
        db: &Connection,
        tip: &mut Tip,
        records: impl Iterator<Item = (Header, Zeroizing<Vec<u8>>)>,
    ) -> Result<Vec<Version>> {
        let mut versions = Vec::new();
        for (header, body) in records {
            let position = tip.size();
            let sealed =
                SealedRecord::seal(self.space, Place { log: self.id, position }, &header, &body)?;
            let row = Row { position, leaf: sealed.version(), sealed, header, content: None };
            self.insert(db, &row)?;
            tip.tree.push(row.leaf);
            versions.push(row.leaf);
        }
        self.store_tip(db, tip)?;
        Ok(versions)
    }

    pub(crate) fn sign(&self, tip: &Tip) -> Result<String> {
        Ok(Checkpoint::sign(&self.catalog.device.keys, self.space.id(), self.id, &tip.tree)?)
    }

    /// Stores `tip`, and `note`, which covers `tip.signed` records.
    pub(crate) fn store_head(&self, db: &Connection, tip: &Tip, note: &str) -> Result<()> {
        db.prepare_cached("INSERT OR REPLACE INTO heads (log, note) VALUES (?, ?)")?
            .execute(params![self.id.as_bytes(), note])?;
        self.store_tip(db, tip)
    }

    /// The stored head, unverified.
    pub(crate) fn note(&self, db: &Connection) -> Result<Option<String>> {
        db.prepare_cached("SELECT note FROM heads WHERE log = ?")?
            .query_row([self.id.as_bytes()], |row| row.get(0))
            .optional()
            .map_err(|error| StoreError::from(error).at(Site::Log(self.id)))
    }

    /// The stored head, if the author signed it and it is the one that `tip` remembers.
    pub(crate) fn head(&self, db: &Connection, tip: &Tip) -> Result<Option<Checkpoint>> {
        let author = self.authorised()?;
        let head = self.note(db)?.map(|note| Checkpoint::verify(&note, &author)).transpose();
        match head.map_err(|error| self.damaged(error))? {
            None if tip.signed == 0 => Ok(None),
            Some(head) if head.log() == self.id && head.size() == tip.signed => Ok(Some(head)),
            _ => Err(self.damaged("its head is missing or was replaced")),
        }
    }

    pub(crate) fn authorised(&self) -> Result<Author<'a>> {
        (self.catalog.authority.author(self.author, self.space.id()))
            .map_err(|error| self.damaged(error))
    }

    pub(crate) fn was_let_delete(&self) -> bool {
        let (authority, space) = (&self.catalog.authority, self.space.id());
        authority.allows(self.author, Rights::DELETE, space)
            || authority.once_allowed(self.author, Rights::DELETE, space)
    }

    /// The position below which the author wrote with the delete right.
    pub(crate) fn deletes_before(&self, db: &Connection) -> Result<u64> {
        let authority = &self.catalog.authority;
        if authority.allows(self.author, Rights::DELETE, self.space.id()) {
            return Ok(u64::MAX);
        }
        let mut end = 0;
        for prefix in authority.past_deletions(self.author, self.id) {
            let tip = self.stored_tip(db)?;
            if (end + 1..=tip.size()).contains(&prefix.size) && self.has(db, &tip, prefix)? {
                end = prefix.size;
            }
        }
        Ok(end)
    }

    pub(crate) fn limit(&self) -> Option<Limit> {
        self.catalog.authority.limit(self.author, self.space.id(), self.id)
    }

    /// How many records count. The rest, if any, a revoked author added too late.
    pub(crate) fn counted(&self, db: &Connection, tip: &Tip) -> Result<u64> {
        let Some(Limit { kept, adopted }) = self.limit() else { return Ok(tip.size()) };
        // Once the revocation is known, no shorter log is let in. So this one came before it.
        if tip.size() < kept.size {
            return Ok(tip.size());
        }
        let mut counted = 0;
        for prefix in adopted.into_iter().chain([kept]) {
            if (counted + 1..=tip.size()).contains(&prefix.size) && self.has(db, tip, prefix)? {
                counted = prefix.size;
            }
        }
        Ok(counted)
    }

    /// The tree of the first `size` records, which `tip` must reach.
    pub(crate) fn tree_at(&self, db: &Connection, tip: &Tip, size: u64) -> Result<Frontier> {
        if size == tip.size() {
            return Ok(tip.tree.clone());
        }
        let (mut tree, mut wanted) = (Frontier::default(), Frontier::default());
        // The rest is hashed too, since only the tip says that these are the right records.
        self.leaves(db, 0..tip.size(), |leaf| {
            tree.push(leaf);
            if tree.size() == size {
                wanted = tree.clone();
            }
        })?;
        self.check_tree(tip, &tree).map(|()| wanted)
    }

    pub(crate) fn check_tree(&self, tip: &Tip, tree: &Frontier) -> Result<()> {
        match *tree == tip.tree {
            true => Ok(()),
            false => Err(self.damaged("its records are not those that were appended")),
        }
    }

    pub(crate) fn damaged(&self, cause: impl ToString) -> StoreError {
        StoreError::damaged(Site::Log(self.id), cause)
    }

    pub(crate) fn damaged_at(&self, position: u64, cause: impl ToString) -> StoreError {
        StoreError::damaged(Site::Record(self.id, position), cause)
    }

    fn has(&self, db: &Connection, tip: &Tip, prefix: Prefix) -> Result<bool> {
        let confirmed = || self.catalog.confirmed.lock().unwrap_or_else(PoisonError::into_inner);
        if confirmed().contains(&(self.id, prefix)) {
            return Ok(true);
        }
        let has = Prefix::from(&self.tree_at(db, tip, prefix.size)?) == prefix;
        if has {
            confirmed().insert((self.id, prefix));
        }
        Ok(has)
    }

    fn store_tip(&self, db: &Connection, tip: &Tip) -> Result<()> {
        db.prepare_cached(
            "INSERT OR REPLACE INTO tips (log, size, peaks, signed, mac) VALUES (?, ?, ?, ?, ?)",
        )?
        .execute((
            self.id.as_bytes(),
            tip.size(),
            tip.tree.peaks(),
            tip.signed,
            self.mac(tip).as_bytes(),
        ))?;
        Ok(())
    }

    fn mac(&self, tip: &Tip) -> Mac {
        let (size, signed) = (tip.size().to_be_bytes(), tip.signed.to_be_bytes());
        let fields = [self.id.as_bytes().as_slice(), &size, tip.tree.peaks(), &signed];
        self.catalog.device.tip_key.mac(fields)
    }
}

/// The logs whose heads lag behind their tips, by the tips' own unverified word.
pub(crate) fn unsigned(db: &Connection) -> Result<Vec<LogId>> {
    let mut select = db.prepare_cached("SELECT log FROM tips WHERE size > signed")?;
    let logs = select.query_map([], |row| row.get(0).map(LogId::from_bytes))?;
    Ok(logs.collect::<Result<_, _>>()?)
}
