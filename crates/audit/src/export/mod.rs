//! Exports: one entry a line, closed by a line that ties them all to the owner.

pub(crate) mod line;
mod verify;

pub use verify::verify_export;
