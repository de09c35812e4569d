//! Why a question or a pack is refused.

use std::io;

use tacita_store::{Class, Fingerprint};

use crate::{MAX_PACK, MAX_QUESTION};

/// None of these repeats a pack's text.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe them")]
pub enum GuideError {
    #[error("a question has at most {MAX_QUESTION} characters")]
    LongQuestion,
    #[error("cannot read the manual: {0}")]
    NoManual(io::Error),
    #[error("a pack's name is 1 to 40 letters, digits and hyphens")]
    Name,
    #[error("a pack has at most {} MiB", MAX_PACK >> 20)]
    TooLarge,
    #[error("there is no public card for the pack")]
    Empty,
    #[error("that file is no pack")]
    NoPack,
    #[error("the pack was changed, is not signed by {0}, or is no pack")]
    Unverified(Fingerprint),
    #[error("the pack is signed, but this version cannot read it")]
    Malformed,
    #[error("cannot sign the pack: {0}")]
    Unsigned(String),
}

impl GuideError {
    /// Decides the exit status.
    pub fn class(&self) -> Class {
        match self {
            Self::Unverified(_) | Self::Malformed => Class::Damaged,
            Self::NoManual(_) | Self::Unsigned(_) => Class::Unavailable,
            Self::LongQuestion | Self::Name | Self::TooLarge | Self::Empty | Self::NoPack => {
                Class::Invalid
            }
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> &'static str {
        match self {
            Self::LongQuestion => "Ask one thing at a time.",
            Self::NoManual(_) => "A debug build reads it from its sources. Use a release build.",
            Self::Name => "Choose one like `team-runbook`.",
            Self::TooLarge => "Its publisher can make several, by `--tag`.",
            Self::Empty => "`tacita memory import FILE --public` stores some.",
            Self::Unverified(_) => "Get it again, and ask its publisher for the fingerprint.",
            Self::NoPack => "`tacita memory pack make` writes one.",
            Self::Malformed => "Upgrade Tacita, or ask its publisher for another.",
            Self::Unsigned(_) => "`tacita doctor` checks the keystore.",
        }
    }
}
