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
mod masks;
mod memory;
mod model;
mod page;
mod panel;
mod remnants;
mod results;
#[cfg(test)]
mod testing;
mod wrapped;
mod wrapper;

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::event::Event;
use crate::Failure;
use crate::hooks::{Hooks, tally, v4a};
use crate::service::Session;

/// Answers one event for a caller of the open home.
pub(crate) fn handle(session: &Session<'_>, event: Event) -> Result<Value, Failure> {
    let hooks = Hooks::of(session)?;
    if session.is_wrapped() { hooks.answer_wrapped(event) } else { hooks.answer(event) }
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
        Hooks::homeless(&self.folder).answer(self.event)
    }
}

impl Hooks<'_> {
    fn answer(&self, event: Event) -> Result<Value, Failure> {
        match event {
            Event::Request { request, conversation } => self.request(request, conversation),
            Event::Reply { text, conversation, venue } => self.reply(&text, conversation, venue),
            Event::Started {} => {
                self.session.inspect(|session| session.sync_soon());
                Ok(Value::Null)
            }
            Event::Approval { call } => self.approval(&call),
            Event::Before { call } => self.before(&call),
            Event::Tool { call } => self.own_tool(&call),
            Event::TerminalOutput(finished) => self.terminal_output(finished),
            Event::After(returned) => self.after(returned),
            Event::Message { text, awaited } => Ok(self.message(&text, awaited.as_deref())),
            Event::Admitted { text, sender } => self.admitted(&text, sender),
            Event::Secret { text, sender } => self.secret(&text, sender),
            Event::Memory { request, venue } => self.memory(request, &venue),
            Event::Panel { request } => self.panel(request),
            Event::Environment { names } => self.environment(&names),
        }
    }
}
