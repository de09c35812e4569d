//! Claude Code, Codex, Gemini CLI and OpenClaw: connecting them, and answering their hooks.
//!
//! A [`plan`] says what a host's settings should hold. [`connection`] writes that in a way that it can take back.
//! The host then calls [`hook`], which speaks its dialect and lets the daemon decide.

mod connection;
pub mod hook;
mod journal;
mod plan;
mod settings;

use std::path::{self, Path, PathBuf};
use std::str::FromStr;
use std::{env, fmt};

use serde::{Deserialize, Serialize};

pub use self::connection::{Connected, Program, connect, disconnect};
pub(crate) use self::connection::{Standing, inspect};
use crate::{AgentName, Failure};

/// An agent that `tacita connect` knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    /// Anthropic's Claude Code.
    ClaudeCode,
    /// OpenAI's Codex CLI.
    Codex,
    /// Google's Gemini CLI.
    Gemini,
    /// OpenClaw.
    Openclaw,
}

impl Host {
    /// Every host.
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Gemini, Self::Openclaw];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Openclaw => "openclaw",
        }
    }

    /// The agent that its receipts, routes and captured values belong to.
    pub fn agent(self) -> AgentName {
        self.name().parse().expect("each host's name is a valid agent name")
    }

    /// Its settings, where it would look for them if it were started here.
    pub fn locate(self) -> Result<Site, Failure> {
        let user = env::home_dir()
            .ok_or_else(|| Failure::usage("cannot find your user folder", "Set HOME."))?;
        let under = |name: &str| variable(name).map_or_else(|| user.clone(), PathBuf::from);
        let or_default =
            |name: &str, default: PathBuf| variable(name).map_or(default, PathBuf::from);
        let folder = match self {
            Self::ClaudeCode => or_default("CLAUDE_CONFIG_DIR", user.join(".claude")),
            Self::Codex => or_default("CODEX_HOME", user.join(".codex")),
            Self::Gemini => under("GEMINI_CLI_HOME").join(".gemini"),
            Self::Openclaw => {
                or_default("OPENCLAW_STATE_DIR", under("OPENCLAW_HOME").join(".openclaw"))
            }
        };
        let folder = path::absolute(folder)
            .map_err(|error| Failure::io(format_args!("find {self}'s settings"), &error))?;
        Ok(Site { host: self, folder })
    }
}

impl FromStr for Host {
    type Err = Failure;

    fn from_str(name: &str) -> Result<Self, Failure> {
        Self::ALL.into_iter().find(|host| host.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Failure::usage("that is not a known host", format!("Name one of: {names}."))
        })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Openclaw => "OpenClaw",
        })
    }
}

/// One installation of a host.
#[derive(Clone)]
pub struct Site {
    /// Which host.
    pub host: Host,
    /// The folder of the user's settings for it.
    pub folder: PathBuf,
}

impl Site {
    /// What `connect` noted in order to undo itself. It exists while the host is connected.
    pub(crate) fn journal(&self) -> PathBuf {
        self.folder.join(connection::JOURNAL)
    }

    /// The existing files that lead the host to its hooks and to the proxy.
    pub(crate) fn settings_files(&self) -> Vec<PathBuf> {
        plan::settings_files(self).into_iter().filter(|path| path.is_file()).collect()
    }
}

/// An environment variable that is set and not empty.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Settings are text, so a path in them must be.
fn as_text(path: &Path) -> Result<&str, Failure> {
    path.to_str().ok_or_else(|| {
        Failure::usage(format!("{} is not UTF-8", path.display()), "Move it to a path that is.")
    })
}
