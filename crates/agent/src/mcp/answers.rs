//! The daemon's side of an MCP call.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tacita_audit::{Decision, Event, Output, Receipt};
use tacita_boundary::guard::{Call, Guard};

use crate::Failure;
use crate::protocol::Surroundings;
use crate::service::{Session, Tally};
use crate::tools::{self, Host, Job, Outcome, TOOLS};

/// Asks which tools the owner has left on.
#[derive(Serialize, Deserialize)]
pub struct ListTools;

/// Calls one.
#[derive(Serialize, Deserialize)]
pub struct CallTool {
    pub(crate) name: String,
    pub(crate) arguments: Map<String, Value>,
    #[serde(default)]
    pub(crate) surroundings: Surroundings,
}

/// How a call goes on.
#[derive(Serialize, Deserialize)]
pub enum Step {
    /// It is over.
    Done(Told),
    /// The client runs this, and hands in its outcome with [`FinishTool`].
    Start(Job),
}

/// Hands in what a job came to.
#[derive(Serialize, Deserialize)]
pub struct FinishTool {
    pub(crate) name: String,
    pub(crate) outcome: Result<Value, Failure>,
}

/// A result that has been scrubbed and receipted.
#[derive(Serialize, Deserialize)]
pub struct Told {
    pub(crate) text: String,
    pub(crate) failed: bool,
}

impl Session<'_> {
    pub(crate) fn list_tools(&self, _: ListTools) -> Result<Vec<String>, Failure> {
        Ok(TOOLS
            .iter()
            .filter(|tool| tools::find(self, tool.name).is_ok())
            .map(|tool| tool.name.to_owned())
            .collect())
    }

    /// Approval is the host's business here: it sees each call, and the annotations tell it which to ask about.
    pub(crate) fn call_tool(
        &self,
        CallTool { name, arguments, surroundings }: CallTool,
    ) -> Result<Step, Failure> {
        let host = Host { surroundings, approved_rule: None, venue: Default::default() };
        let outcome = match tools::call(self, &name, &arguments, &host) {
            Ok(Outcome::Start(job)) => match self.guard_job(&name, &job) {
                Ok(()) => return Ok(Step::Start(job)),
                Err(refusal) => Err(refusal),
            },
            Ok(Outcome::Done(result)) => Ok(result),
            Err(failure) => Err(failure),
        };
        self.finish_tool(FinishTool { name, outcome }).map(Step::Done)
    }

    fn guard_job(&self, name: &str, job: &Job) -> Result<(), Failure> {
        if self.is_wrapped() {
            return Ok(()); // the sandbox does that work, and the guard would look at files outside it
        }
        let scrubber = self.scrubber()?;
        let Err(refusal) = Guard::new(self.folder(), self.home().path(), &scrubber)
            .check(Call::Shell(&job.command))
        else {
            return Ok(());
        };
        let (tool, rule) = (Some(name.to_owned()), Some(refusal.rule.to_string()));
        self.record(Receipt {
            tool,
            rule,
            decision: Some(Decision::Refused),
            ..Receipt::new(Event::Refusal)
        })?;
        Err(Failure::denied("Tacita refused this call", refusal.message))
    }

    pub(crate) fn finish_tool(
        &self,
        FinishTool { name, outcome }: FinishTool,
    ) -> Result<Told, Failure> {
        let failed = outcome.is_err();
        let result = outcome.unwrap_or_else(|failure| json!({ "error": failure }));
        let mut tally = Tally::default();
        let text = self.scrub(result.to_string().as_bytes(), &mut tally)?;
        let tool = TOOLS.iter().find(|tool| tool.name == name).map(|tool| tool.name.to_owned());
        self.record_output(
            Receipt { tool, ..Receipt::new(Event::ToolResult) },
            Output::of(text.as_bytes()),
            tally,
        )?;
        Ok(Told { text: String::from_utf8_lossy(text.as_bytes()).into_owned(), failed })
    }
}
