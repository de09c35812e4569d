//! A local sentence embedding model: all-MiniLM-L6-v2, run in pure Rust.
//!
//! Only the files whose checksums are pinned here are ever parsed. This crate makes no connection:
//! whoever installs the model brings its bytes.

mod error;
mod files;
mod model;
mod pieces;

pub use error::EmbedError;
pub use files::{FILES, ModelFile, REPOSITORY};
pub use model::{DIMENSIONS, Model};
