//! Stored values in what agents keep of their conversations: finding them, and taking them out.
//!
//! All of it runs in the caller's process, whose environment says where the agents live.

mod agent;
mod database;
mod json;
mod rewrite;
mod running;
mod search;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fmt, io};

use serde::Serialize;
use tacita_scrub::{Finding, Form, Scrubber};

pub use self::agent::Agent;
pub use self::running::hermes_process;
use crate::Failure;

/// A transcript that holds stored values.
#[derive(Debug, Serialize)]
pub struct Exposure {
    /// Whose it is.
    pub agent: Agent,
    /// The file. A database stands for its write-ahead log too.
    pub path: PathBuf,
    /// What it holds.
    #[serde(flatten)]
    pub held: Held,
}

/// The labels of the secrets in a transcript.
#[derive(Debug, Default, Serialize)]
pub struct Held {
    /// Those that are there whole, in any form.
    pub secrets: BTreeSet<String>,
    /// Those of which there is only a part.
    pub parts: BTreeSet<String>,
}

/// What a search of every agent's transcripts found.
#[derive(Debug, Default)]
pub struct Survey {
    /// How many files there are.
    pub files: usize,
    /// Those that hold stored values.
    pub exposures: Vec<Exposure>,
    /// Files and folders that could not be searched to their end.
    pub unread: Vec<Unread>,
}

/// A file or folder that may hold more than was found.
#[derive(Debug, Serialize)]
pub struct Unread {
    /// Where it is.
    pub path: PathBuf,
    /// What stopped the search.
    pub reason: String,
}

/// Why one file could not be searched or scrubbed.
#[derive(Debug, thiserror::Error)]
enum FileError {
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Only the code is shown, since SQLite's own messages may quote a row.
    #[error("{}", .0.sqlite_error().map_or("the database is malformed".to_owned(), ToString::to_string))]
    Database(#[from] rusqlite::Error),
    #[error("another program is using it")]
    InUse,
    #[error("{0}")]
    Unsupported(&'static str),
}

/// Searches the transcripts of every agent on this machine. `progress` is called before each file.
pub fn survey(stored: &Scrubber, mut progress: impl FnMut()) -> Survey {
    let mut survey = Survey::default();
    for agent in Agent::all() {
        for path in agent.transcripts(&mut survey.unread) {
            progress();
            survey.files += 1;
            let mut held = Held::default();
            if let Err(error) = search::file(agent, &path, stored, &mut held) {
                survey.unread.push(Unread { path: path.clone(), reason: error.to_string() });
            }
            if !(held.secrets.is_empty() && held.parts.is_empty()) {
                survey.exposures.push(Exposure { agent, path, held });
            }
        }
    }
    survey
}

impl Exposure {
    /// Puts placeholders where the values are. The file is replaced whole, or not at all.
    pub fn scrub(&self, stored: &Scrubber) -> Result<(), Failure> {
        self.agent.require_stopped()?;
        rewrite::file(self.agent, &self.path, stored).map_err(|error| {
            let message = format!("cannot scrub {}: {error}", self.path.display());
            let agent = self.agent;
            match error {
                FileError::InUse => Failure::denied(message, agent.how_to_stop()),
                FileError::Io(error) => {
                    Failure::io(format_args!("scrub {}", self.path.display()), &error)
                }
                _ => Failure::no(message, format!("Delete those conversations in {agent}.")),
            }
        })
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.held.parts.iter().map(|label| format!("part of {label}"));
        let labels: Vec<_> = self.held.secrets.iter().cloned().chain(parts).collect();
        write!(f, "{} ({})", self.path.display(), labels.join(", "))
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.path.display(), self.reason)
    }
}

impl Held {
    fn note(&mut self, findings: &[Finding]) {
        for Finding { placeholder, .. } in findings {
            let label = placeholder.label();
            if placeholder.form() != Form::Part {
                self.parts.remove(label);
                self.secrets.insert(label.to_owned());
            } else if !self.secrets.contains(label) {
                self.parts.insert(label.to_owned());
            }
        }
    }
}
