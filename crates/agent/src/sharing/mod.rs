//! Sharing memory, folders and projects with other owners.
//!
//! A share is one member of the sharer's, with keys of its own and a grant on that thing's spaces alone. So ending it
//! is a revocation like any other. The guest keeps that member's keys as a record of its own store, and on each of its
//! devices a *guest store*: a replica of what the member can read, which the features fold in beside their own spaces.

mod accept;
mod follow;
mod ledger;
mod links;
mod news;
mod offer;
mod received;

pub(crate) use self::follow::CHORE;
pub(crate) use self::ledger::copy_shares;
pub(crate) use self::received::Received;

/// What a guest store calls its one remote.
const REMOTE: &str = "share";
