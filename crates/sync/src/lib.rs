//! Remotes, and keeping them in step with a home.
//!
//! A remote is untrusted storage for ciphertext. Every object has a name that follows from its
//! bytes, and none is removed before another holds all that it held. So any number of devices can
//! write at once without a lock, and a writer can be killed at any point. A device remembers what
//! it has seen on each remote, and refuses one that has less. `docs/format.md` has the layout.

#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a browser leaves out what needs a disk")
)]

mod drops;
mod error;
pub mod joining;
mod layout;
mod link;
mod memory;
#[cfg(not(target_family = "wasm"))]
mod mend;
#[cfg_attr(target_family = "wasm", path = "browser/remote.rs")]
mod remote;
mod remotes;
mod report;
mod server;
mod setback;
#[cfg_attr(target_family = "wasm", path = "browser/spool.rs")]
mod spool;
mod standing;
mod visit;
#[cfg(target_family = "wasm")]
#[path = "browser/xhr.rs"]
mod xhr;

pub use drops::{Drops, Filled, ObjectDrops, Opened};
pub use error::{SyncError, Trouble};
pub use layout::pack_name;
#[cfg(not(target_family = "wasm"))]
pub use mend::{HomeMended, mend_home};
#[cfg(not(target_family = "wasm"))]
pub use remote::Access;
pub use remote::Remote;
pub use remotes::Remotes;
pub use report::{Fault, FaultKind, Report};
#[cfg(not(target_family = "wasm"))]
pub use server::Probe;
#[cfg(target_family = "wasm")]
pub use server::flight::Flight;
pub use server::{
    Caller, Connection, KeyVerdict, LogStanding, Server, ServerStanding, Transport, login, refusal,
    verify_key,
};
pub use setback::Setbacks;
pub use standing::{Standing, State, reach, standing};
pub use tacita_api::Code;
#[cfg(not(target_family = "wasm"))]
pub use tacita_net::Egress as Network;
#[cfg(not(target_family = "wasm"))]
pub use tacita_objects::http_agent;
pub use tacita_objects::{Entry, ObjectError, Objects, Obstacle};
pub use visit::{
    Repair, anchor, check, check_writing, claim, control_records, pull, pull_as, sync,
    verify_anchor,
};
