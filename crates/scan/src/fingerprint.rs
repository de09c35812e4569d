//! Names for findings that are the same on every machine, and safe to commit.
//!
//! There is no key to hash with, so the hash of a value lets anyone test guesses at it. Only a value
//! too random to guess is hashed. Any other is named by its place, and adds nothing of itself.

use std::collections::HashMap;

use tacita_scrub::{Finding, is_weak};

const HEX_DIGITS: usize = 32;
const SHORTEST_HASHED: usize = 20;

/// What a finding's fingerprint is made from.
#[derive(Clone)]
pub(crate) enum Basis {
    /// The hash of a random value, or of a stored secret's name.
    Own(blake3::Hash),
    /// The word before a guessable value.
    Place(String),
}

impl Basis {
    pub(crate) fn of(finding: &Finding, word_before: String) -> Self {
        match &finding.detected {
            None => Self::Own(hash(
                "tacita scan 1 stored name",
                &[finding.placeholder.label().as_bytes()],
            )),
            Some(found)
                if found.strong
                    && found.value.len() >= SHORTEST_HASHED
                    && !is_weak(&found.value) =>
            {
                Self::Own(hash("tacita scan 1 random value", &[&found.value]))
            }
            Some(_) => Self::Place(word_before),
        }
    }
}

/// Makes the fingerprints of one file, in order. Lines do not enter them, as lines move.
pub(crate) struct Fingerprints<'a> {
    path: &'a str,
    seen: HashMap<&'a str, u64>,
}

impl<'a> Fingerprints<'a> {
    pub(crate) fn in_file(path: &'a str) -> Self {
        Self { path, seen: HashMap::new() }
    }

    pub(crate) fn next(&mut self, basis: &'a Basis) -> String {
        let hash = match basis {
            Basis::Own(hash) => *hash,
            Basis::Place(word) => {
                let count = self.seen.entry(word).or_default();
                *count += 1;
                hash(
                    "tacita scan 1 place",
                    &[self.path.as_bytes(), word.as_bytes(), &count.to_le_bytes()],
                )
            }
        };
        hash.to_hex()[..HEX_DIGITS].to_owned()
    }
}

pub(crate) fn is_well_formed(text: &str) -> bool {
    text.len() == HEX_DIGITS && text.bytes().all(|b| b.is_ascii_hexdigit())
}

fn hash(context: &str, parts: &[&[u8]]) -> blake3::Hash {
    let mut hasher = zeroize::Zeroizing::new(blake3::Hasher::new_derive_key(context));
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
    }
    hasher.finalize()
}
