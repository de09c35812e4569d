//! The standard's 1,024 words.
//!
//! A word is secret, so each look-up reads the whole list.

use std::hint::black_box;
use std::sync::LazyLock;

/// No word has more letters, so each fits a `u64`, which sorts as the word does.
const LONGEST: usize = 8;

static WORDS: LazyLock<Vec<u64>> =
    LazyLock::new(|| tacita_scrub::SLIP39_WORDS.lines().filter_map(pack).collect());

/// The ten bits that `word` stands for, in any letter case.
pub(crate) fn index(word: &str) -> Option<u16> {
    let packed = pack(word)?;
    let from_one =
        WORDS.iter().zip(1..).fold(0, |found, (word, n)| found | n & mask(*word, packed));
    (from_one as u16).checked_sub(1)
}

/// Quicker than [`index`], and so only for text that is not meant to be secret.
pub(crate) fn is_listed(word: &str) -> bool {
    pack(word).is_some_and(|word| WORDS.binary_search(&word).is_ok())
}

/// The letters of the word for `index`.
pub(super) fn letters(index: u16) -> impl Iterator<Item = char> {
    let packed =
        WORDS.iter().zip(0..).fold(0, |found, (word, n)| found | word & mask(n, index.into()));
    packed.to_be_bytes().into_iter().filter(|letter| *letter != 0).map(char::from)
}

fn pack(word: &str) -> Option<u64> {
    let mut letters = [0; LONGEST];
    letters.get_mut(..word.len())?.copy_from_slice(word.as_bytes());
    letters.make_ascii_lowercase();
    Some(u64::from_be_bytes(letters))
}

/// All ones if the two are equal. The optimiser must not learn that it is one of two values, or it may branch.
fn mask(a: u64, b: u64) -> u64 {
    black_box(u64::from(a == b)).wrapping_neg()
}
