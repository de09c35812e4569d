//! The names of secrets and projects.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tacita_scrub::{Form, Placeholder};

use crate::VaultError;

/// The longest name, in bytes.
pub(crate) const MAX_NAME: usize = 128;

/// Stands for the secrets outside any project wherever projects are listed.
pub const GLOBAL: &str = "global";

/// The name of a secret, which is also its variable: `[A-Za-z_][A-Za-z0-9_.-]*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SecretName(String);

/// The name of a project. It is spelled like a secret's, and is never [`GLOBAL`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ProjectName(String);

/// What a placeholder calls a secret: `NAME` or `project/NAME`. Global ones sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Label {
    /// `None` for a global secret.
    pub project: Option<ProjectName>,
    /// The name within the project.
    pub name: SecretName,
}

impl Label {
    /// The text that stands for this secret's value.
    pub fn placeholder(&self) -> Placeholder {
        Placeholder::new(&self.to_string(), Form::Plain)
    }
}

impl SecretName {
    /// Whether shells, loaders or runtimes obey this variable, so that setting it amounts to running code.
    pub fn steers_programs(&self) -> bool {
        const PREFIXES: &[&str] =
            &["LD_", "DYLD_", "BASH_", "GIT_CONFIG", "GIT_SSH", "PYTHON", "TACITA_"];
        const NAMES: &str = "ALL_PROXY CURL_CA_BUNDLE ENV HOME HTTPS_PROXY HTTP_PROXY IFS JAVA_TOOL_OPTIONS \
            NODE_EXTRA_CA_CERTS NODE_OPTIONS NODE_PATH PATH PERL5LIB PERL5OPT PS4 REQUESTS_CA_BUNDLE RUBYLIB \
            RUBYOPT SHELL SHELLOPTS SSL_CERT_DIR SSL_CERT_FILE";
        let name = self.0.to_ascii_uppercase();
        PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || NAMES.split(' ').any(|known| known == name)
    }
}

fn is_name(text: &str) -> bool {
    text.len() <= MAX_NAME
        && text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

impl FromStr for SecretName {
    type Err = VaultError;

    fn from_str(text: &str) -> Result<Self, VaultError> {
        if is_name(text) { Ok(Self(text.to_owned())) } else { Err(VaultError::BadName) }
    }
}

impl FromStr for ProjectName {
    type Err = VaultError;

    fn from_str(text: &str) -> Result<Self, VaultError> {
        if is_name(text) && text != GLOBAL {
            Ok(Self(text.to_owned()))
        } else {
            Err(VaultError::BadProject)
        }
    }
}

impl FromStr for Label {
    type Err = VaultError;

    fn from_str(text: &str) -> Result<Self, VaultError> {
        match text.split_once('/') {
            Some((project, name)) => {
                Ok(Self { project: Some(project.parse()?), name: name.parse()? })
            }
            None => Ok(Self { project: None, name: text.parse()? }),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.project {
            Some(project) => write!(f, "{project}/{}", self.name),
            None => self.name.fmt(f),
        }
    }
}

impl From<Label> for String {
    fn from(label: Label) -> Self {
        label.to_string()
    }
}

impl TryFrom<String> for Label {
    type Error = VaultError;

    fn try_from(text: String) -> Result<Self, VaultError> {
        text.parse()
    }
}

/// Gives a checked string its conversions.
macro_rules! checked_text {
    ($($name:ident),*) => {$(
        impl $name {
            /// The text itself.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        impl TryFrom<String> for $name {
            type Error = VaultError;

            fn try_from(text: String) -> Result<Self, VaultError> {
                text.parse()
            }
        }
    )*};
}
pub(crate) use checked_text;

checked_text!(SecretName, ProjectName);
