//! What can be wrong with a kit or a set of shares. No message repeats a word.

use std::fmt;

use crate::LARGEST_FILE;
use crate::slip39::MOST_SHARES;

/// Why a seed could not be written down or read back.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum RecoveryError {
    #[error("it is over {} KiB, so it is no kit or share", LARGEST_FILE >> 10)]
    TooLarge,
    #[error("{0}")]
    Words(#[from] Fault),
    #[error("the shares do not belong to one set")]
    Mixed,
    #[error("that takes {needed} different shares, and has {given}")]
    TooFewShares { given: usize, needed: usize },
    #[error("that takes {needed} complete groups of shares, and has {given}")]
    TooFewGroups { given: usize, needed: usize },
    #[error("the shares are each well formed, but do not give a secret together")]
    Digest,
    #[error("{threshold} of {count} shares is not possible")]
    Scheme { threshold: usize, count: usize },
    #[error("a shared secret is an even number of bytes, and at least 16")]
    SecretLength,
    #[error("the system gave no random bytes")]
    NoRandomness,
}

/// What is wrong with one run of words.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum Fault {
    #[error("it holds no recovery words")]
    Absent,
    #[error("it has {0} words, where a kit or share has 33")]
    Count(usize),
    #[error("{0} is not on the word list")]
    Unlisted(Place),
    #[error("the checksum fails, most likely at {0}")]
    Wrong(Place),
    #[error("the checksum fails: {0} seems to have changed places with the next")]
    Swapped(Place),
    #[error("the checksum fails, so several words are wrong or out of order")]
    Checksum,
    #[error("its checksum holds, but it is no valid SLIP-39 share")]
    Malformed,
}

/// Where a word stands. Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Among the words.
    pub word: usize,
    /// In the text.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "word {} (on line {})", self.word, self.line)
    }
}

impl RecoveryError {
    /// What to do about it.
    pub fn next_step(&self) -> String {
        match self {
            Self::TooLarge | Self::Words(Fault::Absent) | Self::SecretLength => {
                "Name a text file that holds the 33 words of a kit or a share.".to_owned()
            }
            Self::Words(_) => "Compare it with the paper. Nothing was changed.".to_owned(),
            Self::Mixed | Self::Digest => {
                "Use shares that were made together: their first two words are the same.".to_owned()
            }
            Self::TooFewShares { .. } | Self::TooFewGroups { .. } => {
                "Give each share with its own `--share FILE`.".to_owned()
            }
            Self::Scheme { .. } => format!(
                "Choose up to {MOST_SHARES} shares, and a threshold from 2 to their number. Where one is to be enough, copy the kit."
            ),
            Self::NoRandomness => "Try again.".to_owned(),
        }
    }
}
