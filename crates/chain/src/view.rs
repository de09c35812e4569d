//! What one store has verified of one wallet's list.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tacita_core::KeyEventKind;
use tacita_memory::{Card, CardId};
use tacita_store::{FormatError, Progress, SpaceId, Store, StoreError};
use zeroize::Zeroizing;

use crate::batch::{self, Batch, Part, Private, SEALING};
use crate::error::Result;
use crate::{Anchor, Head, Ledger, Settings, Word};

/// It is a note of the store, and can always be read anew from the chain.
#[derive(Default, Serialize, Deserialize)]
pub struct View {
    /// The end of what was read.
    pub head: Head,
    /// The link after each entry.
    pub links: Vec<Word>,
    /// The cards that are on the chain and not withdrawn, with their numbers.
    pub cards: BTreeMap<CardId, u64>,
    /// The cards that a standing device has withdrawn, and none has minted again.
    #[serde(default)]
    pub withdrawn: BTreeSet<CardId>,
    /// The numbers of doubted cards that the next batch must withdraw, since it would vouch for them.
    #[serde(skip)]
    pub(crate) disowned: Vec<u64>,
    /// The heads that this device anchored.
    pub anchors: Vec<Anchor>,
    /// How many of the owner's shelves in batches did not open.
    pub closed: usize,
    /// How many batches are other owners'.
    pub foreign: usize,
    /// Why entries after the last verified batch were refused.
    pub faults: Vec<String>,
    pub(crate) total: u64,
    /// The ids of the control records on the chain.
    pub(crate) control: BTreeSet<String>,
    /// The members that those revoke.
    pub(crate) shut_out: BTreeSet<String>,
    /// How many control records the store had. With more, more may open.
    authority: usize,
    /// Whether cards wait for a standing device to build on their batch.
    has_doubts: bool,
}

/// What a read brought.
#[derive(Default)]
pub struct News {
    /// Verified cards, in the order of their numbers.
    pub cards: Vec<Arrival>,
    /// Cards that later batches withdraw.
    pub withdrawn: Vec<CardId>,
    /// The key behind their ids.
    pub id_key: Option<Zeroizing<[u8; 32]>>,
    /// How many entries that were seen before are gone.
    pub lost: usize,
    /// The cards of revoked devices, on whose batches no standing one has built.
    pub doubted: Vec<Arrival>,
}

/// A card from the chain.
#[allow(missing_docs, reason = "each is what it is called")]
pub struct Arrival {
    pub space: SpaceId,
    pub number: u64,
    pub id: CardId,
    pub card: Card,
}

struct Opened {
    id_key: Zeroizing<[u8; 32]>,
    cards: Vec<Arrival>,
}

impl View {
    /// What `store` last saw of the list that `settings` name.
    pub fn load(store: &Store, settings: &Settings) -> Result<Self> {
        Ok(store.note(&note(settings)?)?.unwrap_or_default())
    }

    /// Keeps it. The cards of its [`News`] must be stored first, since they are not brought again.
    pub fn save(&self, store: &Store, settings: &Settings) -> Result<()> {
        Ok(store.set_note(&note(settings)?, self)?)
    }

    /// Reads what is new, and gives its control records to `store`.
    pub fn follow(&mut self, store: &Store, ledger: &Ledger, progress: &Progress) -> Result<News> {
        let may_open_more =
            self.closed > 0 && self.authority != store.authority().record_ids().count();
        let known = if may_open_more || self.has_doubts { Head::default() } else { self.head };
        let (entries, place) = (ledger.entries(known, progress)?, ledger.node.settings.place()?);
        let before = self.links.clone();
        if entries.after == Head::default() {
            *self = Self::default();
        }

        let (mut news, mut link, mut vouched) = (News::default(), entries.after.link, 0);
        for payload in &entries.payloads {
            match self.take(store, payload, &batch::context(&place, link), &mut news) {
                Ok(true) => vouched = news.cards.len(),
                Ok(false) => {}
                Err(Refusal::Store(error)) => return Err(error.into()),
                Err(Refusal::Format(error)) => {
                    self.faults.push(format!("entry {}: {error}", self.links.len() + 1));
                }
            }
            link = link.followed_by(payload);
            self.links.push(link);
            progress.check()?;
        }
        // With a revoked device's keys a node could make up the list's end, but no part that others have built on.
        news.doubted = news.cards.split_off(vouched);
        self.has_doubts = !news.doubted.is_empty();
        news.cards.retain(|it| self.cards.get(&it.id) == Some(&it.number));
        news.cards.sort_by_key(|it| it.number);
        news.doubted.retain(|it| self.cards.get(&it.id) == Some(&it.number));
        news.lost =
            before.len() - before.iter().zip(&self.links).take_while(|(a, b)| a == b).count();
        (self.head, self.authority) = (entries.head, store.authority().record_ids().count());
        Ok(news)
    }

