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
    DisabledTools,
    OuterProxy,
    DetectGeneric,
    DetectRules,
    DetectAllow,
}

impl Key {
    /// Every setting, in the order in which they are listed.
    pub const ALL: [Self; 9] = [
        Self::Projects,
        Self::UnattendedPrograms,
        Self::PlaceholderTools,
        Self::SecretSenders,
        Self::DisabledTools,
        Self::OuterProxy,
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
            Self::DisabledTools => {
                ("disabled_tools", "Agent tools, or groups of them, to turn off")
            }
            Self::OuterProxy => (
                "outer_proxy",
                "The broker's way out: a proxy's URL and then hosts to reach directly, or `off`",
            ),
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
        !matches!(self, Self::DetectGeneric | Self::DetectRules | Self::DetectAllow)
    }

    pub(crate) fn check(self, words: &[String]) -> Result<(), Failure> {
        if self == Self::Projects {
            for word in words.iter().filter(|word| *word != GLOBAL) {
                word.parse::<ProjectName>()?;
            }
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
