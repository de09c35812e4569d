//! What a user can change about detection.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

/// The settings of a [`Detector`](super::Detector).
#[derive(Clone, PartialEq, Eq)]
pub struct DetectorConfig {
    /// The threshold of the generic rule, which knows a value only by its name. `None` turns it off.
    pub generic: Option<Threshold>,
    /// Rules beside the built-in ones.
    pub rules: Vec<CustomRule>,
    /// Regular expressions. A value that one of them matches whole is never reported.
    pub allow: Vec<String>,
    /// Values that are never reported, as [`Hit::value`](super::Hit::value) gives them.
    pub allow_values: Vec<Vec<u8>>,
}

impl Default for DetectorConfig {
    fn default() -> Self {
        Self {
            generic: Some(Threshold::default()),
            rules: Vec::new(),
            allow: Vec::new(),
            allow_values: Vec::new(),
        }
    }
}

/// Leaves out the allowances, which may be secrets after all.
impl fmt::Debug for DetectorConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DetectorConfig")
            .field("generic", &self.generic)
            .field("rules", &self.rules)
            .finish_non_exhaustive()
    }
}

/// The evidence, in bits, that a named value must give of being a secret. Higher finds less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Threshold(pub u8);

impl Default for Threshold {
    fn default() -> Self {
        Self(20)
    }
}

impl FromStr for Threshold {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A user's own kind of credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CustomRule {
    /// Its name in findings and placeholders.
    pub kind: String,
    /// A regular expression, tried on each line. The secret is its first group, or else all of it.
    pub pattern: String,
}

/// A [`DetectorConfig`] that cannot be used. Patterns are not quoted, as one may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// The kind cannot be part of a placeholder.
    #[error("{0:?} cannot be the kind of a detection rule")]
    Kind(String),
    /// A rule's pattern does not compile, or matches empty text.
    #[error("the pattern of the detection rule {kind} is not usable: {reason}")]
    Pattern {
        /// The rule's kind.
        kind: String,
        /// What is wrong with the pattern.
        reason: String,
    },
    /// An allowance does not compile, or matches empty text.
    #[error("allowance {number} is not usable: {reason}")]
    Allowance {
        /// Its place in the list, from 1.
        number: usize,
        /// What is wrong with it.
        reason: String,
    },
}

impl RuleError {
    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Kind(_) => "Use up to 32 lower-case letters, digits and underscores, starting with a letter.",
            Self::Pattern { .. } | Self::Allowance { .. } => {
                "Write a regular expression that needs at least one character and has no look-around or back-reference."
            }
        }
        .to_owned()
    }
}
