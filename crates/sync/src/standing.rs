//! Where each remote stands, from memory alone.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::{Class, LogHead, SpaceKind, Store};

use crate::error::Result;
use crate::memory::{Memory, Remembered};
use crate::{Remotes, SyncError, Trouble};

/// One remote, as this device last saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// Its address.
    pub url: String,
    /// How it compares with the home.
    pub state: State,
    /// When it was added, or a sync was last tried.
    pub last_attempt: Option<Timestamp>,
    /// When a sync last left it verified and in step.
    pub last_sync: Option<Timestamp>,
    /// When a check last read all of it and found no fault.
    pub last_check: Option<Timestamp>,
}

/// How a remote compares with the home.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It holds all that the home does.
    InStep,
    /// The home has more.
    Behind,
    /// No sync has finished yet.
    Never,
    /// The last try did not get through.
    Unreachable(Trouble),
    /// It was found at fault, and stays so until it is mended.
    Refused(Trouble),
}

impl From<&SyncError> for State {
    fn from(error: &SyncError) -> Self {
        match error.class() {
            Class::Unavailable => Self::Unreachable(error.into()),
            _ => Self::Refused(error.into()),
        }
    }
}

/// Every remote's standing. Almost any command leaves a receipt, so unsent receipts alone count
/// only once the last sync is `overdue` old.
pub fn standing(store: &Store, overdue: Duration) -> Result<Vec<Standing>> {
    let remotes = Remotes::list(store)?;
    if remotes.is_empty() {
        return Ok(Vec::new());
    }
    // A log that cannot be signed fails the next sync, which says why.
    let is_signed = store.sign_heads().is_ok();
    let (heads, control) = (store.heads()?, store.control_records()?.len());
    let audit = store.spaces(SpaceKind::Audit);
    let mut standings = Vec::new();
    for remote in remotes {
        let memory = Memory::load(store, remote.name())?;
        let is_overdue = |time| Timestamp::now().duration_since(time).unsigned_abs() >= overdue;
        let counts = |head: &&LogHead| {
            memory.last_sync.is_some_and(is_overdue) || audit.iter().all(|it| it.id != head.space)
        };
        let is_there = |head: &LogHead| memory.logs.get(&head.log.to_string()) >= Some(&head.size);
        let has_all = memory.control >= control && heads.iter().filter(counts).all(is_there);
        let state = match memory.failure {
            Some(failure) => failure,
            None if memory.last_sync.is_none() => State::Never,
            None if is_signed && has_all => State::InStep,
            None => State::Behind,
        };
        let Memory { last_attempt, last_sync, last_check, .. } = memory;
        let (name, url) = (remote.name().to_owned(), remote.url());
        standings.push(Standing { name, url, state, last_attempt, last_sync, last_check });
    }
    Ok(standings)
}
