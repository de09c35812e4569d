//! A command that an agent tool runs, in a process that the host starts.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacita_boundary::{Launch, Script, run_captured_while};

use crate::Failure;
use crate::client::{Client, Prepared, Wishes};

/// Of each stream, after scrubbing.
const MAX_OUTPUT: usize = 50_000;

/// A shell command and the terms on which it runs.
#[derive(Serialize, Deserialize)]
pub struct Job {
    pub(crate) command: String,
    pub(crate) seconds: u64,
    /// The person has allowed it, secrets that ask first included.
    pub(crate) approved: bool,
}

impl Job {
    /// Runs it in the client's folder, and returns the tool's result. It is killed once it is not wanted.
    pub fn run(self, client: &Client, is_wanted: &dyn Fn() -> bool) -> Result<Value, Failure> {
        let launch =
            Launch::shell(Script::parse(&self.command)?).folder(client.caller().folder.clone());
        let Prepared { launch, relay, left_out } =
            client.prepare(launch, Wishes::default(), |secrets, _| {
                let refusal = || {
                    Failure::denied(
                        format!("{} needs approval", secrets.join(", ")),
                        "The owner can add the program to `unattended_programs`.",
                    )
                };
                self.approved.then_some(()).ok_or_else(refusal)
            })?;
        let time_limit = Duration::from_secs(self.seconds);
        let ran = run_captured_while(launch, &relay, time_limit, MAX_OUTPUT, is_wanted)?;
        relay.finish(ran.exit)?;
        Ok(json!({
            "exit_code": ran.exit,
            "stdout": String::from_utf8_lossy(&ran.stdout),
            "stderr": String::from_utf8_lossy(&ran.stderr),
            "timed_out": ran.timed_out,
            "truncated": ran.truncated,
            "left_out": left_out,
        }))
    }
}
