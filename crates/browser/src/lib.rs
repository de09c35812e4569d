//! A member that runs in a browser's worker, as WebAssembly.
//!
//! It is a home like any other, and the crates that make it are the command line's own: the same
//! store, folds, packs and sync. Three things differ. The database lies on the browser's private
//! file system. Packs stay on the server, and are read from there in parts. And there is one
//! remote, the server that the page came from, which every change reaches before it counts as done.
//!
//! On any other target the crate is empty. `cargo xtask wasm` builds it.

#![allow(clippy::arc_with_non_send_sync, reason = "it shares code that uses threads elsewhere")]
#![cfg(target_family = "wasm")]

mod approval;
mod calls;
mod cards;
mod disk;
mod failure;
mod files;
mod history;
mod hunks;
mod joining;
mod js;
mod keys;
mod member;
mod members;
mod outgoing;
mod receipts;
mod secrets;
mod shelf;
mod standing;
mod uploads;

pub use disk::{erase, mount, unmount};
pub use failure::Failure;
pub use joining::{Application, join_with_kit};
pub use keys::{seal, unseal};
pub use member::Member;

/// Freed memory is wiped, as in the command line.
#[global_allocator]
static ALLOCATOR: zeroizing_alloc::ZeroAlloc<std::alloc::System> =
    zeroizing_alloc::ZeroAlloc(std::alloc::System);
