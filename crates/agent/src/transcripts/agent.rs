//! Where each agent keeps its conversations.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs, io};

use serde::{Serialize, Serializer};

use super::Unread;
use crate::hosts::Host;

/// Files that are meant to hold keys, wherever they lie.
const KEY_FILES: &[&str] = &[".env", ".env.*", "auth.json", "auth-profiles.json", "config.*"];
/// What SQLite keeps beside a database. They are read and replaced with it.
const COMPANIONS: &[&str] = &["*-wal", "*-shm", "*-journal"];

/// An agent whose transcripts Tacita knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    /// Hermes, with all its profiles.
    Hermes,
    /// One that `tacita connect` knows.
    Host(Host),
}

impl Agent {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        [Self::Hermes].into_iter().chain(Host::ALL.map(Self::Host))
    }

    /// Its transcripts, by their real paths. A folder that cannot be listed goes to `unread`.
    pub(super) fn transcripts(self, unread: &mut Vec<Unread>) -> BTreeSet<PathBuf> {
        let mut pending = Vec::new();
        for folder in self.folders() {
            for place in self.places() {
                pending.extend(expand(&folder, place, unread));
            }
        }
        let mut files = BTreeSet::new();
        while let Some(path) = pending.pop() {
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() => pending.extend(children(&path, unread)),
                Ok(found) if found.is_file() && is_transcript(&path) => drop(files.insert(path)),
                _ => {}
            }
        }
        files
    }

    /// The folders of its state that exist, by their real paths.
    pub(super) fn folders(self) -> BTreeSet<PathBuf> {
        let folders = match self {
            Self::Hermes => hermes_profiles(),
            Self::Host(host) => Vec::from_iter(host.locate().map(|site| site.folder)),
        };
        folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect()
    }

    /// Files, and folders that count with all that is in them. Each step may have one `*`.
    fn places(self) -> &'static [&'static str] {
        match self {
            Self::Hermes => &[
                "state.db*",
                "state-snapshots/*/state.db",
                "response_store.db",
                "sessions",
                "logs",
                "pastes",
                "cron/output",
                ".hermes_history",
            ],
            Self::Host(Host::ClaudeCode) => &["projects", "history.jsonl", "paste-cache", "debug"],
            Self::Host(Host::Codex) => &[
                "sessions",
                "archived_sessions",
                "history.jsonl",
                "session_index.jsonl",
                "log",
                "logs_*.sqlite",
                "state_*.sqlite",
                "thread_history_*.sqlite",
            ],
            Self::Host(Host::Gemini) => &[
                "tmp/*/chats",
                "tmp/*/logs.json",
                "tmp/*/checkpoint-*.json",
                "tmp/*/shell_history",
                "tmp/*/tool-outputs",
            ],
            Self::Host(Host::Openclaw) => {
                &["agents/*/sessions", "agents/*/agent/openclaw-agent.sqlite", "logs"]
            }
        }
    }

    /// OpenClaw keeps its keys in the database that has its conversations, and compresses those.
    pub(super) fn mixes_keys_into_its_database(self) -> bool {
        self == Self::Host(Host::Openclaw)
    }

    /// The name of its command.
    pub(super) fn program(self) -> &'static str {
        match self {
            Self::Hermes => "hermes",
            Self::Host(Host::ClaudeCode) => "claude",
            Self::Host(host) => host.name(),
        }
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hermes => f.pad("Hermes"),
            Self::Host(host) => host.fmt(f),
        }
    }
}

impl Serialize for Agent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(match self {
            Self::Hermes => "hermes",
            Self::Host(host) => host.name(),
        })
    }
}

/// `$HERMES_HOME` or `~/.hermes`, and every other profile of that installation.
fn hermes_profiles() -> Vec<PathBuf> {
    let named = env::var_os("HERMES_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let Some(home) = named.or_else(|| Some(env::home_dir()?.join(".hermes"))) else {
        return Vec::new();
    };
    let profiles = home.parent().filter(|parent| parent.ends_with("profiles"));
    let root = profiles.and_then(Path::parent).unwrap_or(&home);
    let mut folders = children(&root.join("profiles"), &mut Vec::new());
    folders.extend([root.to_owned(), home.clone()]);
    folders
}

/// A place may itself be a link, as to another disk. Links inside one are not followed.
fn expand(folder: &Path, place: &str, unread: &mut Vec<Unread>) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_owned()];
    for step in place.split('/') {
        let all = paths.iter().flat_map(|path| children(path, unread));
        paths = all.filter(|path| is_named(path, step)).collect();
    }
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

fn children(folder: &Path, unread: &mut Vec<Unread>) -> Vec<PathBuf> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let listed: io::Result<Vec<_>> =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    listed.unwrap_or_else(|error| {
        let is_known = unread.iter().any(|known| known.path == folder);
        if !is_known && !matches!(error.kind(), NotFound | NotADirectory) {
            unread.push(Unread { path: folder.to_owned(), reason: error.to_string() });
        }
        Vec::new()
    })
}

fn is_transcript(path: &Path) -> bool {
    !KEY_FILES.iter().chain(COMPANIONS).any(|pattern| is_named(path, pattern))
}

fn is_named(path: &Path, pattern: &str) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}
