//! Paths in a drive.

use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::error::{DriveError, Result};

/// As on common disks, so that whatever is saved can be fetched.
pub(crate) const LONGEST_NAME: usize = 255;
pub(crate) const LONGEST_PATH: usize = 1024;

/// Names joined by `/`, kept exactly as they were spelled. The default is the drive's top folder.
///
/// It cannot lead out of a folder that it is joined to, nor hide from whoever reads it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct DrivePath(String);

impl DrivePath {
    /// The text, with no slash at either end.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether this is the top folder.
    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// The last name.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// The path that `below` has from this folder.
    pub fn join(&self, below: impl AsRef<OsStr>) -> Result<Self> {
        let below = below.as_ref();
        let text = below.to_str().ok_or_else(|| bad(below, "it is not UTF-8"))?;
        if self.is_top() { text.parse() } else { format!("{}/{text}", self.0).parse() }
    }

    /// What is left without `folder`, if this lies in it.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_top() {
            return Some(&self.0);
        }
        self.0.strip_prefix(&folder.0)?.strip_prefix('/')
    }

    /// The folders above it, outermost first and without the top one.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.match_indices('/').map(|(at, _)| &self.0[..at])
    }

    /// This path if it fits, and otherwise the first with a number in its name that does.
    pub(crate) fn first_alternative(&self, fits: impl Fn(&Self) -> bool) -> Result<Self> {
        let folder = &self.0[..self.0.len() - self.name().len()];
        let mut paths = numbered(self.name()).map(|name| format!("{folder}{name}").parse());
        paths.find(|path| path.as_ref().map_or(true, &fits)).expect("the numbers do not run out")
    }

    /// For a part of a path that was checked whole.
    pub(crate) fn part(text: &str) -> Self {
        Self(text.to_owned())
    }
}

/// `a.txt`, `a (2).txt`, `a (3).txt` and so on.
pub(crate) fn numbered(name: &str) -> impl Iterator<Item = String> {
    let dot = name.rfind('.').filter(|&at| at > 0).unwrap_or(name.len());
    let (stem, extension) = name.split_at(dot);
    let others = (2_u64..).map(move |number| {
        let end = format!(" ({number}){extension}");
        let kept = stem.floor_char_boundary(LONGEST_NAME.saturating_sub(end.len()));
        format!("{}{end}", &stem[..kept])
    });
    [name.to_owned()].into_iter().chain(others)
}

/// The same for names that a disk may take for one, by case or Unicode form.
pub(crate) fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfd().collect()
}

impl FromStr for DrivePath {
    type Err = DriveError;

    fn from_str(text: &str) -> Result<Self> {
        let names = Vec::from_iter(text.split('/').filter(|name| !matches!(*name, "" | ".")));
        let hides = |c: char| {
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        };
        let path = names.join("/");
        if path.len() > LONGEST_PATH || names.iter().any(|name| name.len() > LONGEST_NAME) {
            Err(DriveError::LongPath)
        } else if names.contains(&"..") {
            Err(bad(text, "it holds `..`"))
        } else if path.contains(hides) {
            Err(bad(text, "it holds a control character"))
        } else {
            Ok(Self(path))
        }
    }
}

fn bad(text: impl AsRef<OsStr>, reason: &'static str) -> DriveError {
    DriveError::BadPath { text: text.as_ref().to_owned(), reason }
}

impl TryFrom<String> for DrivePath {
    type Error = DriveError;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl Borrow<str> for DrivePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for DrivePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_top() { "/" } else { &self.0 })
    }
}
