use std::collections::HashSet;
use std::io::{self, Read};

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use tacita_pack::{Batch, Chunker, MAX_CHUNK, MIN_CHUNK, Splitter};

use crate::noise;

const KEY: [u8; 32] = [7; 32];

/// Gives its bytes in pieces of random length, and is sometimes interrupted.
struct Ragged<'a> {
    rest: &'a [u8],
    longest: usize,
    rng: fastrand::Rng,
}

impl Read for Ragged<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rng.u8(..10) == 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let length = self.rng.usize(1..=self.longest).min(buffer.len());
        self.rest.read(&mut buffer[..length])
    }
}

fn chunks<'a>(key: &[u8; 32], mut rest: &'a [u8]) -> Vec<&'a [u8]> {
    let chunker = Chunker::new(key);
    let next = || rest.split_off(..chunker.cut(rest)).filter(|chunk| !chunk.is_empty());
    std::iter::from_fn(next).collect()
}

fn lengths(key: &[u8; 32], data: &[u8]) -> Vec<usize> {
    chunks(key, data).iter().map(|chunk| chunk.len()).collect()
}

/// Noise, runs of one byte and short periods, in stretches of any length.
fn mixture(rng: &mut fastrand::Rng, length: usize) -> Vec<u8> {
    let mut data = Vec::new();
    while data.len() < length {
        let stretch = rng.usize(1..300_000);
        let period = [1, 3, stretch, stretch][rng.usize(..4)];
        data.extend(noise(rng.u64(..), period).repeat(stretch.div_ceil(period)));
    }
    data.truncate(length);
    data
}

#[test]
fn any_split_of_the_input_gives_the_same_cuts() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (chunker, mut batch) = (Chunker::new(&KEY), Batch::default());
    for edge in [0, MIN_CHUNK, MAX_CHUNK, 4 * MAX_CHUNK, 11 * MAX_CHUNK] {
        for length in edge.saturating_sub(1)..=edge + 1 {
            let data = mixture(&mut rng, length);
            for longest in [999, 8 << 20] {
                let mut source = Ragged { rest: &data, longest, rng: rng.fork() };
                let mut splitter = Splitter::new(&chunker, &mut source);
                let mut found = Vec::new();
                while !splitter.is_done() {
                    splitter.fill(&mut batch).unwrap();
                    found.extend(batch.chunks().map(<[u8]>::to_vec));
                }
                assert!(found == chunks(&KEY, &data), "{length} bytes in pieces of {longest}");
            }
        }
    }
}

/// `docs/format.md`, followed to the letter: no rolling, no batches and no shortcut for runs.
#[test]
fn cuts_are_those_that_the_format_specifies() {
    let mut stream = [0; 16 * 257];
    blake3::Hasher::new_keyed(&KEY).finalize_xof().fill(&mut stream);
    let (cipher_key, table) = stream.as_chunks::<16>().0.split_first().unwrap();
    let cipher = Aes128::new(cipher_key.into());
    let is_cut = |window: &[u8]| {
        let hash = window.iter().fold(0_u128, |hash, &byte| {
            (hash << 1) ^ ((hash >> 127) * 0x87) ^ u128::from_le_bytes(table[usize::from(byte)])
        });
        let mut block = hash.to_le_bytes().into();
        cipher.encrypt_block(&mut block);
        u128::from_le_bytes(block.into()).trailing_zeros() >= 15
    };
    let chunker = Chunker::new(&KEY);
    for seed in 0..6 {
        let mut data = noise(seed, MAX_CHUNK + 1);
        data[MIN_CHUNK - 100..][..seed as usize * 1111].fill(0);
        let expected = (MIN_CHUNK..MAX_CHUNK).find(|&end| is_cut(&data[end - 64..end]));
        assert_eq!(chunker.cut(&data), expected.unwrap_or(MAX_CHUNK), "seed {seed}");
    }
}

#[test]
fn sizes_are_bounded_and_depend_on_the_key() {
    let data = noise(2, 32 << 20);
    let sizes = lengths(&KEY, &data);
    assert!(sizes[..sizes.len() - 1].iter().all(|size| (MIN_CHUNK..=MAX_CHUNK).contains(size)));
    assert!((272 << 10..304 << 10).contains(&(data.len() / sizes.len())));
    assert_ne!(sizes[..3], lengths(&[8; 32], &data)[..3]);
    assert_eq!(lengths(&KEY, &vec![0; 3 * MAX_CHUNK]), [MAX_CHUNK; 3]);
}

#[test]
fn cuts_fall_back_into_step_after_an_insertion() {
    let data = noise(3, 12 << 20);
    let moved_cuts = |key: u8, length: usize| {
        let (key, at) = ([key; 32], usize::from(key) * 54_321);
        let before: HashSet<_> = chunks(&key, &data).iter().map(|chunk| &chunk[..32]).collect();
        let edited = [&data[..at], &noise(4, length), &data[at..]].concat();
        chunks(&key, &edited).iter().filter(|chunk| !before.contains(&chunk[..32])).count()
    };
    assert!((1..5).all(|key| moved_cuts(key, 1) == 0));
    let after_long: usize = (1..=16).map(|key| moved_cuts(key, usize::from(key) * 33_333)).sum();
    assert!(after_long < 16 * 12, "{after_long} moved");
}
