//! Scrubbing before `tacita init`: by shape alone, with no daemon and no receipt.

use std::sync::Arc;
use std::time::UNIX_EPOCH;
use std::{env, fs};

use tacita_platform::Status;
use tacita_scrub::{Detector, Scrubber};

/// Masks what the default rules detect.
pub fn scrubber_without_home() -> Scrubber {
    Scrubber::new(Vec::new()).detecting(Arc::new(Detector::default()), hash_key())
}

/// There is nowhere to keep a key yet. A random one would change the placeholders at every call, and a fixed one would
/// let their reader test guesses at a password. The birth of the user's folder is stable, and unknown to that reader.
fn hash_key() -> [u8; 32] {
    let mut facts = blake3::Hasher::new_derive_key("tacita 1 placeholder hash without a home");
    let path = env::home_dir().unwrap_or_else(|| "/".into());
    if let Ok(folder) = fs::metadata(&path)
        && let Ok(status) = Status::seen(&path, &folder)
    {
        let born = folder
            .created()
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok())
            .unwrap_or_default();
        facts.update(&status.identity.1.to_le_bytes()).update(&born.as_nanos().to_le_bytes());
    }
    facts.finalize().into()
}
