//! Edits a host's settings by splicing, so that every byte outside an edit stays, and an edit has an exact inverse.

mod dotenv;
mod json;
mod toml;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacita_store::files::replace_file;

use crate::{Failure, hooks};

const BOM: &str = "\u{feff}";

/// The language of a file.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    /// With comments and trailing commas.
    Json,
    Json5,
    Toml,
    Dotenv,
    /// A file of Tacita's own, written whole.
    Whole,
}

/// Why a text cannot be edited. It never quotes the text, which may hold keys.
struct Unfit(String);

/// Keys lead from the top of a text to a value. In a list, a key is a position.
trait Syntax {
    /// What a file with no settings holds.
    fn blank(&self) -> &'static str {
        ""
    }

    fn read(&self, text: &str) -> Result<Value, Unfit>;

    fn span(&self, text: &str, keys: &[String]) -> Option<Range<usize>>;

    fn spell(&self, value: &Value) -> String {
        value.to_string()
    }

    /// Adds a value where there is none. Only the first `present` keys lead to something.
    fn add(&self, text: &str, keys: &[String], present: usize, value: &Value) -> Option<String>;

    fn remove(&self, text: &str, keys: &[String]) -> Option<String>;
}

impl Format {
    fn syntax(self) -> &'static dyn Syntax {
        match self {
            Self::Json => &json::Json { loose: false },
            Self::Json5 => &json::Json { loose: true },
            Self::Toml => &toml::Toml,
            Self::Dotenv => &dotenv::Dotenv,
            Self::Whole => &Whole,
        }
    }
}

/// A file of settings, changed in memory until it is saved.
#[derive(Clone)]
pub(super) struct Document {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    /// `None` if there is no file.
    content: Option<String>,
    values: Value,
}

impl Document {
    pub(super) fn open(path: &Path, format: Format) -> Result<Self, Failure> {
        let mut document =
            Self { path: path.to_owned(), format, content: None, values: Value::Null };
        let content = match hooks::read(path) {
            Ok(bytes) => Some(
                String::from_utf8(bytes.to_vec())
                    .map_err(|_| document.unfit("it is not UTF-8 text"))?,
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Failure::io(format_args!("read {}", path.display()), &error)),
        };
        document.adopt(content)?;
        Ok(document)
    }

    pub(super) fn content(&self) -> Option<&str> {
        self.content.as_deref()
    }

    /// Whether it holds no more than a new file would.
    pub(super) fn is_blank(&self) -> bool {
        self.text() == self.format.syntax().blank()
    }

    pub(super) fn adopt(&mut self, content: Option<String>) -> Result<(), Failure> {
        self.content = content;
        let values = self.format.syntax().read(self.text());
        self.values = values.map_err(|Unfit(why)| self.unfit(&why))?;
        Ok(())
    }

    pub(super) fn get(&self, keys: &[impl AsRef<str>]) -> Option<&Value> {
        keys.iter().try_fold(&self.values, |value, key| match value {
            Value::Array(items) => items.get(key.as_ref().parse::<usize>().ok()?),
            _ => value.get(key.as_ref()),
        })
    }

    /// A string that is not empty.
    pub(super) fn string(&self, keys: &[&str]) -> Option<String> {
        self.get(keys)?.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// How many of the keys lead to something.
    pub(super) fn present(&self, keys: &[String]) -> usize {
        (1..=keys.len()).take_while(|&length| self.get(&keys[..length]).is_some()).count()
    }

    /// Sets a value, and returns the one that it replaced, as that was spelled.
    pub(super) fn set(
        &mut self,
        keys: &[String],
        value: &Value,
    ) -> Result<Option<String>, Failure> {
        let (syntax, present) = (self.format.syntax(), self.present(keys));
        let former = if present == keys.len() {
            Some(self.respell(keys, &syntax.spell(value))?)
        } else {
            self.edited(keys, syntax.add(self.text(), keys, present, value))?;
            None
        };
        if self.get(keys) == Some(value) { Ok(former) } else { Err(self.misshapen(keys)) }
    }

    pub(super) fn respell(&mut self, keys: &[String], spelled: &str) -> Result<String, Failure> {
        let span = self.format.syntax().span(self.text(), keys);
        let span = span.ok_or_else(|| self.misshapen(keys))?;
        let former = self.text()[span.clone()].to_owned();
        self.edited(keys, Some(spliced(self.text(), span, spelled)))?;
        Ok(former)
    }

    pub(super) fn remove(&mut self, keys: &[String]) -> Result<(), Failure> {
        self.edited(keys, self.format.syntax().remove(self.text(), keys))
    }

    pub(super) fn save(&self) -> Result<(), Failure> {
        let saved = match &self.content {
            Some(content) => self
                .path
                .parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| replace_file(&self.path, content)),
            None => fs::remove_file(&self.path),
        };
        saved.map_err(|error| Failure::io(format_args!("write {}", self.path.display()), &error))
    }

    pub(super) fn misshapen(&self, keys: &[String]) -> Failure {
        self.unfit(&format!("`{}` has no place in its layout", keys.join(".")))
    }

    fn text(&self) -> &str {
        let text = self.content().unwrap_or_default().trim_start_matches(BOM);
        let blank = self.format.syntax().blank();
        if text.trim().is_empty() && !blank.is_empty() { blank } else { text }
    }

    fn edited(&mut self, keys: &[String], text: Option<String>) -> Result<(), Failure> {
        let text = text.ok_or_else(|| self.misshapen(keys))?;
        let bom = if self.content().is_some_and(|old| old.starts_with(BOM)) { BOM } else { "" };
        self.adopt(Some([bom, &text].concat())).map_err(|_| self.misshapen(keys))
    }

    fn unfit(&self, why: &str) -> Failure {
        Failure::usage(
            format!("cannot edit {}: {why}", self.path.display()),
            "Mend the file, then try again. Nothing was changed.",
        )
    }
}

/// The whole text is the one value, and no key leads to it.
struct Whole;

impl Syntax for Whole {
    fn read(&self, text: &str) -> Result<Value, Unfit> {
        Ok(text.into())
    }

    fn span(&self, text: &str, _: &[String]) -> Option<Range<usize>> {
        Some(0..text.len())
    }

    fn spell(&self, value: &Value) -> String {
        value.as_str().unwrap_or_default().to_owned()
    }

    fn add(&self, _: &str, _: &[String], _: usize, _: &Value) -> Option<String> {
        None
    }

    fn remove(&self, _: &str, _: &[String]) -> Option<String> {
        Some(String::new())
    }
}

fn spliced(text: &str, span: Range<usize>, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Adds lines at the end. A text that lacks its last line end goes on lacking it.
fn with_lines(text: &str, lines: &[String]) -> String {
    let (end, lines) = (line_end(text), lines.join(line_end(text)));
    if text.is_empty() || text.ends_with('\n') {
        [text, &lines, end].concat()
    } else {
        [text, end, &lines].concat()
    }
}

/// Removes each line that `span` touches: the inverse of [`with_lines`].
fn without_lines(text: &str, span: Range<usize>) -> String {
    let before = &text[..line_start(text, span.start)];
    match text[span.end..].split_once('\n') {
        Some((_, after)) => [before, after].concat(),
        None => {
            let before = before.strip_suffix('\n').unwrap_or(before);
            before.strip_suffix('\r').unwrap_or(before).to_owned()
        }
    }
}
