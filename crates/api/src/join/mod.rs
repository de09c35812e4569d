//! How an agent, a reader, a person or a device joins an owner through a remote that is not trusted.
//!
//! ```text
//! owner   ── code, by hand ──────────────────────────────▶ joiner
//! owner   ◀─ drop ◀─ request: the joiner's keys, sealed ── joiner
//! owner   ── grant and keys, under the root ─────────────▶ joiner
//! ```
//!
//! The code binds both ways. Its secret seals the request, so the remote cannot put in keys of its
//! own, and its fingerprint names the only root that the joiner believes.

mod code;
mod request;

pub use code::{CodeError, JoinCode};
pub use request::JoinRequest;
