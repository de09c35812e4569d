//! The daemon's side of remotes: it takes turns at them, and keeps its views up with what arrives.

pub(crate) mod account;
mod check;
mod policy;
mod timer;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard};
use std::time::Instant;

use tacita_store::Progress;
use tacita_sync::{Code, Remote, Remotes, Report, Setbacks, State, SyncError, Trouble};

pub(crate) use self::policy::Policy;
pub(crate) use self::timer::{ANCHOR, CHORE};
use crate::Failure;
use crate::lock::wait_for;
use crate::protocol::{
    AddRemote, ListRemotes, Login, RemoveRemote, Replicas, SyncRemotes, Synced, Visited,
};
use crate::service::Session;

/// What one remote brings, the others lack, and so may what settling a prune then writes.
const PASSES: usize = 3;

/// Sync's state in the daemon.
#[derive(Default)]
pub(crate) struct Syncing {
    /// Held by whoever changes what is remembered of the remotes.
    turn: Mutex<()>,
    /// Whether the timer should sync although nothing is due.
    asked: AtomicBool,
    last_look: Mutex<Option<Instant>>,
}

impl Session<'_> {
    pub(crate) fn add_remote(
        &self,
        AddRemote(remote): AddRemote,
        progress: &Progress,
    ) -> Result<Option<Failure>, Failure> {
        if remote.is_server() {
            return self.login(Login { remote, invite: None }, progress).map(|_| None);
        }
        let (store, _turn) = (self.store(), self.take_turn(progress)?);
        let remote = Remotes::admit(store, remote)?;
        let unreached = match tacita_sync::claim(store, &remote, progress) {
            // A server may be down for now. A folder that cannot be written is a mistake.
            Err(error @ SyncError::Unusable { .. }) if remote.is_s3() => Some(error.into()),
            claimed => claimed.map(|()| None)?,
        };
        self.record_remote("remote add", remote.name())?;
        Remotes::add(store, remote)?;
        Ok(unreached)
    }

    pub(crate) fn remove_remote(
        &self,
        RemoveRemote(name): RemoveRemote,
        progress: &Progress,
    ) -> Result<String, Failure> {
        let _turn = self.take_turn(progress)?;
        Remotes::find(self.store(), &name)?;
        self.record_remote("remote rm", &name)?;
        Ok(Remotes::remove(self.store(), &name)?.url())
    }

    pub(crate) fn list_remotes(&self, _: ListRemotes) -> Result<Replicas, Failure> {
        self.replicas()
    }

    pub(crate) fn replicas(&self) -> Result<Replicas, Failure> {
        let policy = self.sync_policy()?;
        let remotes = tacita_sync::standing(self.store(), policy.overdue())?;
        Ok(Replicas {
            copies: remotes.iter().filter(|remote| remote.state == State::InStep).count(),
            remotes,
            copies_wanted: policy.copies,
            setback: Setbacks::pending(self.store())?.as_ref().map(Trouble::from),
        })
    }

    /// With no remote named, the shares of other owners and the chain are synced too.
    pub(crate) fn sync(
        &self,
        request: SyncRemotes,
        progress: &Progress,
    ) -> Result<Synced, Failure> {
        let is_all = request.name.is_none();
        let has_chain = is_all && self.follows_chain()?;
        let has_others = has_chain || (is_all && !self.received().is_empty());
        let has_only_others = has_others && Remotes::list(self.store())?.is_empty();
        let mut synced =
            if has_only_others { Synced::default() } else { self.sync_own(request, progress)? };
        if is_all {
            self.sync_shares(&mut synced, progress)?;
        }
        synced.chain = has_chain.then(|| self.sync_chain(Default::default(), progress));
        synced.notices.extend(self.take_shared_news());
        Ok(synced)
    }

    pub(crate) fn sync_own(
        &self,
        SyncRemotes { name }: SyncRemotes,
        progress: &Progress,
    ) -> Result<Synced, Failure> {
        let _turn = self.take_turn(progress)?;
        let remotes = self.chosen_remotes(name.as_deref())?;
        if remotes.is_empty() {
            return Err(Failure::usage(
                "there is no remote",
                "Add one with `tacita remote add NAME URL`.",
            ));
        }
        let mut synced = self.sync_with(&remotes, progress)?;
        if synced.remotes.iter().any(|remote| remote.report.records_received > 0) {
            synced.notices.extend(self.conflicts());
        }
        let visited: Vec<_> = remotes.iter().map(Remote::name).collect();
        synced.notices.extend(self.account_warnings(&visited)?);
        synced.notices.extend(Setbacks::pending(self.store())?.as_ref().map(notice));
        synced.notices.extend(self.lease_warnings().iter().map(|it| format!("warning: {it}")));
        Ok(synced)
    }

    /// The caller holds the turn.
    fn sync_with(&self, remotes: &[Remote], progress: &Progress) -> Result<Synced, Failure> {
        let mut visits: Vec<_> = remotes.iter().map(|remote| (remote, None::<Visited>)).collect();
        let mut notices = Vec::new();
        // A full account was read all the same, and settling a prune is what makes room in it.
        let mut full = Vec::new();
        for _ in 0..PASSES {
            let mut has_news = false;
            for (remote, visited) in &mut visits {
                let was_full = full.contains(&remote.name());
                if was_full || visited.as_ref().is_none_or(|visited| visited.error.is_none()) {
                    let outcome = tacita_sync::sync(self.store(), remote, progress);
                    let code = outcome.as_ref().err().and_then(SyncError::code);
                    full.extend((code == Some(Code::OverQuota)).then_some(remote.name()));
                    let now = self.visit(remote, progress, |_, _, _| outcome)?;
                    has_news |= remotes.len() > 1 && now.report.records_received > 0;
                    *visited = Some(now.after(visited.take()));
                }
            }
            // Only a remote that was read can tell of a new writer, whom a prune must wait for.
            let was_read = |it: &Visited| it.error.is_none() || !it.report.faults.is_empty();
            if full.is_empty()
                && !visits.iter().filter_map(|(_, visited)| visited.as_ref()).any(was_read)
            {
                break;
            }
            match self.settle_prunes() {
                Ok(appended) => has_news |= appended,
                Err(failure) => {
                    notices =
                        vec![format!("A prune cannot go on: {failure}. {}", failure.next_step)]
                }
            }
            match self.feed_guests(progress) {
                Ok(appended) => has_news |= appended,
                Err(failure) => notices
                    .push(format!("A share lacks something: {failure}. {}", failure.next_step)),
            }
            if !has_news {
                break;
            }
        }
        self.wake("heartbeat");
        Ok(Synced {
            chain: None,
            remotes: visits.into_iter().filter_map(|(_, visited)| visited).collect(),
            shares: Vec::new(),
            notices,
        })
    }

    /// Fails only if the work was cancelled. However it ends, secrets that arrived are masked.
    fn visit(
        &self,
        remote: &Remote,
        progress: &Progress,
        work: impl FnOnce(&tacita_store::Store, &Remote, &Progress) -> Result<Report, SyncError>,
    ) -> Result<Visited, Failure> {
        let outcome = work(self.store(), remote, progress);
        let reloaded = self.reload();
        progress.check()?;
        let (report, verdict) = match outcome {
            Ok(report) => (report.clone(), report.verdict()),
            Err(error) => {
                (Report { remote: remote.name().to_owned(), ..Report::default() }, Err(error))
            }
        };
        Ok(Visited { report, error: verdict.map_err(Failure::from).and(reloaded).err() })
    }

    /// Returns whether that wrote records.
    fn settle_prunes(&self) -> Result<bool, Failure> {
        let (mut appended, mut awaited) = (false, Vec::new());
        self.each_blob_space(|_, blobs, roots| {
            let settled = blobs.settle(roots)?;
            appended |= settled.appended;
            awaited.extend(settled.awaited);
            Ok(())
        })?;
        self.note_awaited(&awaited)?;
        Ok(appended)
    }

    /// What cannot be read shows as a failure elsewhere.
    fn conflicts(&self) -> Vec<String> {
        let secrets = self.with_vault(|vault| {
            let sentence = |label| {
                format!("Two devices changed the secret {label} at once. Both values are kept; `tacita secret set` settles it.")
            };
            vault.conflicts().map(sentence).collect::<Vec<_>>()
        });
        [secrets, self.drive_conflicts()].into_iter().flatten().flatten().collect()
    }

    fn chosen_remotes(&self, name: Option<&str>) -> Result<Vec<Remote>, Failure> {
        Ok(match name {
            Some(name) => vec![Remotes::find(self.store(), name)?],
            None => Remotes::list(self.store())?,
        })
    }

    fn take_turn(&self, progress: &Progress) -> Result<MutexGuard<'_, ()>, Failure> {
        wait_for(&self.syncing().turn, progress)
    }

    /// A damaged log of receipts takes no more, and a remote is what mends it.
    fn record_remote(&self, act: &str, name: &str) -> Result<(), Failure> {
        match self.record_change(format!("{act} {name}")) {
            Err(damage) if damage.kind == crate::Kind::No => Ok(()),
            recorded => recorded,
        }
    }
}

impl Visited {
    /// Adds the counts of an earlier pass.
    fn after(mut self, earlier: Option<Self>) -> Self {
        if let Some(Self { report: earlier, .. }) = earlier {
            self.report.records_sent += earlier.records_sent;
            self.report.records_received += earlier.records_received;
            self.report.records_moved += earlier.records_moved;
            self.report.bytes_sent += earlier.bytes_sent;
            self.report.bytes_received += earlier.bytes_received;
        }
        self
    }
}

fn notice(error: &SyncError) -> String {
    format!("warning: {error}\n{}", error.next_step())
}
