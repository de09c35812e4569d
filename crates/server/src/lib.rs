//! The sync server, which can read nothing. `docs/api.md` says what it answers, and why.
//!
//! It is an untrusted remote that also enforces grants and quotas. An instance keeps nothing but
//! caches that cannot go stale, so any number can share one database and one object store.
//!
//! ```text
//! listener ─▶ routes ─▶ caller ─▶ objects, drops, login ─▶ membership ─▶ key_log
//!                                    └─▶ database (SQLite, PostgreSQL), object store (folder, S3)
//! ```

mod admin;
mod cache;
mod caller;
mod clock;
mod database;
mod drops;
mod error;
mod key_log;
pub mod listener;
mod login;
mod membership;
mod objects;
mod routes;
mod service;
mod settings;
mod sweep;

pub use admin::{AccountInfo, Admin, Invitation, Invited};
pub use clock::{Clock, SystemClock};
pub use database::Database;
pub use error::{ServerError, refuse};
pub use service::{Caps, ObjectStore, Service, Settings, Storage, Totals};
pub use settings::BadDatabase;
