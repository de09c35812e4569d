//! Requests and replies about the kit, its shares, and drills.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::OwnerSeed;
use tacita_vault::Value;

use super::RawPath;
use crate::Failure;

/// The owner's seed on its way to the daemon.
#[derive(Serialize, Deserialize)]
pub struct Seed(Value);

impl From<&OwnerSeed> for Seed {
    fn from(seed: &OwnerSeed) -> Self {
        Self(seed.expose().to_vec().into())
    }
}

impl Seed {
    pub(crate) fn open(&self) -> Result<OwnerSeed, Failure> {
        let bytes = self.0.expose().try_into();
        bytes
            .map(OwnerSeed::from_bytes)
            .map_err(|_| Failure::usage("that is no seed", "Give a kit."))
    }
}

/// Writes the seed down, in new files. The reply names them.
#[derive(Serialize, Deserialize)]
pub struct WritePapers {
    /// What to write.
    pub papers: Papers,
    /// Where the seed is.
    pub source: SeedSource,
}

/// The forms of a seed on paper.
#[derive(Serialize, Deserialize)]
pub enum Papers {
    /// One page, in this file.
    Kit(RawPath),
    /// Several pages.
    Shares {
        /// How many are enough.
        threshold: usize,
        /// How many there are.
        count: usize,
        /// Where they go.
        folder: RawPath,
    },
}

/// Where the daemon gets the seed, which it does not keep open.
#[derive(Serialize, Deserialize)]
pub enum SeedSource {
    /// From the key file, with the passphrase if it has one.
    KeyFile(Option<Value>),
    /// From an earlier kit.
    Given(Seed),
}

/// Erases the seed from this device, if this one is the same. The reply says whether it was still there.
#[derive(Serialize, Deserialize)]
pub struct SealSeed(pub Seed);

/// Recovers from one of the home's remotes into a temporary folder.
#[derive(Serialize, Deserialize)]
pub struct Drill {
    /// From the kit or shares on trial.
    pub seed: Seed,
    /// By default, one that is in step.
    pub remote: Option<String>,
    /// Where temporary folders go.
    pub scratch: RawPath,
}

/// What a drill got back.
#[derive(Serialize, Deserialize)]
pub struct Drilled {
    /// The remote's name or address.
    pub remote: String,
    /// When a device last wrote there.
    pub newest: Option<Timestamp>,
    /// How much there is.
    #[serde(flatten)]
    pub holdings: Holdings,
    /// Each secret, each file of the drive, and each file of the newest snapshot of each set of paths.
    pub manifest: Vec<Listed>,
}

/// How much a home holds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each counts what it names")]
pub struct Holdings {
    pub secrets: usize,
    pub snapshots: usize,
    pub drive_files: usize,
    pub cards: usize,
    pub receipts: u64,
}

/// One line of a manifest.
#[derive(Serialize, Deserialize)]
pub struct Listed {
    /// Starts with `secrets`, `snapshots` or `drive`.
    pub path: RawPath,
    /// In hex. A secret's is keyed, so that it confirms no guess.
    pub sha256: String,
}
