//! What a visit does only on a server: it asks about the account, and checks the key log.

use std::collections::BTreeSet;

use tacita_api::Code;
use tacita_api::keylog::{KeyEntry, Watch, Watching};
use tacita_api::messages::Account;
use tacita_store::Unit;

use super::{Purpose, Repair, Visit};
use crate::error::Result;
use crate::layout::control_name;
use crate::memory::Remembered;
use crate::server::PublicLog;
use crate::{Fault, FaultKind, LogStanding, ServerStanding, SyncError};

/// How many answers of the whole log an admin reads in a sync. A check reads them all.
const PAGES_IN_A_SYNC: usize = 20;

impl Visit<'_> {
    /// Makes sure that the server knows this member, and notes what it says of the account.
    pub(super) fn greet(&mut self, purpose: Purpose) -> Result<()> {
        let Some(log) = self.key_log() else { return Ok(()) };
        let account = self.account(&log, purpose)?;
        let former = self.memory.server.as_ref().and_then(|former| former.key_log.clone());
        let standing = Some(ServerStanding::new(&log.recall(self.store)?, account, former));
        if standing != self.memory.server {
            // An account that is full or has ended fails the visit, and is then worth knowing of.
            self.memory.server = standing;
            self.memory.save(self.store, self.link.remote)?;
        }
        Ok(())
    }

    /// Notes how the account and the key log stand after the visit.
    pub(super) fn part(&mut self) -> Result<()> {
        let (Some(server), Some(standing)) = (self.server, &mut self.memory.server) else {
            return Ok(());
        };
        standing.key_log = self.log_standing.take();
        if self.link.changes() > 0 {
            standing.used = self.link.persist(|| server.account())?.used;
        }
        Ok(())
    }

    /// Like [`greet`](Self::greet), for a visit that leaves a sync's notes alone.
    pub(super) fn greet_in_passing(&self) -> Result<()> {
        self.key_log().map_or(Ok(()), |log| self.account(&log, Purpose::Pull).map(drop))
    }

    /// An admin whom the server does not know logs in, if it is new there or is repairing it.
    fn account(&self, log: &PublicLog<'_>, purpose: Purpose) -> Result<Account> {
        let refusal = match self.link.persist(|| log.server.account()) {
            Err(error) if error.code() == Some(Code::NotRecognised) => error,
            answer => return answer,
        };
        if !purpose.repairs() {
            // A backup from before this member joined does not know it, and the log shows that.
            let followed = log.examine_and_keep(self.store, |_, _| Ok(()));
            followed.map_err(|error| error.of_remote(self.link.remote))?;
        }
        let member = self.store.device().to_string();
        let is_new = purpose.writes() && self.memory.synced_as != Some(member);
        match is_new || purpose.repairs() {
            true => self.link.persist(|| log.server.login(None)),
            false => Err(refusal),
        }
    }

    /// Checks the key log against the listing, which was taken before it. Returns whether it passed.
    pub(super) fn survey_key_log(&mut self) -> Result<bool> {
        let Some(log) = self.key_log() else { return Ok(true) };
        let found = log.examine_and_keep(self.store, |watching, unpublished| {
            watching.check_witnessed(&self.witnessed)?;
            self.check_keys(watching, unpublished)
        });
        self.log_standing = None;
        match found {
            Ok(standing) => self.log_standing = Some(standing),
            Err(SyncError::KeyLog(fault)) => drop(self.faults.insert(Fault::from(fault))),
            Err(error) => return Err(error),
        }
        Ok(self.log_standing.is_some())
    }

    /// Whether a repair may write, as far as the key log goes. It gives up a log that was rolled back
    /// or split, if the owner asked for that and the log that is there now is sound in itself.
    pub(super) fn settle_key_log(&mut self, purpose: Purpose) -> Result<bool> {
        let is_given_up = |fault: &Fault| match fault.kind {
            FaultKind::LogRolledBack => purpose.repairs(),
            FaultKind::LogSplit => purpose == Purpose::Check(Repair::AcceptLoss),
            _ => false,
        };
        let Some(log) = self.key_log().filter(|_| self.log_standing.is_none()) else {
            return Ok(true);
        };
        if !self.faults.iter().any(is_given_up) {
            return Ok(false);
        }
        let mut pinned = log.recall(self.store)?;
        pinned.watch = Watch::default();
        match log.examine(&mut pinned.watch, |it, unpublished| self.check_keys(it, unpublished)) {
            Ok(_) => Some(pinned).save(self.store, self.link.remote).map(|()| true),
            Err(SyncError::KeyLog(fault)) => {
                self.faults.retain(|fault| !is_given_up(fault));
                self.faults.insert(fault.into());
                Ok(false)
            }
            Err(error) => Err(error),
        }
    }

    /// The checkpoint for this member's witness, from which others see whether theirs is the same log.
    pub(super) fn checkpoint_to_quote(&self) -> Result<Option<String>> {
        let Some(log) = self.key_log() else { return Ok(None) };
        Ok(log.recall(self.store)?.watch.checkpoint().map(str::to_owned))
    }

    fn check_keys(
        &self,
        watching: &mut Watching<'_, PublicLog<'_>>,
        unpublished: Option<SyncError>,
    ) -> Result<LogStanding> {
        let (account, held) = (self.store.owner(), KeyEntry::all(&self.store.authority()));
        let listed: BTreeSet<_> = (self.store.control_records()?.into_iter())
            .filter(|(_, record)| self.listing.contains_key(&control_name(record.as_bytes())))
            .map(|(id, _)| id)
            .collect();
        let accepted: Vec<_> =
            held.iter().filter(|it| listed.contains(&it.record)).copied().collect();
        watching.check_included(account, &accepted)?;
        let unread = match self.server.is_some_and(|server| server.is_admin()) {
            true if self.thorough => {
                let (progress, mut unread) = (self.link.progress, watching.monitor(account, 0)?);
                progress.begin("Reading the key log", Unit::Items, Some(unread));
                while unread > 0 {
                    let left = watching.monitor(account, 1)?;
                    progress.advance(std::mem::replace(&mut unread, left) - left)?;
                }
                unread
            }
            true => watching.monitor(account, PAGES_IN_A_SYNC)?,
            false => 0,
        };
        watching.check_known(&held)?;
        let unpublished = unpublished.map(|error| error.to_string());
        Ok(LogStanding { size: watching.size(), unread, unpublished })
    }

    fn key_log(&self) -> Option<PublicLog<'_>> {
        self.server.map(|server| PublicLog { link: &self.link, server })
    }
}
