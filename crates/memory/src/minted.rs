//! Cards that come back from a chain, under the ids that they had.

use std::collections::BTreeMap;
use std::sync::Arc;

use tacita_store::{LogId, Store, Version};
use zeroize::Zeroizing;

use crate::error::Result;
use crate::history::{Entry, Space};
use crate::id::IdKey;
use crate::memory::Batch;
use crate::record::Body;
use crate::{Admitted, Card, CardId, Memory, received};

/// The note in which a guest store, which can write no record, keeps what it read on a chain.
const NOTE: &str = "memory/minted";

impl Memory {
    /// The key behind card ids, which travels sealed with minted cards.
    pub fn id_key(&self, store: &Store) -> Result<Zeroizing<[u8; 32]>> {
        Ok(self.key(store)?.0)
    }

    /// Whether this home has held the card, and has forgotten or corrected it.
    pub fn is_withdrawn(&self, id: CardId) -> bool {
        self.history(id).is_some_and(|history| history.in_use().is_empty())
    }

    /// Stores those of `cards`, each on its shelf, of which this home has never heard, and returns how many.
    ///
    /// A home with no id key yet takes `id_key`, so that the same text keeps its id.
    pub fn take_minted(
        &mut self,
        store: &Store,
        id_key: Zeroizing<[u8; 32]>,
        cards: Vec<(String, CardId, Admitted)>,
    ) -> Result<usize> {
        let key = self.key.get_or_insert(IdKey(id_key)).clone();
        let (mut batch, mut taken) = (Batch::default(), 0);
        for (shelf, id, Admitted(card)) in cards {
            let is_known = self.history(id).is_some() || self.history(key.id_of(&card)).is_some();
            if !is_known && !self.is_forgotten_unscoped(&key, &card) {
                let space = self.space_for(store, &shelf, &mut batch)?;
                batch.push(space, Body::Card(Arc::new(card)).to_record(id, Vec::new()));
                taken += 1;
            }
        }
        self.commit(store, batch).map(|()| taken)
    }

    /// Keeps another owner's minted `cards` with `guest`, less the `withdrawn`, and returns how many are new here.
    pub fn receive_minted(
        &mut self,
        guest: &Store,
        cards: Vec<(CardId, Card)>,
        withdrawn: &[CardId],
    ) -> Result<usize> {
        let mut kept: BTreeMap<CardId, Card> = guest.note(NOTE)?.unwrap_or_default();
        let before = kept.len();
        withdrawn.iter().for_each(|id| drop(kept.remove(id)));
        let left = kept.len();
        kept.extend(
            cards.into_iter().filter(|(id, _)| self.history(id.under(guest.device())).is_none()),
        );
        if left < before || left < kept.len() {
            guest.set_note(NOTE, &kept)?;
            *self = Self::default();
        }
        Ok(kept.len() - left)
    }

    /// Shows the cards that are kept with the guest store of `space`. Records of the same card overrule them.
    pub(crate) fn show_minted(&mut self, space: &Arc<Space>) -> Result<()> {
        let Some(guest) = &space.guest else { return Ok(()) };
        for (id, card) in guest.note::<BTreeMap<CardId, Card>>(NOTE)?.unwrap_or_default() {
            let id = id.under(guest.device());
            if let (None, Some(body)) = (self.history(id), received::unvouched(card)) {
                let (version, log) = (Version::from_bytes([0xff; 32]), LogId::from_bytes([0; 16]));
                let (space, replaces) = (Arc::clone(space), Box::default());
                let place = self.place_of(id);
                self.histories[place].entries.push(Entry {
                    version,
                    log,
                    position: 0,
                    space,
                    replaces,
                    body,
                });
                self.settle(place);
            }
        }
        Ok(())
    }
}
