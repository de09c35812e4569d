//! Exports: one entry a line, closed by a line that ties them all to the owner.
//!
//! Several logs each end in a line of their own, and the last line signs the list of them.

pub(crate) mod line;
mod verifier;
mod verify;
pub(crate) mod write;

pub use verify::verify_export;
