//! The index from six symbols of text to the places in needles where they occur.

use zeroize::Zeroizing;

use super::GRAM;
use super::filter::{Filter, hash};
use super::needle::{Needle, NeedleId, Spelling};
use crate::values::Entry;

/// Entries are indexed at every symbol while they are no longer than the first, and together fit in the second.
/// Others are sampled: a fragment of 16 bytes is still found, but not held back until 13 of its bytes have come.
const MAX_DENSE_ENTRY: usize = 16 << 10;
const MAX_DENSE_TOTAL: usize = 4 << 20;
/// Bounds the work for a gram that many entries share. The earliest are tried; the others have grams of their own.
const MAX_CANDIDATES: usize = 16;
const MAX_CHAIN: usize = 2 * MAX_CANDIDATES;

/// A filter in front of a chained hash table.
pub(crate) struct Seeds {
    filter: Filter,
    /// Each bucket's first link. Links count from 1, and 0 ends a chain.
    buckets: Zeroizing<Vec<u32>>,
    /// Half of the gram's hash, the needle, the index in it, and the next link.
    links: Zeroizing<Vec<[u32; 4]>>,
}

impl Seeds {
    pub(crate) fn new(entries: &[Entry]) -> Self {
        let mut room = MAX_DENSE_TOTAL;
        let dense = entries.iter().map(|entry| {
            let dense = entry.sought.in_fragments && entry.bytes.len() <= room.min(MAX_DENSE_ENTRY);
            room -= if dense { entry.bytes.len() } else { 0 };
            dense
        });
        let dense: Vec<_> = dense.collect();
        // Backwards, so that the earliest entry ends up first in its chain.
        let needles =
            || (0..entries.len()).rev().flat_map(|index| NeedleId::all(index, &entries[index]));
        let count =
            needles().map(|id| sampled(id.needle(entries), dense[id.entry()]).count()).sum();

        let mut seeds = Self {
            filter: Filter::with_capacity(count),
            buckets: Zeroizing::new(vec![0; (count / 2).next_power_of_two()]),
            links: Zeroizing::new(Vec::with_capacity(count)),
        };
        for id in needles() {
            let needle = id.needle(entries);
            sampled(needle, dense[id.entry()]).for_each(|index| {
                let word = (index..index + GRAM)
                    .fold(0, |word, at| word >> 8 | u64::from(needle.symbol(at)) << 56);
                seeds.insert(gram_hash(word), id, index);
            });
        }
        seeds
    }

    pub(super) fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// The first window of eight `symbols` that may end in an indexed gram, and that gram's hash.
    pub(super) fn scan(&self, symbols: &[u8]) -> Option<(usize, u64)> {
        let is_seed = self.filter.tester();
        let hashes = symbols.array_windows().map(|word| gram_hash(u64::from_le_bytes(*word)));
        hashes.enumerate().find(|&(_, hash)| is_seed(hash))
    }

    /// The needles that may hold the gram with this hash, and where.
    pub(super) fn candidates(&self, hash: u64) -> impl Iterator<Item = (NeedleId, usize)> {
        let follow = |link: u32| self.links.get((link as usize).checked_sub(1)?);
        std::iter::successors(follow(self.buckets[self.bucket(hash)]), move |&&[.., next]| {
            follow(next)
        })
        .take(MAX_CHAIN)
        .filter(move |&&[tag, ..]| tag == hash as u32)
        .take(MAX_CANDIDATES)
        .map(|&[_, needle, index, _]| (NeedleId(needle), index as usize))
    }

    fn insert(&mut self, hash: u64, needle: NeedleId, index: usize) {
        let bucket = self.bucket(hash);
        self.filter.insert(hash);
        self.links.push([hash as u32, needle.0, index as u32, self.buckets[bucket]]);
        self.buckets[bucket] = self.links.len() as u32;
    }

    fn bucket(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.buckets.len() - 1)
    }
}

/// Hashes the last six bytes of `word` without their case, since hex comes in both.
#[inline]
fn gram_hash(word: u64) -> u64 {
    hash(word >> 16 | 0x2020_2020_2020)
}

/// Where the indexed grams of `needle` start: at both ends, and often enough that any fragment holds one.
fn sampled(needle: Needle<'_>, dense: bool) -> impl Iterator<Item = usize> {
    let entry = needle.entry;
    let stride = match (needle.spelling, dense) {
        (Spelling::Text, true) => 1,
        (Spelling::Text, false) => 8,
        (Spelling::Base64 { .. }, true) => 15,
        (Spelling::Hex, true) => 26,
        (_, false) => 80,
    };
    let last = needle.len() - GRAM;
    let inner = entry.unguessable.iter().flat_map(move |bytes| {
        (needle.index(bytes.start)..(needle.index(bytes.end) + 1).saturating_sub(GRAM))
            .step_by(stride)
    });
    let inner = inner.filter(move |&index| index != 0 && index != last);
    // A guessable ending is common in ordinary text, and not worth a seed if there is a better one.
    let has_last = last > 0
        && entry.unguessable.last().is_none_or(|bytes| bytes.end + GRAM > entry.bytes.len());
    let limit = if entry.sought.in_fragments { usize::MAX } else { 1 };
    has_last.then_some(last).into_iter().chain(inner.take(limit)).chain([0])
}
