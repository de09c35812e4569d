//! Windows has no sandbox, so no command runs in one, or in place of one.

use std::path::PathBuf;

use tacita_store::Home;

use super::{Person, Stopped, Wrap};
use crate::{AgentName, Client, Failure};

pub(crate) fn no_sandbox() -> Failure {
    Failure::denied(
        "`wrap` has no sandbox on Windows, so the command was not started",
        "Use Tacita for Linux in WSL 2. `tacita run` works here, but gives the command real values.",
    )
}

impl Wrap {
    /// Always refuses.
    pub fn usual_agent(&self) -> Result<AgentName, Failure> {
        Err(no_sandbox())
    }

    /// Always refuses.
    pub fn run(self, _: &Client, _: &Home, _: &dyn Person) -> Result<i32, Stopped> {
        Err(no_sandbox().into())
    }
}

/// Always refuses.
pub fn enter(_channel: i32) -> u8 {
    no_sandbox().kind.exit_status()
}

/// No process is inside a sandbox.
pub fn socket_inside() -> Option<PathBuf> {
    None
}
