//! A Bloom filter of short strings that answers with one read, and is small enough to stay in cache.

use zeroize::Zeroizing;

/// Four bits for each key, drawn from a table because that is quicker than four shifts.
static PATTERNS: [u64; 1024] = {
    let mut patterns = [0_u64; 1024];
    let (mut index, mut counter) = (0, 0);
    while index < patterns.len() {
        counter += 1;
        patterns[index] |= 1 << (hash(hash(counter)) >> 58);
        if patterns[index].count_ones() == 4 {
            index += 1;
        }
    }
    patterns
};

/// Mixes up to eight bytes.
#[inline]
pub(super) const fn hash(gram: u64) -> u64 {
    let product = gram as u128 * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

pub(super) struct Filter(Zeroizing<Vec<u64>>);

impl Filter {
    pub(super) fn with_capacity(keys: usize) -> Self {
        // Sparse while that is free, then as dense as stays useful.
        let words = keys.min(4096).max(keys / 6).max(64).next_power_of_two();
        Self(Zeroizing::new(vec![0; words]))
    }

    pub(super) fn insert(&mut self, hash: u64) {
        let word = hash as usize & (self.0.len() - 1);
        self.0[word] |= PATTERNS[(hash >> 54) as usize];
    }

    /// The test for a hash, as a closure so that a loop keeps the table's bounds in registers.
    #[inline]
    pub(super) fn tester(&self) -> impl Fn(u64) -> bool + Copy {
        let last = self.0.len() - 1;
        let words = &self.0[..=last];
        move |hash| !words[hash as usize & last] & PATTERNS[(hash >> 54) as usize] == 0
    }
}