    /// Counts a doubted card as not minted, and has the next batch withdraw it.
    pub fn disown(&mut self, doubted: &Arrival) {
        self.cards.remove(&doubted.id);
        self.disowned.push(doubted.number);
    }

    /// Whether a revoked device's cards wait to be withdrawn.
    pub fn has_disowned(&self) -> bool {
        !self.disowned.is_empty()
    }

    /// Returns whether `payload` is a batch by a device that still stands.
    fn take(
        &mut self,
        store: &Store,
        payload: &[u8],
        context: &[u8],
        news: &mut News,
    ) -> Result<bool, Refusal> {
        let Some((batch, signed)) = Batch::parse(payload)? else { return Ok(false) };
        if batch.owner != store.owner() {
            self.foreign += 1;
            return Ok(false);
        }
        let records = batch.records();
        store.accept_control(records.clone())?;
        let authority = store.authority();
        authority.verify_batch(
            batch.author,
            &[context, &signed.batch].concat(),
            &signed.signature,
        )?;
        if self.shut_out.contains(&batch.author.to_string()) {
            return Err(FormatError::Unauthorised("batch's author").into());
        }
        let parts = batch.parts.iter().map(|part| open(store, part, context));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;

        // Its signature covers the link, so whatever was refused before it really is on the chain, and is not the owner's.
        self.faults.clear();
        for id in records.iter().filter_map(|record| record.id().ok()) {
            self.control.insert(id.to_string());
            if let Some((KeyEventKind::Revocation, member)) = authority.key_event(id) {
                self.shut_out.extend(authority.is_revoked(member).then(|| member.to_string()));
            }
        }
        let stands = !authority.is_revoked(batch.author);
        let withdrawn = BTreeSet::from_iter(&batch.withdrawn);
        for (id, _) in self.cards.extract_if(.., |_, number| withdrawn.contains(&*number)) {
            news.withdrawn.push(id);
            self.withdrawn.extend(stands.then_some(id));
        }
        self.closed += parts.iter().filter(|part| part.is_none()).count();
        for Opened { id_key, cards } in parts.into_iter().flatten() {
            for card in &cards {
                self.cards.insert(card.id, card.number);
                self.withdrawn.remove(&card.id);
            }
            news.id_key.get_or_insert(id_key);
            news.cards.extend(cards);
        }
        if batch.author == store.device() {
            self.anchors.extend(batch.anchors);
        }
        // Not even a thief's batch turns the numbers back, or uses them up.
        self.total = batch.total.clamp(self.total, self.total + payload.len() as u64);
        Ok(stands)
    }
}

/// `None` if `store` has no key for it.
fn open(store: &Store, part: &Part, context: &[u8]) -> Result<Option<Opened>, FormatError> {
    let Ok(key) = store.opening_key(part.space, part.epoch, SEALING) else { return Ok(None) };
    let Private { id_key, cards } = batch::decode(&key.open(context, &part.sealed)?)?;
    let cards = cards.iter().chain(&part.public).map(|minted| {
        let (id, card) = minted.card()?;
        Ok(Arrival { space: part.space, number: minted.number, id, card })
    });
    Ok(Some(Opened {
        id_key: Zeroizing::new(*id_key),
        cards: cards.collect::<Result<_, FormatError>>()?,
    }))
}

fn note(settings: &Settings) -> Result<String> {
    Ok(format!("chain/view {}", hex::encode(settings.place()?)))
}

/// An entry's fault passes it over. The store's ends the read.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Format(#[from] FormatError),
    #[error(transparent)]
    Store(#[from] StoreError),
}
