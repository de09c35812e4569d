//! The cards' embeddings, and their sealed cache in the home.
//!
//! They are no records: a device computes its own, and can always compute them again. The cache is cut
//! into shards, so that dropping a forgotten card's embedding rewrites only a small file.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use tacita_recall::{Slot, Vector};
#[cfg(not(target_family = "wasm"))]
use tacita_store::files::replace_file;
use tacita_store::{SealKey, Store};
use zeroize::Zeroizing;

use crate::{Card, CardId, Memory};

/// Names the model too: another model's embeddings would not open.
const PURPOSE: &str = "card vectors, all-MiniLM-L6-v2";
/// A label, then a byte for each dimension.
const ENTRY: usize = size_of::<Label>() + 384;
const SHARDS: u8 = 64;

/// A hash of the text that was embedded.
type Label = [u8; 16];

/// How the index's embeddings stand to the cache.
#[derive(Default)]
pub(crate) struct Vectors {
    is_restored: bool,
    /// Every card in an earlier slot has its embedding.
    first_lacking: usize,
    /// Bit `n` says that shard `n` must be written.
    changed: u64,
    /// The cache holds the embedding of a card that is out of use.
    is_stale: bool,
}

/// A card that waits for its embedding.
pub struct Unembedded {
    slot: Slot,
    card: Arc<Card>,
}

impl Unembedded {
    /// What to embed.
    pub fn text(&self) -> Zeroizing<String> {
        embedded_text(&self.card)
    }
}

impl Memory {
    /// The cards in use that have no embedding.
    pub fn unembedded(&mut self) -> impl Iterator<Item = Unembedded> {
        self.fill_index();
        let (held, index) = (&self.held, &self.index);
        let lacking = move |slot: usize| {
            let held = held[slot].as_ref().filter(|_| index.vector(slot as Slot).is_none())?;
            Some(Unembedded { slot: slot as Slot, card: Arc::clone(&held.card) })
        };
        let first = &mut self.vectors.first_lacking;
        *first = (*first..held.len()).find(|&slot| lacking(slot).is_some()).unwrap_or(held.len());
        (*first..held.len()).filter_map(lacking)
    }

    /// Gives a card its embedding, unless it went out of use meanwhile.
    pub fn set_embedding(&mut self, Unembedded { slot, card }: Unembedded, embedding: &[f32]) {
        let held = self.held.get(slot as usize).and_then(Option::as_ref);
        if held.is_some_and(|held| Arc::ptr_eq(&held.card, &card)) {
            self.index.set_vector(slot, &Vector::quantise(embedding));
            self.vectors.changed |= held.map_or(0, |held| 1 << shard_of(held.id));
        }
    }

    /// What to embed for a query.
    pub fn topic(&mut self, query: &str) -> Zeroizing<String> {
        self.fill_index();
        self.index.topic(query)
    }

    /// Reads the cache if that is still to do, and rids it of the cards that went out of use.
    #[cfg(not(target_family = "wasm"))]
    pub fn tend_embeddings(&mut self, store: &Store) -> io::Result<()> {
        if !std::mem::replace(&mut self.vectors.is_restored, true) && folder(store).exists() {
            self.restore_embeddings(store);
        }
        if self.vectors.is_stale { self.save_embeddings(store) } else { Ok(()) }
    }

    /// Brings the cache up to date.
    #[cfg(not(target_family = "wasm"))]
    pub fn save_embeddings(&mut self, store: &Store) -> io::Result<()> {
        let changed = self.vectors.changed;
        if changed == 0 {
            return Ok(());
        }
        let mut shards = vec![Vec::new(); SHARDS.into()];
        for (held, slot) in
            self.held.iter().zip(0..).filter_map(|(held, slot)| Some((held.as_ref()?, slot)))
        {
            let shard = shard_of(held.id);
            if let Some(vector) = self.index.vector(slot).filter(|_| changed >> shard & 1 == 1) {
                shards[usize::from(shard)].push((&held.card, vector));
            }
        }
        fs::create_dir_all(folder(store))?;
        let key = store.cache_key(PURPOSE);
        for (shard, entries) in
            (0..SHARDS).zip(shards).filter(|(shard, _)| changed >> shard & 1 == 1)
        {
            let mut plain = Zeroizing::new(Vec::with_capacity(entries.len() * ENTRY));
            for (card, vector) in entries {
                plain.extend(label(card).into_iter().chain(vector.to_bytes()));
            }
            replace_file(
                path(store, shard),
                key.seal(&[shard], &plain).map_err(io::Error::other)?,
            )?;
        }
        (self.vectors.changed, self.vectors.is_stale) = (0, false);
        Ok(())
    }

    /// Drops every embedding, and the cache.
    pub fn drop_embeddings(&mut self, store: &Store) -> io::Result<()> {
        self.index.clear_vectors();
        self.vectors = Vectors::default();
        if folder(store).exists() { fs::remove_dir_all(folder(store)) } else { Ok(()) }
    }

    /// A shard that is missing or damaged is computed again.
    fn restore_embeddings(&mut self, store: &Store) {
        self.fill_index();
        let mut slots: Vec<Vec<(Label, Slot)>> = vec![Vec::new(); SHARDS.into()];
        for (held, slot) in
            self.held.iter().zip(0..).filter_map(|(held, slot)| Some((held.as_ref()?, slot)))
        {
            slots[usize::from(shard_of(held.id))].push((label(&held.card), slot));
        }
        let key = store.cache_key(PURPOSE);
        for (shard, mut slots) in (0..SHARDS).zip(slots) {
            slots.sort_unstable();
            let plain = read_shard(store, &key, shard).unwrap_or_default();
            for entry in plain.as_chunks::<ENTRY>().0 {
                let (label, vector) = entry.split_at(size_of::<Label>());
                let first = slots.partition_point(|(known, _)| known.as_slice() < label);
                let mut owners =
                    slots[first..].iter().take_while(|(known, _)| known == label).peekable();
                if owners.peek().is_none() {
                    self.vectors.outdate_shard(shard);
                }
                owners.for_each(|&(_, slot)| {
                    self.index.set_vector(slot, &Vector::from_bytes(vector))
                });
            }
        }
    }
}

impl Vectors {
    /// Notes that a card with an embedding went out of use.
    pub(crate) fn outdate(&mut self, id: CardId) {
        self.outdate_shard(shard_of(id));
    }

    fn outdate_shard(&mut self, shard: u8) {
        self.changed |= 1 << shard;
        self.is_stale = true;
    }
}

fn read_shard(store: &Store, key: &SealKey, shard: u8) -> Option<Zeroizing<Vec<u8>>> {
    key.open(&[shard], &fs::read(path(store, shard)).ok()?).ok()
}

fn embedded_text(card: &Card) -> Zeroizing<String> {
    Zeroizing::new([card.title.as_str(), &card.text].join("\n"))
}

fn label(card: &Card) -> Label {
    let mut label = Label::default();
    blake3::Hasher::new().update(embedded_text(card).as_bytes()).finalize_xof().fill(&mut label);
    label
}

fn shard_of(id: CardId) -> u8 {
    id.first_byte() % SHARDS
}

fn folder(store: &Store) -> PathBuf {
    store.home().path().join("cache/vectors")
}

fn path(store: &Store, shard: u8) -> PathBuf {
    folder(store).join(format!("{shard:02}"))
}
