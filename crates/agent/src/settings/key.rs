//! The table of settings.

use serde::{Deserialize, Serialize};
use tacita_scrub::{CustomRule, DetectorConfig};
use tacita_vault::{GLOBAL, ProjectName};

use crate::Failure;

/// A setting. Each holds a list of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "`about` describes each")]
pub enum Key {
    Projects,
    UnattendedPrograms,
    PlaceholderTools,
    SecretSenders,
    OwnerSenders,
    RecallTokens,
    DisabledTools,
    OuterProxy,
    SaveRoot,
    FetchRoot,
    FilesFolder,
    MemoryFolder,
    RootName,
    SettleMinutes,
    KeepDays,
    Prune,
    Copies,
    SyncMinutes,
    HeartbeatUrl,
    DetectGeneric,
    DetectRules,
    DetectAllow,
}

impl Key {
    /// Every setting, in the order in which they are listed.
    pub const ALL: [Self; 22] = [
        Self::Projects,
        Self::UnattendedPrograms,
        Self::PlaceholderTools,
        Self::SecretSenders,
        Self::OwnerSenders,
        Self::RecallTokens,
        Self::DisabledTools,
        Self::OuterProxy,
        Self::SaveRoot,
        Self::FetchRoot,
        Self::FilesFolder,
        Self::MemoryFolder,
        Self::RootName,
        Self::SettleMinutes,
        Self::KeepDays,
        Self::Prune,
        Self::Copies,
        Self::SyncMinutes,
        Self::HeartbeatUrl,
        Self::DetectGeneric,
        Self::DetectRules,
        Self::DetectAllow,
    ];

    /// How the owner spells it.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// What it does.
    pub fn about(self) -> &'static str {
        self.row().1
    }

    fn row(self) -> (&'static str, &'static str) {
        match self {
            Self::Projects => (
                "projects",
                "The only projects whose secrets an agent may use; `global` names the rest",
            ),
            Self::UnattendedPrograms => {
                ("unattended_programs", "Programs that get secrets without approval")
            }
            Self::PlaceholderTools => {
                ("placeholder_tools", "Further tools in whose arguments placeholders resolve")
            }
            Self::SecretSenders => {
                ("secret_senders", "The only chat senders who may set and remove secrets")
            }
            Self::OwnerSenders => {
                ("owner_senders", "The chat senders who are you, and so share their private cards")
            }
            Self::RecallTokens => (
                "recall_tokens",
                "How many tokens of cards Hermes gets with a message; 1000 by default",
            ),
            Self::DisabledTools => {
                ("disabled_tools", "Agent tools, or groups of them, to turn off")
            }
            Self::OuterProxy => (
                "outer_proxy",
                "The broker's way out: a proxy's URL and then hosts to reach directly, or `off`",
            ),
            Self::SaveRoot => ("save_root", "The only folder from which `tacita_save` reads"),
            Self::FetchRoot => ("fetch_root", "The only folder into which `tacita_fetch` writes"),
            Self::FilesFolder => (
                "files_folder",
                "The drive's folder for what `tacita_save` keeps; `Files` by default",
            ),
            Self::MemoryFolder => (
                "memory_folder",
                "Where an agent's MEMORY.md and USER.md are, if not in Hermes's home",
            ),
            Self::RootName => {
                ("root_name", "The drive's folder for restore points; `Memory Mirror` by default")
            }
            Self::SettleMinutes => (
                "settle_minutes",
                "How long changed memory rests before it is mirrored; 30 by default",
            ),
            Self::KeepDays => {
                ("keep_days", "How long restore points of memory are kept; 9 by default")
            }
            Self::Prune => {
                ("prune", "Whether old restore points of memory are erased: `on` or `off`")
            }
            Self::Copies => {
                ("copies", "How many remotes should be in step, from 1 to 100; 1 by default")
            }
            Self::SyncMinutes => (
                "sync_minutes",
                "How many minutes lie between the daemon's syncs, or `off`; 5 by default",
            ),
            Self::HeartbeatUrl => {
                ("heartbeat_url", "A monitor's URL, called after each verified sync")
            }
            Self::DetectGeneric => {
                ("detect_generic", "The threshold for secrets known only by name, or `off`")
            }
            Self::DetectRules => ("detect_rules", "Further things to detect, each as KIND=REGEX"),
            Self::DetectAllow => {
                ("detect_allow", "Regular expressions for values that are never detected")
            }
        }
    }

    /// Whether agents can differ in it. Detection is the same for the whole home.
    pub(crate) fn is_per_agent(self) -> bool {
        !matches!(
            self,
            Self::HeartbeatUrl
                | Self::Copies
                | Self::SyncMinutes
                | Self::DetectGeneric
                | Self::DetectRules
                | Self::DetectAllow
        )
    }

    pub(crate) fn check(self, words: &[String]) -> Result<(), Failure> {
        if self == Self::Projects {
            for word in words.iter().filter(|word| *word != GLOBAL) {
                word.parse::<ProjectName>()?;
            }
        }
        if self == Self::RecallTokens {
            crate::memory::recall_tokens(Some(words))?;
        }
        crate::sync::Policy::check(self, words)?;
        if self == Self::HeartbeatUrl {
            crate::standing::heartbeat::check(words)?;
        }
        if self == Self::OuterProxy {
            crate::broker::outer_proxy::check(words)?;
        }
        self.configure(words, &mut DetectorConfig::default())
    }

    /// Applies a detection setting; the others change nothing.
    pub(crate) fn configure(
        self,
        words: &[String],
        config: &mut DetectorConfig,
    ) -> Result<(), Failure> {
        let malformed = || {
            Failure::usage(
                format!("that is no value for {}", self.name()),
                format!("{}.", self.about()),
            )
        };
        match (self, words) {
            (Self::DetectGeneric, [word]) if word.eq_ignore_ascii_case("off") => {
                config.generic = None
            }
            (Self::DetectGeneric, [word]) => {
                config.generic = Some(word.parse().map_err(|_| malformed())?)
            }
            (Self::DetectGeneric, _) => return Err(malformed()),
            (Self::DetectRules, _) => {
                for word in words {
                    let (kind, pattern) = word.split_once('=').ok_or_else(malformed)?;
                    config
                        .rules
                        .push(CustomRule { kind: kind.to_owned(), pattern: pattern.to_owned() });
                }
            }
            (Self::DetectAllow, _) => config.allow.extend_from_slice(words),
            _ => {}
        }
        Ok(())
    }
}
