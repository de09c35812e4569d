//! What the model is told.

use std::fmt;
use std::path::Path;

use tacita_scrub::Finding;

/// A call that must not run.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// For the receipt.
    pub rule: Rule,
    /// For the model: the reason, and what to do instead. It holds no secret.
    pub message: String,
}

/// The ground of a refusal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// Reading a private key, a keystore or a cloud credential file.
    KeyFile,
    /// Touching Tacita's own files.
    TacitaHome,
    /// A `tacita` command that only the owner may run.
    OwnerOnly,
    /// Sending a secret that is written out in full.
    RawSecret,
    /// Staging, committing or pushing a secret.
    GitSecret,
    /// The call is beyond the guard's limits of size or time.
    Unchecked,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::KeyFile => "key_file",
            Self::TacitaHome => "tacita_home",
            Self::OwnerOnly => "owner_only",
            Self::RawSecret => "raw_secret",
            Self::GitSecret => "git_secret",
            Self::Unchecked => "unchecked",
        })
    }
}

impl Refusal {
    pub(super) fn new(rule: Rule, reason: impl fmt::Display, instead: &str) -> Self {
        Self { rule, message: format!("{reason}. {instead}") }
    }

    pub(super) fn key_file(path: &Path) -> Self {
        Self::new(
            Rule::KeyFile,
            format_args!("{} holds private keys or credentials", path.display()),
            "Give its path to the program that needs it, as in `ssh -i PATH`. \
             `ssh-keygen -y -f PATH` prints the public half of a key.",
        )
    }

    pub(super) fn tacita_home(path: &Path) -> Self {
        Self::new(
            Rule::TacitaHome,
            format_args!("{} is part of Tacita's own storage", path.display()),
            "The tacita_secrets tool lists the secrets, and {{SECRET:NAME}} uses one in a command.",
        )
    }

    pub(super) fn owner_only(command: &str) -> Self {
        Self::new(
            Rule::OwnerOnly,
            format_args!("`tacita {command}` is for the owner alone"),
            "Write {{SECRET:NAME}} in a command to use a secret, and use Tacita's tools for files \
             and memory. Or ask the owner to run this in their own terminal.",
        )
    }

    pub(super) fn raw_secret(receiver: &str, finding: &Finding) -> Self {
        let instead = match finding.detected {
            None => format!(
                "Leave it out. If the receiver is meant to have it, write {} in a shell command.",
                finding.placeholder
            ),
            Some(_) => "Leave it out. If the receiver is meant to have it, ask the owner to store it \
                        with `tacita secret set NAME`, and write {{SECRET:NAME}} in a shell command."
                .to_owned(),
        };
        Self::new(
            Rule::RawSecret,
            format_args!("{receiver} would send out {}", describe(finding)),
            &instead,
        )
    }
}

pub(super) fn describe(finding: &Finding) -> String {
    match &finding.detected {
        Some(detected) => format!("a secret ({})", detected.kind),
        None => format!("the value of {}", finding.placeholder.label()),
    }
}
