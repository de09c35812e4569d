//! One share, and its spelling as words of ten bits: four of header, the value, and three of checksum.

use std::str::FromStr;

use zeroize::Zeroizing;

use super::{Point, SHORTEST_SECRET, words};
use crate::{Fault, Place};

const HEADER_WORDS: usize = 4;
const CHECKSUM_WORDS: usize = 3;
const WORD_BITS: usize = 10;

/// What all shares of one secret have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Set {
    pub(super) identifier: u16,
    pub(super) extendable: bool,
    pub(super) exponent: u8,
    pub(super) group_threshold: u8,
    pub(super) group_count: u8,
}

/// A share whose checksum holds.
pub struct Share {
    pub(super) set: Set,
    pub(super) group: u8,
    /// How many of its group's shares are needed.
    pub(super) threshold: u8,
    pub(super) point: Point,
}

impl Share {
    /// Its words, with a space between each two.
    pub fn words(&self) -> Zeroizing<String> {
        let indexes = self.indexes();
        let mut text = Zeroizing::new(String::with_capacity(9 * indexes.len()));
        for index in indexes.iter() {
            text.extend(words::letters(*index).chain([' ']));
        }
        text.pop();
        text
    }

    pub(crate) fn from_indexes(indexes: &[u16]) -> Result<Self, Fault> {
        let value_bits = indexes.len().saturating_sub(HEADER_WORDS + CHECKSUM_WORDS) * WORD_BITS;
        let (length, padding) = (value_bits / 16 * 2, value_bits % 16);
        if length < SHORTEST_SECRET || padding > 8 {
            return Err(Fault::Count(indexes.len()));
        }
        if !checksum_holds(indexes) {
            return Err(Fault::Checksum);
        }
        let mut bits = indexes.iter().flat_map(|index| bits_of(*index, WORD_BITS));
        let mut take = |width| number(bits.by_ref().take(width));
        let (identifier, extendable, exponent) = (take(15), take(1) == 1, take(4) as u8);
        let [group, group_threshold, group_count, x, threshold] =
            [0, 1, 1, 0, 1].map(|least| take(4) as u8 + least);
        if take(padding) != 0 || group_threshold > group_count {
            return Err(Fault::Malformed);
        }
        let y = Zeroizing::new((0..length).map(|_| take(8) as u8).collect());
        let set = Set { identifier, extendable, exponent, group_threshold, group_count };
        Ok(Self { set, group, threshold, point: Point { x, y } })
    }

    fn indexes(&self) -> Zeroizing<Vec<u16>> {
        let Self { set, group, threshold, point } = self;
        let value_words = (8 * point.y.len()).div_ceil(WORD_BITS);
        let nibbles = [
            set.exponent,
            *group,
            set.group_threshold - 1,
            set.group_count - 1,
            point.x,
            threshold - 1,
        ];
        let mut bits = [(set.identifier, 15), (set.extendable.into(), 1)]
            .into_iter()
            .chain(nibbles.map(|nibble| (nibble.into(), 4)))
            .chain([(0, value_words * WORD_BITS - 8 * point.y.len())])
            .chain(point.y.iter().map(|byte| ((*byte).into(), 8)))
            .flat_map(|(field, width)| bits_of(field, width));
        // The bits run out before the checksum's words, which so start as zero.
        let length = HEADER_WORDS + value_words + CHECKSUM_WORDS;
        let mut indexes: Zeroizing<Vec<_>> =
            Zeroizing::new((0..length).map(|_| number(bits.by_ref().take(WORD_BITS))).collect());
        let checksum = residue(&indexes) ^ 1;
        indexes[length - CHECKSUM_WORDS..]
            .copy_from_slice(&[20, 10, 0].map(|shift| (checksum >> shift & 0x3ff) as u16));
        indexes
    }
}

/// Reads exactly one share's words. [`read_shares`](crate::read_shares) finds them in a page.
impl FromStr for Share {
    type Err = Fault;

    fn from_str(line: &str) -> Result<Self, Fault> {
        let indexes = line
            .split_whitespace()
            .zip(1..)
            .map(|(text, word)| words::index(text).ok_or(Fault::Unlisted(Place { word, line: 1 })));
        Self::from_indexes(&Zeroizing::new(indexes.collect::<Result<Vec<_>, _>>()?))
    }
}

/// Whether `indexes`, which are at least two, are a word of the standard's Reed-Solomon code.
pub(crate) fn checksum_holds(indexes: &[u16]) -> bool {
    residue(indexes) == 1
}

fn residue(indexes: &[u16]) -> u32 {
    const GENERATOR: [u32; WORD_BITS] = [
        0x00e0_e040,
        0x01c1_c080,
        0x0383_8100,
        0x0707_0200,
        0x0e0e_0009,
        0x1c0c_2412,
        0x3808_6c24,
        0x3090_fc48,
        0x21b1_f890,
        0x03f3_f120,
    ];
    let extendable = indexes[1] >> 4 & 1 == 1;
    let label = if extendable { "shamir_extendable" } else { "shamir" };
    label.bytes().map(u16::from).chain(indexes.iter().copied()).fold(1, |residue, symbol| {
        let shifted = (residue & 0xf_ffff) << WORD_BITS ^ u32::from(symbol);
        (GENERATOR.iter().zip(20..))
            .fold(shifted, |sum, (row, bit)| sum ^ row & (residue >> bit & 1_u32).wrapping_neg())
    })
}

fn bits_of(field: u16, width: usize) -> impl Iterator<Item = u16> {
    (0..width).rev().map(move |bit| field >> bit & 1)
}

fn number(bits: impl Iterator<Item = u16>) -> u16 {
    bits.fold(0, |number, bit| number << 1 | bit)
}
