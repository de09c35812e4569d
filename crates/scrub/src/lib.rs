//! Finds secrets in streams of bytes and replaces them with placeholders.
//!
//! ```
//! use std::sync::Arc;
//! use tacita_scrub::{Scrubber, Values};
//!
//! let values = Values::compile([("DOOR", b"open sesame 4711".as_slice())]);
//! let scrubber = Scrubber::new(vec![Arc::new(values)]);
//!
//! let scrubbed = scrubber.scrub(b"say open sesame 4711, or GET /?say=open%20sesame%204711");
//! assert_eq!(scrubbed.text.as_bytes(), b"say {{SECRET:DOOR}}, or GET /?say={{SECRET:DOOR|url}}");
//! ```
//!
//! A [`Scrubber`] masks the [`Values`] that it is given, as tools really print them, and with a [`Detector`] also
//! secrets that it has never seen. A [`Stream`] does that piece by piece, and a [`Restorer`] undoes it after an edit.
//!
//! # Design
//!
//! An automaton of every spelling of every value would be huge and still incomplete, since encoders disagree and nest.
//! Three small searches run side by side instead.
//!
//! - The **exact** search finds whole values byte for byte. It samples the text through a Bloom filter, and descends a
//!   sorted list where the filter answers. It decodes nothing, so no surrounding text can mislead it.
//! - The **skeleton** search reduces the text and the values alike: escapes of every kind are decoded, and what quoting,
//!   wrapping, colouring and UTF-16 add is dropped. Every six symbols of the text go through a filter that holds grams
//!   of each value as text, in base64 at each alignment, and in hex. A hit is grown in both directions, and counts if
//!   it is a whole value or a long enough fragment of its unguessable part.
//! - The **dump** search reads the rows of `xxd`, `hexdump` and `od`, and runs the other two on the bytes that they show.
//!
//! Each search, and the detector, reports matches that depend on the bytes alone, and a *horizon* before which it will
//! report no more. The stream settles overlaps and writes out the text up to the nearest horizon. That is why splitting
//! the input cannot change the output, and why memory does not grow with it.

mod claim;
mod detect;
mod find;
mod form;
mod output;
mod placeholder;
mod restore;
mod scrubber;
mod stream;
mod utf8;
mod values;
mod window;

pub use detect::*;
pub use form::Form;
pub use output::{Detected, Finding, Redacted, Scrubbed};
pub use placeholder::Placeholder;
pub use restore::{RestoreError, Restorer};
pub use scrubber::{IsTaken, Scrubber};
pub use stream::Stream;
pub use values::{Values, is_weak};
