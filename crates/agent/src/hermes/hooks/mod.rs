//! Answers the Hermes plugin, which carries messages and decides nothing.
//!
//! The same code serves an open home and no home at all. Before `tacita init` it masks by shape,
//! restores what a file itself holds, and keeps nothing.

mod calls;
mod chat;
#[cfg(test)]
mod declarations;
mod event;
mod files;
mod guard;
mod intact;
mod masker;
mod masks;
mod model;
mod page;
mod results;
mod secret_form;
#[cfg(test)]
mod testing;
mod v4a;
mod wrapper;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use tacita_audit::{Output, Receipt};
use tacita_scrub::{Finding, Scrubber};

pub(crate) use self::event::Event;
use crate::service::{Session, Tally};
use crate::{Failure, Kind, scrubber_without_home};

/// Answers one event for a caller of the open home.
pub(crate) fn handle(session: &Session<'_>, event: Event) -> Result<Value, Failure> {
    Hooks { session: Some(session), scrubber: session.scrubber()?, folder: session.folder() }
        .answer(event)
}

/// An event that the plugin hands to a process of its own, because there is no home and so no daemon.
#[derive(Deserialize)]
pub struct Homeless {
    folder: PathBuf,
    event: Event,
}

impl Homeless {
    /// What the daemon would reply if it knew no secrets.
    pub fn answer(self) -> Result<Value, Failure> {
        let scrubber = scrubber_without_home();
        Hooks { session: None, scrubber, folder: &self.folder }.answer(self.event)
    }
}

/// What answering one event needs. Its other methods are in the files beside this one, by subject.
struct Hooks<'a> {
    session: Option<&'a Session<'a>>,
    scrubber: Scrubber,
    folder: &'a Path,
}

impl Hooks<'_> {
    fn answer(&self, event: Event) -> Result<Value, Failure> {
        match event {
            Event::Request { request, conversation } => self.request(request, conversation),
            Event::Reply { text, conversation } => self.reply(&text, conversation),
            Event::Approval { call } => self.approval(&call),
            Event::Before { call } => self.before(&call),
            Event::Tool { call } => self.own_tool(&call),
            Event::TerminalOutput(finished) => self.terminal_output(finished),
            Event::After(returned) => self.after(returned),
            Event::Message { text, awaited } => Ok(self.message(&text, awaited.as_deref())),
            Event::Admitted { text, sender } => self.admitted(&text, sender),
            Event::Secret { text, sender } => self.secret(&text, sender),
            Event::Environment { names } => self.environment(&names),
        }
    }

    fn session(&self) -> Result<&Session<'_>, Failure> {
        self.session.ok_or_else(|| {
            let next_step = "The owner can run `tacita init`, then store secrets.";
            Failure::new(
                Kind::NoHome,
                "Tacita has not been set up, so it holds no secrets",
                next_step,
            )
        })
    }

    fn record(&self, receipt: Receipt) -> Result<(), Failure> {
        self.session.map_or(Ok(()), |session| session.record(receipt))
    }

    /// Receipts text that leaves scrubbed, and captures what was detected in it.
    fn record_output(
        &self,
        receipt: Receipt,
        text: &str,
        found: Vec<Finding>,
    ) -> Result<(), Failure> {
        let Some(session) = self.session else { return Ok(()) };
        session.record_output(receipt, Output::of(text.as_bytes()), tally(found))
    }

    /// For receipts and messages that repeat what the model wrote.
    fn scrubbed(&self, text: &str) -> String {
        String::from_utf8_lossy(self.scrubber.scrub(text.as_bytes()).text.as_bytes()).into_owned()
    }

    /// A failure as one line for a model or a chat.
    fn told(&self, failure: &Failure) -> String {
        self.scrubbed(&format!("{}. {}", failure.message, failure.next_step))
    }
}

fn tally(findings: Vec<Finding>) -> Tally {
    let mut tally = Tally::default();
    tally.count(findings);
    tally
}
