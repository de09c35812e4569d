//! One visit to a remote: a sync, a pull, a check or an anchoring.
//!
//! Each starts with a survey, which takes in whatever verifies and notes each fault. Writing
//! follows only if that would cover nothing up, and another survey then confirms it.

mod anchor;
mod backlog;
mod control;
mod download;
mod limits;
mod logs;
mod outsiders;
#[cfg_attr(target_family = "wasm", path = "../browser/packs.rs")]
mod packs;
mod receive;
mod rounds;
mod send;
mod server;
mod witnesses;

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::Ordering::Relaxed;

use jiff::Timestamp;
use tacita_store::{Class, Progress, Store, StoreError};

pub use self::anchor::{anchor, verify_anchor};
use self::backlog::Backlog;
pub use self::control::{claim, control_records};
pub use self::limits::check_writing;
use crate::error::Result;
use crate::layout::digest;
use crate::link::{Link, Listing};
use crate::memory::{Anchored, LeftBranches, Memory, Remembered, Seen};
use crate::{Caller, Connection, Fault, FaultKind, LogStanding, Remote, Report, Server, State};

/// What a [`check`] does about the faults that it finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    /// Nothing.
    #[default]
    No,
    /// It writes what the home has a good copy of.
    Mend,
    /// It also gives up the records that the home lacks and cannot take from the remote.
    AcceptLoss,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Pull,
    Sync,
    Check(Repair),
}

/// Takes in what `remote` has, and sends what it lacks.
pub fn sync(store: &Store, remote: &Remote, progress: &Progress) -> Result<Report> {
    visit(store, remote, &Caller::device(store), Purpose::Sync, progress)
}

/// Takes in what `remote` has, and writes nothing to it.
pub fn pull(store: &Store, remote: &Remote, progress: &Progress) -> Result<Report> {
    pull_as(store, remote, &Caller::device(store), progress)
}

/// Like [`pull`], for a home that a server does not know, with the keys of one whom it does.
pub fn pull_as(
    store: &Store,
    remote: &Remote,
    caller: &Caller<'_>,
    progress: &Progress,
) -> Result<Report> {
    visit(store, remote, caller, Purpose::Pull, progress)
}

/// Reads every byte on `remote`. Like a pull, it takes in what the home lacks.
pub fn check(
    store: &Store,
    remote: &Remote,
    repair: Repair,
    progress: &Progress,
) -> Result<Report> {
    visit(store, remote, &Caller::device(store), Purpose::Check(repair), progress)
}

fn visit(
    store: &Store,
    remote: &Remote,
    caller: &Caller<'_>,
    purpose: Purpose,
    progress: &Progress,
) -> Result<Report> {
    let name = remote.name();
    let outcome = remote.open(caller).and_then(|connection| {
        let mut visit = Visit::new(store, name, &connection, progress)?;
        visit.greet(purpose)?;
        visit.run(purpose)?;
        visit.conclude(purpose)
    });
    if let Err(error) = &outcome
        && !error.is_cancellation()
    {
        let mut memory = Memory::load(store, name)?;
        memory.last_attempt = Some(Timestamp::now());
        // Being out of reach for a while does not clear a remote that was refused.
        if !matches!(memory.failure, Some(State::Refused(_))) || error.class() != Class::Unavailable
        {
            memory.failure = Some(error.into());
        }
        // The cause matters more than a note of it, which a full disk would fail too.
        let _ = memory.save(store, name);
    }
    outcome
}

pub(crate) struct Visit<'a> {
    store: &'a Store,
    link: Link<'a>,
    server: Option<&'a Server>,
    memory: Memory,
    /// Loaded by the first survey, which a sync with nothing new does without.
    seen: Seen,
    left: LeftBranches,
    /// Whether objects are read although nothing suggests that they changed.
    thorough: bool,
    report: Report,
    /// The rest is what the current survey found.
    listing: Listing,
    /// Listed, but gone or not what their names say.
    damaged: HashSet<String>,
    faults: BTreeSet<Fault>,
    foreign: BTreeSet<String>,
    /// The key log's checkpoints that witnesses quote.
    witnessed: BTreeSet<String>,
    /// The key log, if it passed.
    log_standing: Option<LogStanding>,
    backlog: Backlog,
}

