//! The status line. It is decided here alone, from what the daemon knows and one question to each server.

mod age;
mod alarm;
mod findings;
pub(crate) mod heartbeat;
mod leases;
mod servers;

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::age::ago;
use self::findings::Servers;
use crate::doctor::{Check, Health};
use crate::service::Session;

/// How a home stands, from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum State {
    /// A kit and any one remote would bring everything back.
    #[default]
    #[serde(rename = "in step")]
    InStep,
    /// Not quite, and the daemon is seeing to it.
    #[serde(rename = "behind")]
    Behind,
    /// Only the owner can mend it.
    #[serde(rename = "needs you")]
    NeedsYou,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::InStep => "in step",
            Self::Behind => "behind",
            Self::NeedsYou => "needs you",
        })
    }
}

/// The state, and what it follows from.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Standing {
    /// The worst that any check found.
    pub state: State,
    /// Whether a kit or shares were made.
    pub has_kit: bool,
    /// How many remotes are verified and in step.
    pub copies: usize,
    /// How many the owner wants.
    pub copies_wanted: usize,
    /// When a remote was last verified by a sync.
    pub last_sync: Option<Timestamp>,
    /// When one was last read in full.
    pub last_check: Option<Timestamp>,
    /// When an agent's memory was last mirrored.
    pub last_mirror: Option<Timestamp>,
    /// The same in words, with the fixes.
    pub checks: Vec<Check>,
}

impl Standing {
    /// Takes in a check that was made outside the daemon.
    pub fn include(&mut self, check: Check) {
        if check.state == Health::Failed {
            self.state = State::NeedsYou;
        }
        self.checks.push(check);
    }
}

impl Session<'_> {
    pub(crate) fn standing(&self) -> Standing {
        let (mut standing, findings) = self.survey(Servers::Asked);
        for finding in findings {
            standing.state = standing.state.max(finding.state());
            standing.checks.push(finding.into_check(self.agent().is_none()));
        }
        standing.include(crate::doctor::binary());
        standing
    }
}
