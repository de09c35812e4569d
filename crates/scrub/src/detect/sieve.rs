//! One vectorised pass that rules out most text for the finders which have no word to look for.
//!
//! Each block of 64 bytes becomes a few masks with one bit per byte, which are then combined. The pass is compiled
//! for each set of vector instructions, and the processor's best is chosen at run time. That reaches only what is inlined.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x64, u8x64};

use super::alphabet::{ANY_BASE64, Alphabet};

/// What tokens, and the escapes in them, are made of.
pub(super) const RUN: Alphabet = ANY_BASE64.and(".:~%\\");
/// Every token starts with at least this many bytes of `RUN`.
pub(super) const SHORTEST_RUN: usize = 20;
const BLOCK: usize = 64;
/// The shortest seed phrase covers this much around some multiple of 32.
const PHRASE_COVER: u32 = 38;

/// Positions worth a closer look, in order.
#[derive(Default)]
pub(super) struct Leads {
    /// In long runs that are [`is_dense`].
    pub(super) runs: Vec<usize>,
    /// Words in stretches of words that are neither short nor long.
    pub(super) words: Vec<Range<usize>>,
    /// In stretches of numbers.
    pub(super) numbers: Vec<usize>,
}

#[derive(Clone, Copy, Default, Debug, PartialEq)]
struct Masks {
    letter: u64,
    upper: u64,
    digit: u64,
    run: u64,
    /// What may part the words of a seed phrase, or the numbers of a list.
    gap: u64,
}

/// Whether `text` has a digit, or two capitals close together. Most long names have neither.
pub(super) fn is_dense(text: &[u8]) -> bool {
    let has_two_capitals =
        |three: &[u8]| three.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 2;
    text.iter().any(u8::is_ascii_digit) || text.windows(3).any(has_two_capitals)
}

impl Leads {
    pub(super) fn gather(&mut self, text: &[u8], from: usize) {
        self.runs.clear();
        self.words.clear();
        self.numbers.clear();
        dispatch!(Level::new(), simd => self.gather_with(simd, text, from));
    }

    #[inline(always)]
    fn gather_with(&mut self, simd: impl Simd, text: &[u8], from: usize) {
        let (blocks, rest) = text[from..].as_chunks();
        let mut last = [b'('; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let (mut previous, mut previous_words) = (Masks::default(), 0);
        for index in 0..blocks.len() + 1 {
            let at = from + index * BLOCK;
            let masks = Masks::of(simd, blocks.get(index).unwrap_or(&last));
            self.gather_runs(&previous, &masks, at);

            let words = masks.words();
            let straddling = |before: u64, here: u64| before >> 32 | here << 32;
            let letters = straddling(previous.letter, masks.letter);
            self.gather_word(straddling(previous_words, words), letters, at);
            self.gather_word(words, masks.letter, at + 32);
            if masks.gap == u64::MAX && masks.digit != 0 {
                self.numbers.push(at);
            }
            (previous, previous_words) = (masks, words);
        }
    }

    /// Notes the word at `middle`, or else the next, if a phrase could cover it. Both masks have `middle` at bit 32.
    #[inline(always)]
    fn gather_word(&mut self, words: u64, letters: u64, middle: usize) {
        let cover = (words as u32).leading_ones() + (words >> 32).trailing_ones();
        if cover >= PHRASE_COVER && letters >> 32 != 0 {
            let gap = (letters >> 32).trailing_zeros();
            let inside = middle + gap as usize;
            let behind = (letters << (32 - gap)).leading_ones() as usize;
            let ahead = (letters >> (32 + gap)).trailing_ones() as usize;
            self.words.push(inside - behind..inside + ahead);
        }
    }

    /// Notes where a long and dense run reaches into the block at `at`.
    #[inline(always)]
    fn gather_runs(&mut self, previous: &Masks, masks: &Masks, at: usize) {
        let join = |before: u64, here: u64| u128::from(here) << 64 | u128::from(before);
        let dense = |masks: &Masks| {
            masks.digit | masks.upper & (masks.upper << 1 | masks.upper << 2 | 0b11)
        };
        let (mut long, mut near_dense) =
            (join(previous.run, masks.run), join(dense(previous), dense(masks)));
        for shift in [1, 2, 4, 8, SHORTEST_RUN - 16] {
            long &= long << shift;
            near_dense |= near_dense << shift;
        }
        let ends = ((long & near_dense) >> 64) as u64;
        let mut firsts = ends & !(ends << 1);
        while firsts != 0 {
            self.runs.push(at + firsts.trailing_zeros() as usize);
            firsts &= firsts - 1;
        }
    }
}

impl Masks {
    #[inline(always)]
    fn of<S: Simd>(simd: S, block: &[u8; BLOCK]) -> Self {
        let bytes = u8x64::load_array_ref(simd, block);
        let letter = within(bytes | 0x20, b'a', b'z');
        let digit = within(bytes, b'0', b'9');
        let signs = any_of(bytes, b"%+\\_~");
        let stops = within(bytes, b',', b'.') | any_of(bytes, b"\"')|");
        Self {
            letter: letter.to_bitmask(),
            upper: within(bytes, b'A', b'Z').to_bitmask(),
            digit: digit.to_bitmask(),
            run: (letter | within(bytes, b'-', b':') | signs).to_bitmask(),
            gap: (within(bytes, b'\t', b' ') | digit | stops).to_bitmask(),
        }
    }

    /// Gaps, and words of three to nine letters. What the edge of the block cuts gets the benefit of the doubt.
    #[inline(always)]
    fn words(&self) -> u64 {
        let (letter, other) = (self.letter, !self.letter);
        let short = letter & other << 1 & (other >> 1 | other >> 2);
        let long = [1, 2, 4, 2].iter().fold(letter, |long, shift| long & long >> shift);
        let humps = self.upper & (letter & !self.upper) << 1;
        let deep = [1, 2, 4, 8].iter().fold(self.gap, |deep, shift| deep & deep >> shift);
        (letter | self.gap) & !(short | long | humps | deep & deep >> 4)
    }
}

/// Moves `low` to the smallest signed byte, so that one comparison tests both ends.
#[inline(always)]
fn within<S: Simd>(bytes: u8x64<S>, low: u8, high: u8) -> mask8x64<S> {
    let moved = (bytes + 0x80_u8.wrapping_sub(low)).cast_signed();
    moved.simd_lt((0x81 + (high - low)).cast_signed())
}

#[inline(always)]
fn any_of<S: Simd, const N: usize>(bytes: u8x64<S>, choices: &[u8; N]) -> mask8x64<S> {
    let mut any = bytes.simd_eq(choices[0]);
    for &choice in &choices[1..] {
        any |= bytes.simd_eq(choice);
    }
    any
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_masks_agree_with_the_plain_definitions() {
        for byte in 0..=u8::MAX {
            let mut block = [b'('; BLOCK];
            let place = usize::from(byte) % BLOCK;
            block[place] = byte;
            let bit = |is_set: bool| u64::from(is_set) << place;
            let expected = Masks {
                letter: bit(byte.is_ascii_alphabetic()),
                upper: bit(byte.is_ascii_uppercase()),
                digit: bit(byte.is_ascii_digit()),
                run: bit(RUN.has(byte)),
                gap: bit(matches!(byte, b'\t'..=b' ' | b'0'..=b'9') || b"\"'),-.|".contains(&byte)),
            };
            for level in [Level::new(), Level::baseline()] {
                assert_eq!(dispatch!(level, simd => Masks::of(simd, &block)), expected, "{byte}");
            }
        }
    }
}
