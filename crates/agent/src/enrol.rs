//! Making this machine an agent's home, or a device, with a one-time code.
//!
//! It makes a home, as `init` does, and so runs in the caller's process. Each step can be taken
//! twice, so an enrolment that was cut short is simply run again.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tacita_store::{Candidate, Class, ControlRecord, Role, Store};
use tacita_sync::joining::{Applicant, JoinCode, JoinError};
use tacita_sync::{Access, Caller, Connection, Remote, Remotes, SyncError};

use crate::Failure;
use crate::hermes::install::HermesHome;
use crate::recovery::Cover;

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// A request to join that is on this machine's disk.
pub struct Enrolment {
    candidate: Candidate,
    papers: Papers,
    connection: Connection,
}

#[derive(Serialize, Deserialize)]
struct Papers {
    applicant: Applicant,
    remote: Remote,
}

/// The owner's approval, verified against the root that the code names.
pub struct Approval(Vec<ControlRecord>);

/// A code for a home of its own, with the remote that it leads to.
pub struct Invitation {
    /// The code.
    pub code: JoinCode,
    remote: Remote,
}

impl Invitation {
    /// Finds the code in `text`. `url` is this machine's way to the remote, if that is another.
    pub fn read(text: &str, url: Option<&str>) -> Result<Self, Failure> {
        let code =
            JoinCode::parse(text).map_err(|error| SyncError::from(JoinError::from(error)))?;
        let command = match code.role {
            Role::Agent | Role::Device => {
                let url = url.unwrap_or(&code.address);
                let remote = Remote::parse("origin", url, Access::from_environment())?;
                return Ok(Self { code, remote });
            }
            Role::Reader => "pair",
            Role::Person => "share accept",
        };
        Err(Failure::usage(
            format!("that code is for a {}, and not for an agent or a device", code.role.name()),
            format!("Run `tacita {command} CODE` in a home of your own."),
        ))
    }
}

impl Enrolment {
    /// Asks with `invitation`, or without one goes on with the request that `candidate` has made.
    pub fn begin(candidate: Candidate, invitation: Option<Invitation>) -> Result<Self, Failure> {
        let papers = match (invitation, candidate.papers::<Papers>()) {
            (Some(Invitation { code, remote }), kept) => {
                let is_same =
                    |it: &Applicant| it.code().is_ok_and(|it| it.drop_id() == code.drop_id());
                let applicant = match kept.map(|kept| kept.applicant).filter(is_same) {
                    Some(applicant) => applicant,
                    None => Applicant::new(candidate.identity(), &code)?,
                };
                let papers = Papers { applicant, remote };
                candidate.keep(&papers)?;
                papers
            }
            (None, Some(kept)) => kept,
            (None, None) => return Err(Self::needs_code()),
        };
        let identity = candidate.identity();
        let caller = Caller::member(identity.owner, Arc::new(identity.seed.keys()));
        Ok(Self { connection: papers.remote.open(&caller)?, candidate, papers })
    }

    /// For a machine that has not asked yet, and was given no code.
    pub fn needs_code() -> Failure {
        Failure::usage(
            "no code was given, and this machine has not asked to join",
            "The owner gets one from `tacita member add NAME`. Then run `tacita enrol CODE`.",
        )
    }

    /// The number that the owner sees too.
    pub fn confirmation(&self) -> Result<String, Failure> {
        Ok(self.papers.applicant.confirmation()?)
    }

    /// Leaves the request, and returns the approval if there is one already.
    pub fn ask(&self) -> Result<Option<Approval>, Failure> {
        self.poll().map_err(|error| match error {
            SyncError::Unreadable(_) => Failure {
                next_step: format!(
                    "{} If this machine reaches {} by another address, pass `--remote URL`.",
                    error.next_step(),
                    self.papers.remote.url()
                ),
                ..error.into()
            },
            error => error.into(),
        })
    }

    /// Waits for the approval, for at most `patience`. A remote that is out of reach is tried again.
    pub fn wait(&self, patience: Duration) -> Result<Option<Approval>, Failure> {
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        while let Some(left) = patience.checked_sub(start.elapsed()) {
            thread::sleep(pause.min(left));
            pause = LONGEST_PAUSE.min(pause.mul_f32(1.2));
            match self.poll() {
                Ok(None) => {}
                Err(error) if error.class() == Class::Unavailable => {}
                answer => return Ok(answer?),
            }
        }
        Ok(None)
    }

    /// Makes the home, with the remote as its `origin`. Its first sync brings the records.
    pub fn settle(self, Approval(control): Approval) -> Result<(), Failure> {
        let store = match self.candidate.home()? {
            Some(made_before) => made_before,
            None => self.candidate.settle(&control)?,
        };
        self.finish(&store)
    }

    fn finish(self, store: &Store) -> Result<(), Failure> {
        Remotes::add(store, self.papers.remote)?;
        if store.is_admin() {
            Cover::note_kit(store)?;
        }
        Ok(self.candidate.finish()?)
    }

    fn poll(&self) -> Result<Option<Approval>, SyncError> {
        let answer = self.papers.applicant.poll(&*self.connection, &*self.connection.drops())?;
        Ok(answer.map(Approval))
    }
}

/// The folder of this machine's Hermes, if that has the plugin.
pub fn hermes_with_plugin() -> Option<PathBuf> {
    let hermes = HermesHome::locate().ok().filter(|hermes| hermes.plugin().is_dir())?;
    std::path::absolute(hermes.path()).ok()
}
