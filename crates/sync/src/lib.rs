//! Remotes, and keeping them in step with a home.
//!
//! A remote is untrusted storage for ciphertext. Every object has a name that follows from its
//! bytes, and none is removed before another holds all that it held. So any number of devices can
//! write at once without a lock, and a writer can be killed at any point. A device remembers what
//! it has seen on each remote, and refuses one that has less. `docs/format.md` has the layout.

mod error;
mod http;
mod layout;
mod link;
mod memory;
mod mend;
mod objects;
mod remote;
mod remotes;
mod report;
mod setback;
mod standing;
mod visit;

pub use error::{SyncError, Trouble};
pub use http::http_agent;
pub use mend::{HomeMended, mend_home};
pub use objects::{Entry, ObjectError, Objects, Obstacle};
pub use remote::{Access, Remote};
pub use remotes::Remotes;
pub use report::{Fault, FaultKind, Report};
pub use setback::Setbacks;
pub use standing::{Standing, State, standing};
pub use tacita_proxy::net::Egress as Network;
pub use visit::{Repair, anchor, check, claim, control_records, pull, sync, verify_anchor};
