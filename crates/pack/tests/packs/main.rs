//! Seeded properties of the chunker and of the pack format.

#![allow(clippy::unwrap_used)]

mod chunking;
mod format;

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_be_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}
