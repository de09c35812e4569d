//! The hash that a receipt keeps in place of content.

use std::io;

#[cfg(not(target_family = "wasm"))]
use aws_lc_rs::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};
#[cfg(target_family = "wasm")]
use sha2::{Digest, Sha256 as Context};

/// Identifies some bytes that left the scrubber.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    /// Their SHA-256, as `sha256sum` gives it.
    #[serde(with = "hex")]
    pub sha256: [u8; 32],
    /// Their length.
    pub bytes: u64,
}

impl Output {
    /// The output that is exactly `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = OutputHasher::default();
        hasher.update(bytes);
        hasher.finish()
    }
}

/// Hashes an output as it streams.
///
/// Every scrubbed byte passes through here, so it uses AWS-LC, whose SHA-256 is vectorised on
/// processors that lack SHA instructions.
#[derive(Clone)]
pub struct OutputHasher {
    context: Context,
    bytes: u64,
}

impl Default for OutputHasher {
    fn default() -> Self {
        #[cfg(not(target_family = "wasm"))]
        let context = Context::new(&SHA256);
        #[cfg(target_family = "wasm")]
        let context = Context::new();
        Self { context, bytes: 0 }
    }
}

impl OutputHasher {
    /// Takes the next piece.
    pub fn update(&mut self, bytes: &[u8]) {
        self.context.update(bytes);
        self.bytes += bytes.len() as u64;
    }

    /// The output that the pieces make together.
    pub fn finish(self) -> Output {
        #[cfg(not(target_family = "wasm"))]
        let sha256 = self.context.finish().as_ref().try_into().expect("SHA-256 gives 32 bytes");
        #[cfg(target_family = "wasm")]
        let sha256 = self.context.finalize().into();
        Output { sha256, bytes: self.bytes }
    }
}

impl io::Write for OutputHasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
