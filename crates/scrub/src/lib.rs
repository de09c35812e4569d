//! Finds secrets in streams of bytes and replaces them with placeholders.

mod detect;
mod first;
mod form;
mod output;
mod placeholder;

pub use detect::*;
pub use first::{RestoreError, Restorer, Scrubber, Stream, Values, is_weak};
pub use form::Form;
pub use output::{Detected, Finding, Redacted, Scrubbed};
pub use placeholder::Placeholder;
