use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tacita_core::{Error, Fingerprint, PrivateKeys, Publication};

/// The manifest's name, in each archive and beside an installed binary.
pub const MANIFEST: &str = "tacita.manifest";

/// The binaries of one release.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    /// The release.
    pub version: String,
    /// For each target, its binary's SHA-256 in hex.
    pub binaries: BTreeMap<String, String>,
}

impl Manifest {
    /// The signed document.
    pub fn sign(&self, publisher: &PrivateKeys) -> Result<Vec<u8>, Error> {
        let content = serde_json::to_vec_pretty(self).expect("text is valid JSON");
        Publication::Release.sign(publisher, &content)
    }

    /// Reads `document`, if both of `publisher`'s signatures hold.
    pub fn verify(document: &[u8], publisher: Fingerprint) -> Result<Self, Error> {
        serde_json::from_slice(Publication::Release.verify(document, publisher)?)
            .or(Err(Error::Malformed("release manifest")))
    }
}

/// A file's SHA-256, in hex.
pub fn sha256_of(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher) =
        (BufReader::with_capacity(1 << 18, File::open(path)?), Sha256::new());
    loop {
        let piece = file.fill_buf()?;
        if piece.is_empty() {
            return Ok(hex::encode(hasher.finalize()));
        }
        hasher.update(piece);
        let length = piece.len();
        file.consume(length);
    }
}
