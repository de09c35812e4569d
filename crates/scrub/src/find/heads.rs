//! The first few symbols of each value, so that a line which ends in them is held until the next one is seen.
//!
//! A seed would come too late for a value that wraps early, since five symbols can stand for more than five bytes.

use zeroize::Zeroizing;

use super::needle::{Needle, NeedleId, Spelling};
use super::{GRAM, Pace};
use crate::values::Entry;

/// Nearly every line ends in the first symbol or two of some value, and lines should flow at once.
const MIN_HEAD: usize = 3;
/// Marks a head that is a leak by itself, and so outlasts a pause.
const LEAKS: u64 = 1;

/// Heads, packed and in order.
pub(crate) struct Heads(Zeroizing<Vec<u64>>);

impl Heads {
    pub(crate) fn new(entries: &[Entry]) -> Self {
        let needles = || {
            let all =
                entries.iter().enumerate().flat_map(|(index, entry)| NeedleId::all(index, entry));
            all.map(|id| id.needle(entries))
        };
        let count = needles().map(|needle| GRAM - shortest(needle)).sum();
        let mut heads = Zeroizing::new(Vec::with_capacity(count));
        for needle in needles() {
            heads.extend((shortest(needle)..GRAM).map(|len| {
                let leaks = needle.entry.unguessable_in(needle.bytes(0..len)) >= GRAM;
                pack(&needle.gram(0)[2..][..len]) | if leaks { LEAKS } else { 0 }
            }));
        }
        heads.sort_unstable();
        Self(heads)
    }

    /// The length of the longest head that `symbols` end in, and that is worth holding at this `pace`.
    pub(super) fn longest(&self, symbols: &[u8], pace: Pace) -> Option<usize> {
        let has = |head| self.0.binary_search(&head).is_ok();
        (1..GRAM.min(symbols.len() + 1)).rev().find(|len| {
            let head = pack(&symbols[symbols.len() - len..]);
            has(head | LEAKS) || pace == Pace::Flowing && has(head)
        })
    }
}

/// How many of the first symbols of `needle` make a line wait. Encoded ones show too little to matter before a seed.
pub(super) fn shortest(needle: Needle<'_>) -> usize {
    match needle.spelling {
        Spelling::Text => needle.index(GRAM).clamp(1, MIN_HEAD),
        Spelling::Base64 { .. } | Spelling::Hex => GRAM,
    }
}

/// The symbols under a leading 1 that tells their number, and over a byte for [`LEAKS`].
fn pack(symbols: &[u8]) -> u64 {
    symbols.iter().fold(1, |head, &symbol| head << 8 | u64::from(symbol)) << 8
}
