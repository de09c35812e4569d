//! What every command knows: the global flags, the home, and the way to its daemon.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use serde::Serialize;
use tacita_agent::protocol::Caller;
use tacita_agent::{AgentName, Client, Failure};
use tacita_store::Home;

use crate::commands::Outcome;
use crate::{output, unlock};

pub(crate) struct Context {
    pub(crate) agent: Option<AgentName>,
    pub(crate) json: bool,
    pub(crate) yes: bool,
}

impl Context {
    pub(crate) fn new(agent: Option<&str>, json: bool, yes: bool) -> Result<Self, Failure> {
        Ok(Self { agent: agent.map(str::parse).transpose()?, json, yes })
    }

    pub(crate) fn home(&self) -> Result<Home, Failure> {
        Ok(Home::locate()?)
    }

    pub(crate) fn caller(&self) -> Caller {
        // A working folder that was removed is linked to no project.
        Caller { agent: self.agent.clone(), folder: env::current_dir().unwrap_or_default() }
    }

    /// Connects to the daemon, starting and unlocking it if need be.
    pub(crate) fn client(&self) -> Result<Client, Failure> {
        Client::connect(&self.home()?, self.caller(), unlock::passphrase)
    }

    pub(crate) fn require_owner(&self) -> Result<(), Failure> {
        self.caller().require_owner()
    }

    /// Prints `data` under `--json`, and otherwise `text`.
    pub(crate) fn report(&self, data: &impl Serialize, text: impl FnOnce() -> String) -> Outcome {
        if self.json { output::json(data) } else { output::line(&text()) }?;
        Ok(ExitCode::SUCCESS)
    }

    /// Passes with `--yes`, or with a yes typed at the terminal. `refusal` says what a no leaves undone.
    pub(crate) fn confirm(&self, question: &str, refusal: Failure) -> Result<(), Failure> {
        if self.yes {
            return Ok(());
        }
        // An agent's command may have a terminal too, with nobody but the model at it.
        if self.agent.is_some() || !has_terminal() {
            return Err(refusal);
        }
        output::prompt(&format!("{question} [y/N] "));
        let mut answer = String::new();
        io::stdin()
            .read_line(&mut answer)
            .map_err(|error| Failure::io("read the answer", &error))?;
        if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
            Ok(())
        } else {
            Err(refusal)
        }
    }
}

/// Whether a person can see a question and answer it.
pub(crate) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}
