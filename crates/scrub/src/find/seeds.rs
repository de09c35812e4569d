//! The index from six symbols of text to the places in needles where they occur.

use zeroize::Zeroizing;

use super::GRAM;
use super::extent::MAX_SWALLOWED;
use super::filter::{Filter, Sieve, hash};
use super::needle::{Needle, NeedleId, Spelling};
use super::runs::FRAGMENT;
use crate::values::Entry;

/// Entries are indexed at every symbol while they are no longer than the first, and together fit in the second.
/// Others are sampled: a fragment of 16 bytes is still found, but not held back until 13 of its bytes have come.
const MAX_DENSE_ENTRY: usize = 16 << 10;
const MAX_DENSE_TOTAL: usize = 4 << 20;
/// Bounds the work for a gram that many entries share. The earliest are tried; the others have grams of their own.
const MAX_CANDIDATES: usize = 16;
const MAX_CHAIN: usize = 2 * MAX_CANDIDATES;

/// Two filters in front of a chained hash table.
pub(crate) struct Seeds {
    /// Holds every four symbols of every gram, so text need only be read at every third. Large sets would fill it.
    sieve: Option<Sieve>,
    filter: Filter,
    /// Each bucket's first link. Links count from 1, and 0 ends a chain.
    buckets: Zeroizing<Vec<u32>>,
    /// The gram's hash, the needle, the index in it, and the next link.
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
        let count: usize =
            needles().map(|id| sampled(id.needle(entries), dense[id.entry()]).count()).sum();

        let mut sieve = (count > 0 && count * 2 <= Sieve::CAPACITY).then(Sieve::new);
        let mut links = Zeroizing::new(Vec::with_capacity(count));
        for id in needles() {
            let needle = id.needle(entries);
            sampled(needle, dense[id.entry()]).for_each(|index| {
                let gram = needle.gram(index);
                links.push([gram_hash(&gram), id.0, index as u32, 0]);
                if let Some(sieve) = &mut sieve {
                    for mut key in gram[2..].array_windows().copied() {
                        sieve.insert(key);
                        if needle.spelling == Spelling::Hex {
                            key.make_ascii_uppercase();
                            sieve.insert(key);
                        }
                    }
                }
            });
        }

        // In a loop of its own, where the processor can overlap the cache misses.
        let mut filter = Filter::with_capacity(count);
        let mut buckets = Zeroizing::new(vec![0; count / 2 + 1]);
        for (link, [hash, .., next]) in (1..).zip(links.iter_mut()) {
            filter.insert(*hash);
            let bucket = bucket(*hash, buckets.len());
            *next = std::mem::replace(&mut buckets[bucket], link);
        }
        Self { sieve, filter, buckets, links }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// The first window of eight `symbols` that may end in an indexed gram, and that gram's hash.
    #[inline(never)] // Inlined, its loops lose their registers to the caller.
    pub(super) fn scan(&self, symbols: &[u8]) -> Option<(usize, u32)> {
        let is_seed = self.filter.tester();
        let seed_in = |start: usize, symbols: &[u8]| {
            let offset = symbols.array_windows().position(|window| is_seed(gram_hash(window)))?;
            Some((start + offset, gram_hash(symbols[offset..].first_chunk()?)))
        };
        let mut start = 0;
        if let Some(sieve) = &self.sieve {
            // Twelve windows a step. The key at 4 lies in the grams of the first three, and so on.
            while let Some(block) = symbols.get(start..).and_then(<[u8]>::first_chunk::<19>) {
                let may_hold =
                    |at: usize| sieve.may_hold(std::array::from_fn(|index| block[at + index]));
                if (may_hold(4) || may_hold(7) || may_hold(10) || may_hold(13))
                    && let Some(seed) = seed_in(start, block)
                {
                    return Some(seed);
                }
                start += 12;
            }
        }
        seed_in(start, &symbols[start..])
    }

    /// The needles that may hold the gram with this hash, and where.
    pub(super) fn candidates(&self, hash: u32) -> impl Iterator<Item = (NeedleId, usize)> {
        let follow = |link: u32| self.links.get((link as usize).checked_sub(1)?);
        std::iter::successors(
            follow(self.buckets[bucket(hash, self.buckets.len())]),
            move |&&[.., next]| follow(next),
        )
        .take(MAX_CHAIN)
        .filter(move |&&[other, ..]| other == hash)
        .take(MAX_CANDIDATES)
        .map(|&[_, needle, index, _]| (NeedleId(needle), index as usize))
    }
}

fn bucket(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * buckets as u64) >> 32) as usize
}

/// Hashes the last six of eight symbols without their case, since hex comes in both.
#[inline]
fn gram_hash(symbols: &[u8; 8]) -> u32 {
    hash(u64::from_le_bytes(*symbols) >> 16 | 0x2020_2020_2020)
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
    // A stray `\` or `%` can spoil the first gram, and no other may lie within reach of it.
    let is_covered = dense && entry.unguessable_in(0..FRAGMENT) == FRAGMENT;
    let spare = (!is_covered && needle.spelling != Spelling::Text && MAX_SWALLOWED < last)
        .then_some(MAX_SWALLOWED);
    has_last.then_some(last).into_iter().chain(inner.take(limit)).chain(spare).chain([0])
}
