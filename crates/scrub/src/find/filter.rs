//! Filters that rule out a short string with one read, and are small enough to stay in cache.

use zeroize::Zeroizing;

/// Four bits for each key, drawn from a table because that is quicker than four shifts.
static PATTERNS: [u64; 1024] = {
    let mut patterns = [0_u64; 1024];
    let (mut index, mut counter) = (0, 0);
    while index < patterns.len() {
        counter += 1;
        patterns[index] |= 1 << (hash((hash(counter) as u64).pow(2)) >> 26);
        if patterns[index].count_ones() == 4 {
            index += 1;
        }
    }
    patterns
};

/// Mixes up to eight bytes.
#[inline]
pub(super) const fn hash(gram: u64) -> u32 {
    (gram.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// A Bloom filter that keeps all the bits of a key in one word.
pub(super) struct Filter(Zeroizing<Vec<u64>>);

impl Filter {
    pub(super) fn with_capacity(keys: usize) -> Self {
        // Sparse while that is free, then as dense as stays useful.
        let words = keys.min(2048).max(keys / 6).max(64).next_power_of_two();
        Self(Zeroizing::new(vec![0; words]))
    }

    #[inline]
    pub(super) fn insert(&mut self, hash: u32) {
        let word = hash as usize & (self.0.len() - 1);
        self.0[word] |= PATTERNS[hash as usize >> 22];
    }

    /// The first of `at`, `at + stride` and so on where the bits in `mask` of the next eight bytes may be a key, or
    /// where there are not eight bytes left.
    #[inline(never)] // Inlined, its loop loses its registers to the caller.
    pub(super) fn find(&self, text: &[u8], mut at: usize, stride: usize, mask: u64) -> usize {
        let is_key = self.tester();
        while let Some(word) = text.get(at..at + 8).and_then(<[u8]>::first_chunk)
            && !is_key(hash(u64::from_le_bytes(*word) & mask))
        {
            at += stride;
        }
        at
    }

    /// The test for a hash, as a closure so that a loop keeps the table's bounds in registers.
    #[inline]
    pub(super) fn tester(&self) -> impl Fn(u32) -> bool + Copy {
        let last = self.0.len() - 1;
        let words = &self.0[..=last];
        move |hash| !words[hash as usize & last] & PATTERNS[hash as usize >> 22] == 0
    }
}

/// One bit for each four-byte key. It is half the work of a [`Filter`], but only of use while it is nearly empty.
pub(super) struct Sieve(Box<Zeroizing<[u32; Self::WORDS]>>);

impl Sieve {
    const WORDS: usize = 1 << 15;
    /// More keys would fill over an eighth of it.
    pub(super) const CAPACITY: usize = Self::WORDS * 4;

    pub(super) fn new() -> Self {
        Self(Box::new(Zeroizing::new([0; Self::WORDS])))
    }

    pub(super) fn insert(&mut self, key: [u8; 4]) {
        let (word, bit) = Self::place(key);
        self.0[word] |= 1 << bit;
    }

    #[inline]
    pub(super) fn may_hold(&self, key: [u8; 4]) -> bool {
        let (word, bit) = Self::place(key);
        self.0[word] >> bit & 1 != 0
    }

    #[inline]
    fn place(key: [u8; 4]) -> (usize, u32) {
        let key = u32::from_le_bytes(key);
        (key.wrapping_mul(0x9e37_79b1) as usize >> 17, key % 32)
    }
}
