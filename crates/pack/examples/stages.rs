//! The pace of each stage that file content passes, on one core, beside that of memory.
//!
//! `cargo run --release -p tacita-pack --example stages -- [FILE]`, where FILE is text to compress.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs, iter};

use tacita_core::SealKey;
use tacita_pack::{ChunkId, Chunker, Encoder, IdKey, MAX_CHUNK, Zstd};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// More than a processor's caches hold.
const NOISE: usize = 256 << 20;
const RUNS: usize = 3;

fn main() -> Result {
    let (mut noise, mut copy) = (vec![0; NOISE], vec![0; NOISE]);
    fastrand::fill(&mut noise);
    let mut key = [0; 32];
    fastrand::fill(&mut key);
    let (chunker, ids, cipher) = (Chunker::new(&key), IdKey::new(&key), SealKey::from_bytes(&key));
    let (mut sealed, mut encoder) = (Vec::new(), Encoder::new(Box::new(Zstd::default())));

    report("copying memory", &noise, NOISE, |all| {
        copy.copy_from_slice(all);
        black_box(&copy);
        Ok(())
    })?;
    report("cutting chunks", &noise, NOISE, |mut rest| {
        while !rest.is_empty() {
            rest = &rest[chunker.cut(rest)..];
        }
        Ok(())
    })?;
    report("BLAKE3", &noise, MAX_CHUNK, |chunk| {
        black_box(ids.id(chunk));
        Ok(())
    })?;
    report("XChaCha20-Poly1305", &noise, MAX_CHUNK, |chunk| {
        sealed.clear();
        Ok(cipher.seal_into(&[], chunk, black_box(&mut sealed))?)
    })?;
    if let Some(file) = env::args_os().nth(1) {
        report("zstd, undone and compared", &fs::read(file)?, MAX_CHUNK, |chunk| {
            black_box(encoder.encode(ChunkId::default(), chunk)?);
            Ok(())
        })?;
    }
    Ok(())
}

/// Prints the best of a few runs of `stage` over `bytes`, a `piece` at a time.
fn report(
    name: &str,
    bytes: &[u8],
    piece: usize,
    mut stage: impl FnMut(&[u8]) -> Result,
) -> Result {
    let run = || {
        let start = Instant::now();
        bytes.chunks(piece).try_for_each(&mut stage).map(|()| start.elapsed())
    };
    let times: Vec<Duration> = iter::repeat_with(run).take(RUNS).collect::<Result<_>>()?;
    let best = times.into_iter().min().unwrap_or_default();
    println!("{name}: {:.0} MB/s", bytes.len() as f64 / 1e6 / best.as_secs_f64());
    Ok(())
}
