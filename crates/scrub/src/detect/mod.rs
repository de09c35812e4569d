//! Recognises secrets that were never stored.
//!
//! A [`Search`] first reduces its input to plain text (`view`). Each finder then skips through that
//! text to its anchors, such as a long run of token characters or the word `password`, and examines
//! them through a `Probe`. The probe notices when a verdict needed bytes that have not arrived, so
//! finders are written as if they had the whole input, and how it was split cannot change a result.
//!
//! One large regular expression was rejected: it takes milliseconds to compile in every process,
//! and cannot say how much of an unfinished input is safe to show.

mod alphabet;
mod armour;
mod checks;
mod config;
mod custom;
mod encoded;
mod escape;
mod keypair;
mod kubernetes;
mod language;
mod literal;
mod lookalike;
mod marks;
mod name;
mod named;
mod password;
mod positions;
mod probe;
mod qr;
mod rules;
mod runs;
mod search;
mod seed;
mod shape;
mod sieve;
mod tokens;
mod verdict;
mod view;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use zeroize::Zeroizing;

pub use self::config::{CustomRule, DetectorConfig, RuleError, Threshold};
use self::custom::Custom;
pub use self::search::Search;
pub use self::seed::SLIP39_WORDS;
use crate::Form;

/// Recognises secrets by their shape, their name or their position. Cheap to clone.
#[derive(Clone)]
pub struct Detector {
    generic: Option<Threshold>,
    custom: Arc<Custom>,
}

impl Detector {
    /// Builds a detector with the built-in rules and those of `config`.
    pub fn new(config: &DetectorConfig) -> Result<Self, RuleError> {
        Ok(Self { generic: config.generic, custom: Arc::new(Custom::compile(config)?) })
    }

    /// Finds the secrets in a whole input, in order.
    pub fn scan(&self, input: &[u8]) -> Vec<Hit> {
        let mut hits = Vec::new();
        let mut search = self.search();
        search.push(input, &mut hits);
        search.finish(&mut hits);
        hits
    }

    /// Starts a search through an input that arrives in pieces.
    pub fn search(&self) -> Search {
        Search::new(self.clone())
    }

    /// Makes up one credential for each prefix of each built-in rule, with its kind.
    ///
    /// `below(n)` must return a random number less than `n`.
    pub fn samples(mut below: impl FnMut(usize) -> usize) -> Vec<(&'static str, String)> {
        let prefixes = rules::RULES
            .iter()
            .flat_map(|rule| rule.prefixes.iter().map(move |prefix| (rule, prefix)));
        prefixes.map(|(rule, prefix)| (rule.kind, rule.sample(prefix, &mut below))).collect()
    }
}

impl Default for Detector {
    fn default() -> Self {
        Self { generic: Some(Threshold::default()), custom: Arc::default() }
    }
}

impl fmt::Debug for Detector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Detector").field("generic", &self.generic).finish_non_exhaustive()
    }
}

/// One secret in an input.
#[derive(Clone, PartialEq, Eq)]
pub struct Hit {
    /// Where it is, in bytes from the start of the input.
    ///
    /// In UTF-16 this runs from the first character's non-zero byte to the last one's.
    pub span: Range<u64>,
    /// What it is, in lower-case letters, digits and `_`.
    pub kind: Arc<str>,
    /// The secret, decoded.
    pub value: Zeroizing<Vec<u8>>,
    /// How the input spells the value.
    pub form: Form,
    /// Whether the value is random enough to be masked wherever else it appears.
    pub strong: bool,
}

impl fmt::Debug for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hit")
            .field("span", &self.span)
            .field("kind", &self.kind)
            .field("form", &self.form)
            .field("strong", &self.strong)
            .finish_non_exhaustive()
    }
}
