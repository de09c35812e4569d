//! Each thing that the status line rests on.

use jiff::{SignedDuration, Timestamp};
use tacita_sync::{Probe, State as Remote};

use super::{Standing, State, ago, heartbeat, servers};
use crate::Failure;
use crate::doctor::Check;
use crate::protocol::Replicas;
use crate::recovery::Cover;
use crate::service::Session;

/// A remote that has been out of reach for longer is no longer expected back unaided.
const PATIENCE: SignedDuration = SignedDuration::from_hours(24);

/// The chores without which nothing is at risk.
const AIDS: [&str; 2] = [heartbeat::CHORE.name, "embedding"];

pub(super) struct Finding {
    pub(super) name: String,
    /// It names no file and no address, so anybody may be told.
    pub(super) headline: String,
    pub(super) verdict: Verdict,
}

pub(super) enum Verdict {
    Fine,
    /// Nothing has gone wrong, but something is missing. With the fix.
    Lacks(State, &'static str),
    /// A backup failed. `since` is its last success, which tells one outage from the next.
    Failed {
        state: State,
        cause: Failure,
        since: Option<Timestamp>,
    },
    /// The data is safe, and the owner has something to settle.
    Open(State, Failure),
}

/// Whether servers are asked how this member stands there now.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Servers {
    Asked,
    Remembered,
}

impl Session<'_> {
    /// What cannot be looked at is itself a finding, so this never fails.
    pub(super) fn survey(&self, servers: Servers) -> (Standing, Vec<Finding>) {
        let mut survey =
            Survey { session: self, servers, standing: Standing::default(), findings: Vec::new() };
        survey.look("kit", Survey::kit);
        survey.findings.extend(self.lease_findings());
        survey.look("copies", Survey::copies);
        survey.look("mirror", Survey::mirror);
        survey.look("prune", Survey::prune);
        survey.look("conflicts", Survey::conflicts);
        survey.look("shares", Survey::shares);
        survey.chores();
        (survey.standing, survey.findings)
    }
}

struct Survey<'a> {
    session: &'a Session<'a>,
    servers: Servers,
    standing: Standing,
    findings: Vec<Finding>,
}

