//! Reads variables from the files that people already keep secrets in.
//!
//! A file is read whole or not at all, and an error gives the number of a line but never its text.

mod aws;
mod dotenv;
mod error;
mod json;
mod plain;
mod text;
mod words;

use std::collections::HashMap;
use std::fmt;

use zeroize::Zeroizing;

pub use error::{ImportError, LineFault};
pub use plain::is_plain_setting;

/// The size of the largest file that is read, in bytes.
pub const MAX_FILE: u64 = 16 << 20;

/// A name and the value that a file gives it.
#[derive(Clone)]
pub struct Variable {
    /// Matches `[A-Za-z_][A-Za-z0-9_.-]*`.
    pub name: String,
    /// UTF-8, whatever the file's encoding was.
    pub value: Zeroizing<Vec<u8>>,
    /// Where the value starts, counted from 1.
    pub line: usize,
}

/// The kinds of file that can be imported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    /// JSON if the file opens with `{`, AWS profiles if with `[`, and otherwise `.env`.
    Auto,
    /// A `.env` file.
    Dotenv,
    /// One flat JSON object.
    Json,
    /// AWS's `credentials` or `config` file.
    Aws {
        /// The profile to read. Without one, it is `default` or the file's only profile.
        profile: Option<String>,
    },
}

/// Returns a file's variables in order. A repeated name comes once, with its last value.
pub fn read(bytes: &[u8], format: Format) -> Result<Vec<Variable>, ImportError> {
    let text = text::decode(bytes)?;
    let variables = match format {
        Format::Auto => parse_by_opening(&text),
        Format::Dotenv => dotenv::parse(&text),
        Format::Json => json::parse(&text),
        Format::Aws { profile } => aws::parse(&text, profile.as_deref()),
    }?;
    Ok(last_of_each_name(variables))
}

/// Reads a `.env` file as python-dotenv does, but expands nothing and refuses a broken line.
pub fn dotenv(bytes: &[u8]) -> Result<Vec<Variable>, ImportError> {
    read(bytes, Format::Dotenv)
}

fn parse_by_opening(text: &str) -> Result<Vec<Variable>, ImportError> {
    let mut opening = text
        .lines()
        .filter(|line| !line.trim_start().starts_with(['#', ';', '/']))
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace());
    match (opening.next(), opening.next()) {
        (Some('{'), _) | (Some('['), Some('{' | '"' | '[' | ']')) => json::parse(text),
        (Some('['), _) => aws::parse(text, None),
        _ => dotenv::parse(text),
    }
}

fn last_of_each_name(variables: Vec<Variable>) -> Vec<Variable> {
    let mut places = HashMap::new();
    let mut distinct: Vec<Variable> = Vec::new();
    for variable in variables {
        let place = *places.entry(variable.name.clone()).or_insert(distinct.len());
        match distinct.get_mut(place) {
            Some(earlier) => *earlier = variable,
            None => distinct.push(variable),
        }
    }
    distinct
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-'))
}

impl Variable {
    fn new(name: &str, value: &str, line: usize) -> Self {
        Self { name: name.to_owned(), value: Zeroizing::new(value.as_bytes().to_vec()), line }
    }
}

impl fmt::Debug for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Variable")
            .field("name", &self.name)
            .field("line", &self.line)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
