//! A server's key log: how it is asked, and what this device remembers of it.

use serde::{Deserialize, Serialize};
use tacita_api::Route;
use tacita_api::address::ServerUrl;
use tacita_api::client::Call;
use tacita_api::keylog::{KeyLog, KeyLogHead, Watch, Watching};
use tacita_api::messages::{Consistency, Entries, Inclusions};
use tacita_core::Fingerprint;
use tacita_store::{Progress, Store};

use super::{Caller, LARGEST_ANSWER, Server};
use crate::error::Result;
use crate::link::Link;
use crate::memory::Remembered;
use crate::{Remote, SyncError};

/// A server as this device has known it since they first met.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pinned {
    url: ServerUrl,
    key: [u8; 32],
    pub(crate) watch: Watch,
}

impl Remembered for Option<Pinned> {
    const KEY: &'static str = "server";
}

impl Pinned {
    /// A restore or a drill may give the name of one remote to another address.
    pub(super) fn at(store: &Store, remote: &str, url: &ServerUrl) -> Result<Option<Self>> {
        Ok(Option::<Self>::load(store, remote)?.filter(|pinned| pinned.url == *url))
    }

    pub(super) fn key(&self) -> Fingerprint {
        Fingerprint::from_bytes(self.key)
    }
}

/// The key log's routes, with a link's patience.
pub(crate) struct PublicLog<'a> {
    pub(crate) link: &'a Link<'a>,
    pub(crate) server: &'a Server,
}

impl PublicLog<'_> {
    /// What is remembered of the server, or what it shows now if this is their first meeting.
    pub(crate) fn recall(&self, store: &Store) -> Result<Pinned> {
        let key = *self.link.persist(|| self.server.key())?.fingerprint().as_bytes();
        let url = self.server.url.clone();
        let known = Pinned::at(store, self.link.remote, &url)?;
        Ok(known.unwrap_or(Pinned { url, key, watch: Watch::default() }))
    }

    /// Follows the log from `watch`, compares it with its published copy, and runs `check`. If that
    /// copy cannot be read, `check` is told why.
    pub(crate) fn examine<T>(
        &self,
        watch: &mut Watch,
        check: impl FnOnce(&mut Watching<'_, Self>, Option<SyncError>) -> Result<T>,
    ) -> Result<T> {
        let key = self.link.persist(|| self.server.key())?;
        // It is read first, so that an honest server's own checkpoint is never the older.
        let published = self.server.transport.published().map(|note| {
            let note = note.map_err(|error| SyncError::Unpublished(error.cause))?;
            let is_note = KeyLogHead::claimed_server(note.trim_start_matches('\u{feff}').trim());
            let other = || SyncError::Unpublished("what is there is no checkpoint".to_owned());
            is_note.map(|_| note).ok_or_else(other)
        });
        let mut watching = watch.follow(self, key)?;
        if let Some(Ok(note)) = &published {
            watching.check_published(note)?;
        }
        check(&mut watching, published.and_then(Result::err))
    }

    /// Like [`examine`](Self::examine), from what the home remembers. What was verified is kept
    /// even after a fault, so that the server cannot take its evidence back.
    pub(crate) fn examine_and_keep<T>(
        &self,
        store: &Store,
        check: impl FnOnce(&mut Watching<'_, Self>, Option<SyncError>) -> Result<T>,
    ) -> Result<T> {
        let before = self.recall(store)?;
        let mut after = before.clone();
        let outcome = self.examine(&mut after.watch, check);
        // An anchoring beside this may have seen more meanwhile.
        if after != before && self.recall(store)? == before {
            Some(after).save(store, self.link.remote)?;
        }
        outcome
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, call: &Call<'_>) -> Result<T> {
        self.link.persist(|| self.server.json(call))
    }
}

impl KeyLog for PublicLog<'_> {
    type Error = SyncError;

    fn checkpoint(&self) -> Result<String> {
        let call = Call::public(Route::LogCheckpoint, "");
        let note = self.link.persist(|| self.server.send(&call, LARGEST_ANSWER >> 8))?;
        Ok(String::from_utf8_lossy(&note).into_owned())
    }

    fn entries(&self, start: u64) -> Result<Entries> {
        self.ask(&Call::public(Route::LogEntries, "").query("start", start))
    }

    fn inclusions(&self, account: Fingerprint, size: u64, start: u64) -> Result<Inclusions> {
        let call = Call::new(Route::LogInclusions, account, "");
        self.ask(&call.query("size", size).query("start", start))
    }

    fn consistency(&self, from: u64, to: u64) -> Result<Consistency> {
        self.ask(&Call::public(Route::LogConsistency, "").query("from", from).query("to", to))
    }
}

/// What a remote had to say of a key that it did not speak against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyVerdict {
    /// A folder or a bucket keeps no key log.
    NoLog,
    /// The log does not have it, as with a key whose first grant is still to be sent.
    Absent,
    /// The log has it, and no revocation of it.
    Logged,
}

/// Checks the key `member` of `account` before anything is shared to it. A server's key log must show
/// no revocation of it, and be consistent with what this device saw before and with its published copy.
pub fn verify_key(
    store: &Store,
    remote: &Remote,
    account: Fingerprint,
    member: Fingerprint,
    progress: &Progress,
) -> Result<KeyVerdict> {
    let connection = remote.open(&Caller::device(store))?;
    let Some(server) = connection.server() else { return Ok(KeyVerdict::NoLog) };
    let link = Link::new(remote.name(), server, progress);
    let checked = PublicLog { link: &link, server }.examine_and_keep(store, |log, unpublished| {
        unpublished.map_or(Ok(()), Err)?;
        Ok(if log.has_key(account, member)? { KeyVerdict::Logged } else { KeyVerdict::Absent })
    });
    checked.map_err(|error| error.of_remote(remote.name()))
}
