//! Compression that is undone and compared before anything relies on it.

use zstd::zstd_safe::{self, CCtx, DCtx};

use crate::{ChunkId, MAX_CHUNK, PackError};

const LEVEL: i32 = 3;
/// Does no entropy coding and takes long strides, but still finds a block that repeats.
const LEVEL_FOR_NOISE: i32 = -20;

/// Makes zstd frames. The [`Encoder`] trusts no implementation.
pub trait Compressor: Send {
    /// Replaces the content of `frame` with `chunk` compressed.
    fn compress(&mut self, chunk: &[u8], frame: &mut Vec<u8>) -> Result<(), PackError>;
}

/// The compressor of every release.
#[derive(Default)]
pub struct Zstd(CCtx<'static>);

impl Compressor for Zstd {
    fn compress(&mut self, chunk: &[u8], frame: &mut Vec<u8>) -> Result<(), PackError> {
        let level = if looks_like_noise(chunk) { LEVEL_FOR_NOISE } else { LEVEL };
        frame.clear();
        frame.reserve(zstd_safe::compress_bound(chunk.len()));
        self.0.compress(frame, chunk, level).map(drop).map_err(|_| PackError::CompressorFault)
    }
}

/// Whether the bytes of samples from all over `chunk` are about evenly distributed.
fn looks_like_noise(chunk: &[u8]) -> bool {
    const SAMPLES: usize = 64;
    const SAMPLE: usize = 64;
    const MEAN: usize = SAMPLES * SAMPLE / 256;
    if chunk.len() < SAMPLES * SAMPLE {
        return false;
    }
    let mut counts = [0_usize; 256];
    for part in chunk.chunks_exact(chunk.len() / SAMPLES).take(SAMPLES) {
        part[..SAMPLE].iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    }
    // For noise, χ² is 255 give or take 23.
    counts.iter().map(|count| count.abs_diff(MEAN).pow(2)).sum::<usize>() / MEAN < 400
}

/// A chunk in the form that is sealed, known to decode to the chunk.
pub struct Encoded<'a> {
    pub(crate) id: ChunkId,
    pub(crate) length: u32,
    pub(crate) bytes: &'a [u8],
}

/// Turns chunks into [`Encoded`] ones.
pub struct Encoder {
    compressor: Box<dyn Compressor>,
    decompressor: DCtx<'static>,
    frame: Vec<u8>,
    decoded: Vec<u8>,
}

impl Encoder {
    /// An encoder that checks the work of `compressor`.
    pub fn new(compressor: Box<dyn Compressor>) -> Self {
        Self { compressor, decompressor: DCtx::create(), frame: Vec::new(), decoded: Vec::new() }
    }

    /// Compresses `chunk`, or keeps it as it is if that is no longer.
    ///
    /// # Panics
    ///
    /// If `chunk` is empty or longer than [`MAX_CHUNK`], as none from a chunker is.
    pub fn encode<'a>(
        &'a mut self,
        id: ChunkId,
        chunk: &'a [u8],
    ) -> Result<Encoded<'a>, PackError> {
        assert!((1..=MAX_CHUNK).contains(&chunk.len()));
        let length = chunk.len() as u32;
        self.compressor.compress(chunk, &mut self.frame)?;
        if self.frame.len() >= chunk.len() {
            return Ok(Encoded { id, length, bytes: chunk });
        }
        self.decoded.clear();
        self.decoded.reserve(chunk.len());
        match self.decompressor.decompress(&mut self.decoded, &self.frame) {
            Ok(_) if self.decoded == chunk => Ok(Encoded { id, length, bytes: &self.frame }),
            _ => Err(PackError::CompressorFault),
        }
    }
}