impl Survey<'_> {
    fn look(&mut self, name: &str, at: fn(&mut Self) -> Result<(), Failure>) {
        if let Err(cause) = at(self) {
            self.find(name, "cannot be read", Verdict::failed(cause));
        }
    }

    fn find(&mut self, name: &str, headline: impl Into<String>, verdict: Verdict) {
        self.findings.push(Finding { name: name.to_owned(), headline: headline.into(), verdict });
    }

    fn kit(&mut self) -> Result<(), Failure> {
        let store = self.session.store();
        let cover = Cover::of(store)?;
        self.standing.has_kit = cover != Cover::NoKit;
        let lacks = |fix| Verdict::Lacks(State::NeedsYou, fix);
        let (headline, verdict) = match cover {
            Cover::NoKit => (
                "there is no recovery kit, so no backup can be opened without this device",
                lacks("Run `tacita recovery kit --out FILE`, and print it."),
            ),
            Cover::Restoring => {
                ("the restore has not ended", lacks("Run `tacita recovery restore` again."))
            }
            Cover::Member => ("the owner has it; this machine has no seed", Verdict::Fine),
            Cover::Kit if store.holds_seed() => {
                ("made; `tacita recovery seal` checks it and erases the seed here", Verdict::Fine)
            }
            Cover::Kit => ("made, and the only way to the owner's keys", Verdict::Fine),
        };
        self.find("kit", headline, verdict);
        Ok(())
    }

    fn copies(&mut self) -> Result<(), Failure> {
        let Replicas { remotes, copies, copies_wanted, setback } = self.session.replicas()?;
        let standing = &mut self.standing;
        (standing.copies, standing.copies_wanted) = (copies, copies_wanted);
        standing.last_sync = remotes.iter().filter_map(|remote| remote.last_sync).max();
        standing.last_check = remotes.iter().filter_map(|remote| remote.last_check).max();

        let count = format!("{copies} verified, of {copies_wanted} wanted");
        let too_few = Verdict::Lacks(
            State::NeedsYou,
            "Run `tacita remote add NAME URL`, then `tacita sync`.",
        );
        match remotes.len() {
            0 => self.find(
                "copies",
                format!("{count}: there is no remote, so nothing is backed up"),
                too_few,
            ),
            some if some < copies_wanted => {
                self.find("copies", format!("{count}: there are too few remotes"), too_few)
            }
            _ => self.find("copies", count, Verdict::Fine),
        }
        let probe = |remote: &tacita_sync::Standing| {
            (self.servers == Servers::Asked && remote.server.is_some())
                .then(|| Probe::start(self.session.store(), &remote.name))
        };
        let probes: Vec<_> = remotes.iter().map(probe).collect();
        remotes.into_iter().zip(probes).for_each(|(remote, probe)| self.remote(remote, probe));
        if let Some(trouble) = setback {
            self.find(
                "receipts",
                "a remote has seen other receipts than this home holds",
                Verdict::failed(cause(trouble)),
            );
        }
        Ok(())
    }

    fn remote(&mut self, remote: tacita_sync::Standing, probe: Option<Probe>) {
        let since = remote.last_sync;
        let is_recent = since.is_some_and(|time| Timestamp::now().duration_since(time) < PATIENCE);
        let failed = |state, trouble| Verdict::Failed { state, cause: cause(trouble), since };
        let store = self.session.store();
        let account = remote.server.map(|it| servers::lines(store, it, &remote.state, probe));
        let (word, verdict) = match remote.state {
            Remote::InStep => ("in step", Verdict::Fine),
            Remote::Behind | Remote::Never => (
                "behind",
                Verdict::Lacks(
                    State::Behind,
                    "The daemon will sync it; `tacita sync` does so now.",
                ),
            ),
            Remote::Unreachable(trouble) if is_recent => {
                ("out of reach", failed(State::Behind, trouble))
            }
            Remote::Unreachable(trouble) => ("out of reach", failed(State::NeedsYou, trouble)),
            Remote::Denied(trouble) => ("turned away", failed(State::NeedsYou, trouble)),
            Remote::Refused(trouble) => ("not to be relied on", failed(State::NeedsYou, trouble)),
        };
        let headline = format!(
            "{word} (last sync {}, last full check {})",
            ago(since),
            ago(remote.last_check)
        );
        self.find(&format!("remote {}", remote.name), headline, verdict);
        for (headline, verdict) in account.into_iter().flatten() {
            self.find(&format!("server {}", remote.name), headline, verdict);
        }
    }

    fn mirror(&mut self) -> Result<(), Failure> {
        self.standing.last_mirror = self.session.last_mirror()?;
        let headline = match self.standing.last_mirror {
            None => "no memory has been mirrored yet".to_owned(),
            time => format!("last mirrored {}", ago(time)),
        };
        self.find("mirror", headline, Verdict::Fine);
        Ok(())
    }

    fn prune(&mut self) -> Result<(), Failure> {
        let awaited = self.session.prune_awaits()?;
        if !awaited.is_empty() {
            let fix =
                "Sync each of them, or shut out one that is gone with `tacita member revoke`.";
            self.find(
                "prune",
                format!("waits for {}", awaited.join(", ")),
                Verdict::Lacks(State::InStep, fix),
            );
        }
        Ok(())
    }

    fn conflicts(&mut self) -> Result<(), Failure> {
        let secrets = self
            .session
            .with_vault(|vault| Vec::from_iter(vault.conflicts().map(ToString::to_string)))?;
        if let Some(first) = secrets.first() {
            let cause = Failure::no(
                format!("two devices changed {first} at once"),
                "`tacita secret set` settles it.",
            );
            self.find(
                "conflicts",
                format!("{} in the secrets", secrets.len()),
                Verdict::Open(State::NeedsYou, cause),
            );
        }
        let drive = self.session.drive_disputes()?;
        if let Some(first) = drive.first() {
            let cause = Failure::no(
                first,
                "`tacita drive list` marks them, and `drive save`, `mv` or `rm` settles one.",
            );
            self.find(
                "conflicts",
                format!("{} in the drive", drive.len()),
                Verdict::Open(State::NeedsYou, cause),
            );
        }
        Ok(())
    }

    /// Another owner's trouble puts nothing of this one's at risk.
    fn shares(&mut self) -> Result<(), Failure> {
        for cause in self.session.received().troubles() {
            self.find("shares", "behind", Verdict::Open(State::Behind, cause));
        }
        Ok(())
    }

    fn chores(&mut self) {
        for (name, cause) in self.session.failed_chores() {
            let verdict = if AIDS.contains(&name) {
                Verdict::Open(State::InStep, cause)
            } else {
                Verdict::failed(cause)
            };
            self.find(name, "its last run failed", verdict);
        }
    }
}

fn cause(trouble: tacita_sync::Trouble) -> Failure {
    Failure::no(trouble.message, trouble.next_step)
}

impl Verdict {
    pub(super) fn failed(cause: Failure) -> Self {
        Self::Failed { state: State::NeedsYou, cause, since: None }
    }
}

impl Finding {
    pub(super) fn state(&self) -> State {
        match self.verdict {
            Verdict::Fine => State::InStep,
            Verdict::Lacks(state, _) | Verdict::Failed { state, .. } | Verdict::Open(state, _) => {
                state
            }
        }
    }

    /// A cause may name the owner's files, so an agent is not given it.
    pub(super) fn into_check(self, for_owner: bool) -> Check {
        let Self { name, headline, verdict } = self;
        let told = |cause: Failure| match for_owner {
            true => (format!("{headline}: {}", cause.message), cause.next_step),
            false => {
                (headline.clone(), "The owner can run `tacita status` for the cause.".to_owned())
            }
        };
        match verdict {
            Verdict::Fine => Check::ok(&name, headline),
            Verdict::Lacks(_, fix) => Check::warning(&name, headline, fix),
            Verdict::Failed { cause, .. } => {
                let (detail, fix) = told(cause);
                Check::failed(&name, detail, fix)
            }
            Verdict::Open(_, cause) => {
                let (detail, fix) = told(cause);
                Check::warning(&name, detail, fix)
            }
        }
    }
}