impl<'a> Visit<'a> {
    fn new(
        store: &'a Store,
        remote: &'a str,
        connection: &'a Connection,
        progress: &'a Progress,
    ) -> Result<Self> {
        let (link, server) = (Link::new(remote, &**connection, progress), connection.server());
        let mut memory = Memory::load(store, link.remote)?;
        for (log, size) in Anchored::load(store, link.remote)?.0 {
            let known = memory.logs.entry(log).or_default();
            *known = size.max(*known);
        }
        Ok(Self {
            server,
            memory,
            left: LeftBranches::load(store)?,
            ..Self::without_memory(store, link)
        })
    }

    pub(crate) fn without_memory(store: &'a Store, link: Link<'a>) -> Self {
        let report = Report { remote: link.remote.to_owned(), ..Report::default() };
        let (memory, seen, left, listing, damaged, faults, foreign) = Default::default();
        Self {
            store,
            link,
            server: None,
            memory,
            seen,
            left,
            thorough: false,
            report,
            listing,
            damaged,
            faults,
            foreign,
            witnessed: BTreeSet::new(),
            log_standing: None,
            backlog: Backlog::default(),
        }
    }

    fn conclude(mut self, purpose: Purpose) -> Result<Report> {
        self.part()?;
        self.report.bytes_sent = self.link.sent.load(Relaxed);
        self.report.bytes_received = self.link.received.load(Relaxed);
        let (now, memory) = (Some(Timestamp::now()), &mut self.memory);
        memory.failure = self.report.verdict().err().map(|error| State::from(&error));
        if purpose.writes() {
            memory.last_attempt = now;
        }
        if memory.failure.is_some() {
            memory.settled = None;
        } else {
            if purpose.writes() {
                (memory.last_sync, memory.synced_as) = (now, Some(self.store.device().to_string()));
            }
            memory.last_check = now.filter(|_| self.thorough).or(memory.last_check);
        }
        memory.save(self.store, self.link.remote)?;
        Ok(self.report)
    }

    fn fault(&mut self, kind: FaultKind, detail: impl ToString) {
        self.faults.insert(Fault { kind, detail: detail.to_string() });
    }

    /// Notes that `name` is damaged, and whether the home can write it again.
    fn altered(&mut self, name: &str, can_mend: bool) {
        let kind = if can_mend { FaultKind::Altered } else { FaultKind::Incomplete };
        self.fault(kind, format!("{name} is damaged"));
    }

    /// An object's bytes, if they have the digest in its name.
    fn fetch(&mut self, name: &str, expected: &str, largest: u64) -> Result<Option<Vec<u8>>> {
        let bytes = self.link.get(name, largest)?.filter(|bytes| digest(bytes) == expected);
        if bytes.is_none() {
            self.damaged.insert(name.to_owned());
        }
        Ok(bytes)
    }

    fn is_vouched_for(&self, name: &str) -> bool {
        self.listing.get(name).is_some_and(|entry| self.seen.vouches_for(entry))
    }

    /// Remembers the verdict on an object that the home has a copy of.
    fn remember(&mut self, name: &str) {
        match self.listing.get(name).filter(|_| !self.damaged.contains(name)) {
            Some(entry) => self.seen.trust(entry),
            None => self.seen.doubt(name),
        }
    }

    fn put(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.link.put(name, bytes)?;
        self.seen.doubt(name);
        self.damaged.remove(name);
        Ok(())
    }

    /// Damage to one log or space of the home must not keep the rest from its backup.
    fn despite_damage<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        match work(self) {
            Err(error) if error.class() == Class::Damaged => {
                self.fault(FaultKind::HomeDamaged, error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

impl Purpose {
    fn repairs(self) -> bool {
        matches!(self, Self::Check(Repair::Mend | Repair::AcceptLoss))
    }

    fn writes(self) -> bool {
        !matches!(self, Self::Pull | Self::Check(Repair::No))
    }
}

/// Downloads wait in a file with no name, so that the store is locked for no network request.
fn spool_failed(store: &Store) -> impl Fn(std::io::Error) -> StoreError {
    let path = store.home().path().to_owned();
    move |source| match source.kind() {
        std::io::ErrorKind::StorageFull => StoreError::DiskFull,
        _ => StoreError::Io { action: "keep a download in", path: path.clone(), source },
    }
}
