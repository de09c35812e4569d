//! Content-defined cuts that reveal nothing of their key.
//!
//! A cut taken straight from a rolling hash is an equation in the hash's secret, and a few chunk
//! sizes solve for it. So a rolling *universal* hash only condenses the last 64 bytes to one block,
//! and AES of that block, under a key of its own, decides.
//!
//! The hash of a window `w` is `Σ T[w[i]] · x^(63 − i)` in GF(2¹²⁸), with `T` a secret table of
//! random elements. For two different windows the difference is `Σ T[c] · p_c(x)`, where some `p_c`
//! is a non-zero polynomial of degree under 64, hence invertible. The difference is then uniform,
//! and they collide with probability 2⁻¹²⁸. A universal hash followed by a pseudorandom function is
//! a pseudorandom function, so even with chosen content every new window is a fresh coin toss.
//!
//! That costs an AES block for each position tried. The speed comes from trying few: a chunk's
//! first 256 KiB are skipped and a cut follows within 32 KiB on average, so one byte in nine is
//! hashed. Which bytes are skipped depends only on earlier cuts, so skipping reveals nothing more.
//! A cheap filter in front of AES would be faster still, but would put its own key back on show.

use aes::cipher::{BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Block};
use zeroize::Zeroizing;

/// No chunk but a stream's last is shorter.
pub const MIN_CHUNK: usize = 256 << 10;
/// No chunk is longer.
pub const MAX_CHUNK: usize = 512 << 10;

const WINDOW: usize = 64;
/// One position in 2¹⁵ is a cut.
const CUT_MASK: u16 = 0x7fff;
/// Positions given to AES in one call, so that its rounds overlap.
const STRIDE: usize = 256;

/// Finds the cuts of one space.
pub struct Chunker {
    /// `T`: what a byte adds as it enters the window.
    entering: Box<Zeroizing<[u128; 256]>>,
    /// `T · x⁶⁴`: what it has become when it leaves.
    leaving: Box<Zeroizing<[u128; 256]>>,
    cipher: Box<Aes128>,
}

impl Chunker {
    /// Expands `key` into the table and the AES key.
    pub fn new(key: &[u8; 32]) -> Self {
        let mut stream = Zeroizing::new(blake3::Hasher::new_keyed(key).finalize_xof());
        let mut block = Zeroizing::new([0; 16]);
        stream.fill(&mut *block);
        let mut chunker = Self {
            entering: Box::new(Zeroizing::new([0; 256])),
            leaving: Box::new(Zeroizing::new([0; 256])),
            cipher: Box::new(Aes128::new((&*block).into())),
        };
        for (entering, leaving) in chunker.entering.iter_mut().zip(chunker.leaving.iter_mut()) {
            stream.fill(&mut *block);
            *entering = u128::from_le_bytes(*block);
            *leaving = (0..WINDOW).fold(*entering, |element, _| times_x(element));
        }
        chunker
    }

    /// The length of the first chunk of `rest`, which is either all that remains of a stream or
    /// more than [`MAX_CHUNK`] bytes of it.
    pub fn cut(&self, rest: &[u8]) -> usize {
        if rest.len() <= MAX_CHUNK {
            return rest.len();
        }
        let (entering, leaving) = (&**self.entering, &**self.leaving);
        let mut hash = (rest[MIN_CHUNK - WINDOW..MIN_CHUNK].iter())
            .fold(0, |hash, &byte| times_x(hash) ^ entering[usize::from(byte)]);
        let mut blocks = [Block::default(); STRIDE];
        for start in (MIN_CHUNK..MAX_CHUNK).step_by(STRIDE) {
            // In a run of one byte, as disk images have, every window is the one just tried.
            let span = &rest[start - WINDOW - 1..start + STRIDE];
            if start > MIN_CHUNK && span[1..] == span[..span.len() - 1] {
                continue;
            }
            let bytes = rest[start..start + STRIDE].iter().zip(&rest[start - WINDOW..]);
            for (block, (&new, &old)) in blocks.iter_mut().zip(bytes) {
                *block = hash.to_le_bytes().into();
                hash = times_x(hash) ^ (entering[usize::from(new)] ^ leaving[usize::from(old)]);
            }
            self.cipher.encrypt_blocks(&mut blocks);
            let is_cut = |block: &Block| u16::from_le_bytes([block[0], block[1]]) & CUT_MASK == 0;
            if let Some(offset) = blocks.iter().position(is_cut) {
                return start + offset;
            }
        }
        MAX_CHUNK
    }
}

/// Multiplies by `x` modulo `x¹²⁸ + x⁷ + x² + x + 1`, without a branch.
#[inline]
fn times_x(element: u128) -> u128 {
    (element << 1) ^ ((element.cast_signed() >> 127).cast_unsigned() & 0x87)
}
