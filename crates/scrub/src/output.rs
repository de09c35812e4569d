//! What scrubbing gives back.

use std::fmt;
use std::ops::Range;

use zeroize::Zeroizing;

use crate::Placeholder;

/// Scrubbed text, and what was taken out of it.
#[derive(Debug)]
pub struct Scrubbed {
    /// The input with each secret replaced by its placeholder.
    pub text: Redacted,
    /// One for each placeholder put into `text`, in order.
    pub findings: Vec<Finding>,
}

/// Text that has been through the scrubber. It is valid UTF-8 if the input was.
///
/// There is no public constructor, so a function that takes this type cannot be handed raw text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted(pub(crate) Vec<u8>);

impl Redacted {
    /// Borrows the text.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Takes the text.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }
}

/// One masked stretch of the input.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The bytes replaced, counted from the start of the whole input.
    pub span: Range<u64>,
    /// What replaced them.
    pub placeholder: Placeholder,
    /// Set if the secret was recognised by its shape rather than as a stored value.
    pub detected: Option<Detected>,
}

/// A secret that was not stored.
#[derive(Clone)]
pub struct Detected {
    /// The rule that recognised it, such as `github_token`.
    pub kind: String,
    /// The secret itself.
    pub value: Zeroizing<Vec<u8>>,
    /// Whether it is random enough to be masked wherever it appears.
    pub strong: bool,
    /// A keyed hash of the value. The label ends in its first eight hex digits.
    pub digest: [u8; 32],
}

impl fmt::Debug for Detected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Detected")
            .field("kind", &self.kind)
            .field("strong", &self.strong)
            .finish_non_exhaustive()
    }
}
