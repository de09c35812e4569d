//! Shell text: which programs it starts, and how its placeholders get their values.
//!
//! A value never enters the text. Each placeholder becomes a reference to a generated variable,
//! written for the quoting it stands in, so the shell expands it once and parses none of it.
//!
//! The grammar is tree-sitter's. It gives byte spans, does not recurse and can be cancelled, all of
//! which matters in a daemon that reads what a model wrote. [`mask`] and [`here_document`] cover
//! the places where that grammar and bash disagree.

mod command;
mod error;
mod here_document;
mod mask;
mod quoting;
mod reader;
mod syntax;
mod word;
mod wrappers;

use std::collections::BTreeSet;
use std::fmt;

use tacita_scrub::Placeholder;

pub(crate) use command::{Command, Redirect, Step};
pub use error::ShellError;
use reader::Reader;
pub(crate) use word::{Piece, Word};
pub(crate) use wrappers::Invocation;

/// The most that Linux passes in one argument.
const MAX_SCRIPT: usize = 128 * 1024 - 1;

/// A shell text whose placeholders can all be given their values safely.
#[derive(Clone)]
pub struct Script {
    rewritten: String,
    placeholders: Vec<Placeholder>,
    programs: Vec<Program>,
}

impl Script {
    /// Reads `text` as bash would.
    ///
    /// Text with no placeholder is left for the shell to judge, even if it cannot be parsed here.
    pub fn parse(text: &str) -> Result<Self, ShellError> {
        if text.len() > MAX_SCRIPT {
            return Err(ShellError::TooLong);
        }
        if text.contains('\0') {
            return Err(ShellError::HoldsNul);
        }
        let placeholders = distinct(Placeholder::find_all(text.as_bytes()).map(|(_, found)| found));
        let mut reader = Reader::new(&placeholders);
        let rewritten = reader.read(text)?;
        if rewritten.len() > MAX_SCRIPT {
            return Err(ShellError::TooLong);
        }
        let programs = distinct(reader.programs);
        Ok(Self { rewritten, placeholders, programs })
    }

    /// Each placeholder once, in order of appearance.
    pub fn placeholders(&self) -> &[Placeholder] {
        &self.placeholders
    }

    /// Every program that the text can start, once each. A wrapper such as `sudo` is listed beside
    /// what it wraps.
    pub fn programs(&self) -> Vec<Program> {
        self.programs.clone()
    }

    /// The text for the shell, in which the placeholder at `index` reads [`variable`]`(index)`.
    pub(crate) fn rewritten(&self) -> &str {
        &self.rewritten
    }
}

// The text is left out because someone may have typed a secret into it.
impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Script")
            .field("placeholders", &self.placeholders)
            .field("programs", &self.programs)
            .finish_non_exhaustive()
    }
}

/// A program that a command can start.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Program {
    /// As it was written: `./curl` is not `curl`.
    Named(String),
    /// Known only at run time, so it can never be approved in advance.
    Computed,
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Computed => f.write_str("(decided at run time)"),
        }
    }
}

/// The commands of `text` in order, as far as it can be parsed.
pub(crate) fn steps(text: &str) -> Result<Vec<Step>, ShellError> {
    let mut reader = Reader::new(&[]);
    reader.read(text)?;
    Ok(reader.steps)
}

/// The programs that starting `arguments` directly can start.
pub(crate) fn programs_of(arguments: impl Iterator<Item = String>) -> Vec<Program> {
    let mut reader = Reader::new(&[]);
    let line: Vec<String> = arguments.map(|argument| quoting::single_quoted(&argument)).collect();
    if reader.read(&line.join(" ")).is_err() {
        reader.programs.push(Program::Computed);
    }
    distinct(reader.programs)
}

/// The variable that carries the value of a script's placeholder.
pub(crate) fn variable(index: usize) -> String {
    format!("TACITA_SECRET_{}", index + 1)
}

pub(crate) fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
