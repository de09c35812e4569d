//! Filling the next batch.

use std::collections::BTreeMap;

use tacita_memory::{Card, CardId};
use tacita_store::{ControlId, Role, SealKey, SpaceId, SpaceKind, Store};
use zeroize::Zeroizing;

use crate::batch::{
    self, BATCH, Batch, MAX_PAYLOAD, Minted, Part, Private, SEALING, Signed, encode,
};
use crate::error::Result;
use crate::{Anchor, ChainError, Settings, View};

/// A sealed part is filled with zeros to a multiple of this.
const PADDING: usize = 1024;
/// The signature, the batch's own fields and its anchors.
const BATCH_OVERHEAD: usize = 6_000;
const PART_OVERHEAD: usize = PADDING + SealKey::OVERHEAD + 128;
/// Further ones wait for the next batch.
const MOST_WITHDRAWN: usize = 2_000;

/// A batch for the end of one view's list.
pub struct Draft<'a> {
    store: &'a Store,
    view: &'a View,
    batch: Batch,
    shelves: BTreeMap<SpaceId, Shelf>,
    control: Vec<ControlId>,
    room: usize,
    is_full: bool,
}

struct Shelf {
    epoch: ControlId,
    key: SealKey,
    private: Vec<Minted>,
    public: Vec<Minted>,
}

impl<'a> Draft<'a> {
    /// A batch with no cards yet, which withdraws the view's disowned cards and those with the numbers `withdrawn`.
    pub fn new(
        store: &'a Store,
        view: &'a View,
        withdrawn: Vec<u64>,
        anchors: Vec<Anchor>,
    ) -> Result<Self> {
        store.check_standing()?;
        if view.disowned.len() > MOST_WITHDRAWN {
            return Err(ChainError::Flooded);
        }
        let withdrawn = view.disowned.iter().copied().chain(withdrawn);
        let withdrawn = Vec::from_iter(withdrawn.take(MOST_WITHDRAWN));
        let room = MAX_PAYLOAD - BATCH_OVERHEAD - encode(&withdrawn).len();
        let (owner, author, total) = (store.owner(), store.device(), view.total);
        let batch = Batch {
            owner,
            author,
            control: Vec::new(),
            parts: Vec::new(),
            withdrawn,
            anchors,
            total,
        };
        let mut draft = Self {
            store,
            view,
            batch,
            shelves: BTreeMap::new(),
            control: Vec::new(),
            room,
            is_full: false,
        };
        // A device's revocation comes with the records of any shelf, and must come in a batch of no cards too.
        let is_untold = store.members().iter().any(|it| {
            it.role == Role::Device
                && it.revoked
                && !view.shut_out.contains(&it.fingerprint.to_string())
        });
        let shelves = store.spaces(SpaceKind::Memory).into_iter().map(|shelf| shelf.id);
        draft.carry_control(&Vec::from_iter(shelves.take(usize::from(is_untold))));
        Ok(draft)
    }

    /// Adds a card of `space`, to be read by that space's readers, or if `is_public` by anyone. False if it has no room.
    pub fn add(
        &mut self,
        space: SpaceId,
        id: CardId,
        card: &Card,
        is_public: bool,
    ) -> Result<bool> {
        if !self.shelves.contains_key(&space) {
            // This may start an epoch, so it comes before the control records are chosen.
            let (epoch, key) = self.store.sealing_key(space, SEALING)?;
            if !self.carry_control(&[space]) || !self.spend(PART_OVERHEAD) {
                return Ok(false);
            }
            self.shelves
                .insert(space, Shelf { epoch, key, private: Vec::new(), public: Vec::new() });
        }
        let number = self.batch.total + 1;
        let minted =
            Minted::new(number, id, &if is_public { published(card) } else { card.clone() });
        let fits = self.spend(encode(&minted).len());
        if let Some(shelf) = self.shelves.get_mut(&space).filter(|_| fits) {
            if is_public { &mut shelf.public } else { &mut shelf.private }.push(minted);
            self.batch.total = number;
        }
        Ok(fits)
    }

    /// Seals and signs the batch, and returns its payload.
    pub fn finish(mut self, settings: &Settings, id_key: &[u8; 32]) -> Result<Vec<u8>> {
        // Otherwise one record that fits no batch would have the wallet pay for empty ones without end.
        if self.is_full && self.control.is_empty() && self.batch.total == self.view.total {
            return Err(ChainError::TooLarge);
        }
        let context = batch::context(&settings.place()?, self.view.head.link);
        for (space, Shelf { epoch, key, private, public }) in self.shelves {
            let mut plain =
                Zeroizing::new(encode(&Private { id_key: (*id_key).into(), cards: private }));
            let padded = plain.len().next_multiple_of(PADDING);
            plain.resize(padded, 0);
            self.batch.parts.push(Part {
                space,
                epoch,
                sealed: key.seal(&context, &plain)?.into(),
                public,
            });
        }
        let batch = encode(&self.batch);
        let signature = self.store.keys().sign_batch(&[&context[..], &batch].concat())?;
        Ok([&BATCH[..], &encode(&Signed { batch: batch.into(), signature: signature.into() })]
            .concat())
    }

    /// Adds the records that `spaces` need and the chain lacks, as far as they fit. True if all did.
    fn carry_control(&mut self, spaces: &[SpaceId]) -> bool {
        for (id, record) in self.store.authority().excerpt(self.store.device(), spaces) {
            if self.view.control.contains(&id.to_string()) || self.control.contains(&id) {
                continue;
            }
            if !self.spend(record.as_bytes().len() + 8) {
                return false;
            }
            self.control.push(id);
            self.batch.control.push(record.as_bytes().to_vec().into());
        }
        true
    }

    fn spend(&mut self, bytes: usize) -> bool {
        match self.room.checked_sub(bytes) {
            Some(left) => self.room = left,
            None => self.is_full = true,
        }
        !self.is_full
    }
}

/// What the world sees of a public card: nothing of where it came from.
fn published(card: &Card) -> Card {
    Card { sender: None, conversation: None, source: None, refs: Vec::new(), ..card.clone() }
}
