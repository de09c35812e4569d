//! Where each remote stands, from memory alone.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::{Class, LogHead, LogId, Rights, SpaceKind, Store};

use crate::error::Result;
use crate::memory::{Memory, Remembered};
use crate::{Remotes, ServerStanding, SyncError, Trouble};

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
    /// The account and the key log, if it is a server that has answered.
    pub server: Option<ServerStanding>,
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
    /// It is a server that answered, and would not let this member do what a sync needs.
    Denied(Trouble),
    /// It was found at fault, and stays so until it is mended.
    Refused(Trouble),
}

impl From<&SyncError> for State {
    fn from(error: &SyncError) -> Self {
        match error.class() {
            _ if matches!(error, SyncError::LeaseOver { .. }) => Self::Unreachable(error.into()),
            Class::Unavailable if error.is_denial() => Self::Denied(error.into()),
            Class::Unavailable => Self::Unreachable(error.into()),
            _ => Self::Refused(error.into()),
        }
    }
}

/// How far each log was last seen to reach on any remote that has not been found at fault.
pub fn reach(store: &Store) -> Result<HashMap<LogId, u64>> {
    let mut lengths = HashMap::new();
    for remote in Remotes::list(store)? {
        let Memory { logs, failure, .. } = Memory::load(store, remote.name())?;
        if !matches!(failure, Some(State::Refused(_))) {
            for (log, length) in logs.iter().filter_map(|(log, it)| Some((log.parse().ok()?, it))) {
                let longest = lengths.entry(log).or_default();
                *longest = u64::max(*longest, *length);
            }
        }
    }
    Ok(lengths)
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
    let (mut heads, control) = (store.heads()?, store.control_records()?.len());
    heads.retain(|head| store.may(Rights::ADD, head.space));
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
        let Memory { last_attempt, last_sync, last_check, server, .. } = memory;
        let (name, url) = (remote.name().to_owned(), remote.url());
        standings.push(Standing { name, url, state, last_attempt, last_sync, last_check, server });
    }
    Ok(standings)
}
