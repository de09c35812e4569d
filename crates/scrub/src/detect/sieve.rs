//! One vectorised pass that rules out most text for the finders which have no word to look for.
//!
//! Each block of 64 bytes becomes a few masks with one bit per byte, which are then combined.

use wide::{i8x16, u8x16};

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
    /// In stretches of words that are neither short nor long.
    pub(super) phrases: Vec<usize>,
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
        self.phrases.clear();
        self.numbers.clear();

        let (blocks, rest) = text[from..].as_chunks();
        let mut last = [b'('; BLOCK];
        last[..rest.len()].copy_from_slice(rest);
        let mut previous = Masks::default();
        let mut previous_words = 0;
        for (block, at) in blocks.iter().chain([&last]).zip((from..).step_by(BLOCK)) {
            let masks = Masks::of(block);
            self.gather_runs(&previous, &masks, at);

            let words = masks.words();
            let halves =
                [(previous_words, words as u32, at), (words as u32, (words >> 32) as u32, at + 32)];
            for (before, after, middle) in halves {
                if before.leading_ones() + after.trailing_ones() >= PHRASE_COVER
                    && (masks.letter | previous.letter) != 0
                {
                    self.phrases.push(middle);
                }
            }
            if masks.gap == u64::MAX && masks.digit != 0 {
                self.numbers.push(at);
            }
            (previous, previous_words) = (masks, (words >> 32) as u32);
        }
    }

    /// Notes where a long and dense run reaches into the block at `at`.
    #[inline]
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
    #[inline]
    fn of(block: &[u8; BLOCK]) -> Self {
        let mut masks = Self::default();
        for (lanes, shift) in block.as_chunks().0.iter().zip([0, 16, 32, 48]) {
            let bytes: i8x16 = u8x16::from_array(*lanes).cast_signed();
            let is = |byte: u8| bytes.simd_eq(i8x16::splat(byte.cast_signed()));
            let letter = within(bytes | i8x16::splat(0x20), b'a', b'z');
            let signs = is(b'%') | is(b'+') | is(b'\\') | is(b'_') | is(b'~');
            let stops = within(bytes, b',', b'.') | is(b'"') | is(b'\'') | is(b')') | is(b'|');
            let digit = within(bytes, b'0', b'9');
            let bits = |lanes: i8x16| u64::from(lanes.to_bitmask()) << shift;
            masks.letter |= bits(letter);
            masks.upper |= bits(within(bytes, b'A', b'Z'));
            masks.digit |= bits(digit);
            masks.run |= bits(letter | within(bytes, b'-', b':') | signs);
            masks.gap |= bits(within(bytes, b'\t', b' ') | digit | stops);
        }
        masks
    }

    /// Gaps, and words of three to nine letters. What the edge of the block cuts gets the benefit of the doubt.
    #[inline]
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
#[inline]
fn within(bytes: i8x16, low: u8, high: u8) -> i8x16 {
    let moved = bytes + i8x16::splat(0x80_u8.wrapping_sub(low).cast_signed());
    moved.simd_lt(i8x16::splat((0x81 + (high - low)).cast_signed()))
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
            assert_eq!(Masks::of(&block), expected, "{byte}");
        }
    }
}
