//! What the hooks of every host share.
//!
//! The same code serves an open home and no home at all. Before `tacita init` it masks by shape and keeps nothing.

mod files;
mod masker;
pub(crate) mod v4a;

use std::path::{Path, PathBuf};

use serde_json::Value;
use tacita_audit::{Output, Receipt};
use tacita_scrub::{Finding, Placeholder, Scrubber};

pub(crate) use self::files::{is_prompt_file, read};
pub(crate) use self::masker::Masker;
use crate::service::{Session, Tally};
use crate::{Failure, Kind, scrubber_without_home};

/// What answering one event needs.
pub(crate) struct Hooks<'a> {
    pub(crate) session: Option<&'a Session<'a>>,
    pub(crate) scrubber: Scrubber,
    pub(crate) folder: &'a Path,
}

impl<'a> Hooks<'a> {
    pub(crate) fn of(session: &'a Session<'a>) -> Result<Self, Failure> {
        Ok(Self { session: Some(session), scrubber: session.scrubber()?, folder: session.folder() })
    }

    pub(crate) fn homeless(folder: &'a Path) -> Self {
        Self { session: None, scrubber: scrubber_without_home(), folder }
    }

    pub(crate) fn is_wrapped(&self) -> bool {
        self.session.is_some_and(|session| session.is_wrapped())
    }

    pub(crate) fn session(&self) -> Result<&Session<'_>, Failure> {
        self.session.ok_or_else(|| {
            let next_step = "The owner can run `tacita init`, then store secrets.";
            Failure::new(
                Kind::NoHome,
                "Tacita has not been set up, so it holds no secrets",
                next_step,
            )
        })
    }

    pub(crate) fn record(&self, receipt: Receipt) -> Result<(), Failure> {
        self.session.map_or(Ok(()), |session| session.record(receipt))
    }

    /// Receipts text that leaves scrubbed, and captures what was detected in it.
    pub(crate) fn record_output(
        &self,
        receipt: Receipt,
        text: &str,
        found: Vec<Finding>,
    ) -> Result<(), Failure> {
        let Some(session) = self.session else { return Ok(()) };
        session.record_output(receipt, Output::of(text.as_bytes()), tally(found))
    }

    /// For receipts and messages that repeat what the model wrote.
    pub(crate) fn scrubbed(&self, text: &str) -> String {
        self.scrubber.scrub_text(text)
    }

    /// A failure as one line for a model or a chat.
    pub(crate) fn told(&self, failure: &Failure) -> String {
        self.scrubbed(&format!("{}. {}", failure.message, failure.next_step))
    }

    /// The file that a host's tools mean by `path`.
    pub(crate) fn path_of(&self, path: &str, user_home: &Path) -> PathBuf {
        match Path::new(path).strip_prefix("~") {
            Ok(rest) => user_home.join(rest),
            Err(_) => self.folder.join(path),
        }
    }
}

pub(crate) fn tally(findings: Vec<Finding>) -> Tally {
    let mut tally = Tally::default();
    tally.count(findings);
    tally
}

pub(crate) fn has_placeholder(text: &str) -> bool {
    Placeholder::find_all(text.as_bytes()).next().is_some()
}

/// One word of a shell. It has no backslash, at which Codex stops matching a command against its rules.
pub(crate) fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r#"'"'"'"#))
}

/// Every string and key in a call's arguments.
pub(crate) fn strings_of<'a>(arguments: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut strings = Vec::new();
    arguments.into_iter().for_each(|argument| collect(argument, &mut strings));
    strings
}

fn collect<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => strings.push(text),
        Value::Array(items) => items.iter().for_each(|item| collect(item, strings)),
        Value::Object(fields) => {
            for (key, item) in fields {
                strings.push(key);
                collect(item, strings);
            }
        }
        _ => {}
    }
}
