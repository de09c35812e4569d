//! What every command knows: the global flags, the home, and the way to its daemon.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use serde::Serialize;
use tacita_agent::protocol::{Caller, Task};
use tacita_agent::{AgentName, Client, Failure, wrap};
use tacita_store::Home;
use zeroize::Zeroizing;

use crate::commands::Outcome;
use crate::progress::Bar;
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

    /// The same, without asking again for a passphrase that was just typed.
    pub(crate) fn client_with(&self, typed: Option<Zeroizing<String>>) -> Result<Client, Failure> {
        Client::connect(&self.home()?, self.caller(), || {
            typed.clone().map_or_else(unlock::passphrase, Ok)
        })
    }

    /// Has the daemon do long work, with a progress bar on a terminal.
    pub(crate) fn task<T: Task>(&self, task: &T) -> Result<T::Reply, Failure> {
        let (client, bar) = (self.client()?, Bar::new());
        client.task(task, |stage| bar.show(stage))
    }

    pub(crate) fn require_owner(&self) -> Result<(), Failure> {
        self.caller().require_owner()
    }

    /// For what goes round the daemon, which would otherwise refuse it.
    pub(crate) fn require_owner_outside_wrap(&self) -> Result<(), Failure> {
        self.require_owner()?;
        wrap::socket_inside().map_or(Ok(()), |_| Err(Failure::inside_wrap()))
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
        if self.agent.is_none() && has_terminal() && asks(question)? {
            Ok(())
        } else {
            Err(refusal)
        }
    }

    /// Whether a file at `out` is to be replaced. Where there is one, that must be confirmed.
    pub(crate) fn may_replace(&self, out: &Path) -> Result<bool, Failure> {
        if out.symlink_metadata().is_err() {
            return Ok(false);
        }
        let refusal = Failure::usage(
            format!("{} exists", out.display()),
            "Name a new file, or pass `--yes` to replace it.",
        );
        self.confirm(&format!("Replace {}?", out.display()), refusal).map(|()| true)
    }
}

/// Whether the person at the terminal says yes.
pub(crate) fn asks(question: &str) -> Result<bool, Failure> {
    output::prompt(&format!("{question} [y/N] "));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(|error| Failure::io("read the answer", &error))?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

/// Whether a person can see a question and answer it.
pub(crate) fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}
