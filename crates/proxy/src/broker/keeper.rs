//! What the broker asks of whoever holds the secrets.

use std::time::Duration;

use tacita_scrub::Scrubber;

use super::{HostRule, Secret};
use tacita_net::Endpoint;

/// One caller's view of the vault. It is asked at each request, so a change takes effect at once. Methods may block.
pub trait Keeper: Send + Sync {
    /// Counts a request, and says how long it has to wait. This one must not block.
    fn delay(&self) -> Duration;

    /// The hosts of every secret that the caller may use.
    fn bound_hosts(&self) -> Result<Vec<HostRule>, Unavailable>;

    /// The secret that a placeholder's label means to the caller.
    fn secret(&self, label: &str) -> Result<Option<Secret>, Unavailable>;

    /// Every label by which the caller could name a key for AWS signatures.
    fn signing_labels(&self) -> Result<Vec<String>, Unavailable>;

    /// Masks the stored values. It should detect nothing: a token that a server issues is the client's to use.
    fn scrubber(&self) -> Result<Scrubber, Unavailable>;

    /// Writes a receipt, durably.
    fn record(&self, note: Note) -> Result<(), Unavailable>;
}

/// One use or one refusal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The destination, unless the request named none that could be read.
    pub endpoint: Option<Endpoint>,
    /// The labels of the secrets concerned. Those of a refusal may be any text that the client chose.
    pub secrets: Vec<String>,
    /// The rule that refused, or `None` for a use.
    pub refused_by: Option<&'static str>,
}

/// The keeper cannot answer, so nothing goes ahead.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Unavailable {
    /// The cause.
    pub message: String,
    /// The remedy.
    pub next_step: String,
}
