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
        const PREFIXES: &str = "AWS_ENDPOINT_URL BASH_ CARGO_BUILD_ CARGO_TARGET_ CORECLR_ DYLD_ GIT_CONFIG GIT_SSH \
            GIT_SSL_ LD_ LUA_ NPM_CONFIG_ OPENSSL_ PIP_ PYTHON TACITA_ XDG_";
        const NAMES: &str = "_JAVA_OPTIONS ALL_PROXY AWS_CA_BUNDLE AWS_CONFIG_FILE BROWSER BUN_OPTIONS CARGO_HOME CC \
            CDPATH CLASSPATH CURL_CA_BUNDLE CURL_HOME CXX DOCKER_CONFIG DOCKER_HOST DOTNET_STARTUP_HOOKS EDITOR ENV \
            GCONV_PATH GEM_HOME GEM_PATH GIT_ASKPASS GIT_DIR GIT_EDITOR GIT_EXEC_PATH GIT_EXTERNAL_DIFF GIT_PAGER \
            GIT_PROXY_COMMAND GIT_SEQUENCE_EDITOR GIT_TEMPLATE_DIR GLIBC_TUNABLES GOFLAGS GOPROXY HOME HOSTALIASES \
            HTTPS_PROXY HTTP_PROXY IFS JAVA_HOME JAVA_OPTS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS KUBECONFIG LESSCLOSE \
            LESSOPEN LOCPATH MAKEFILES MAKEFLAGS MANPAGER NODE_EXTRA_CA_CERTS NODE_OPTIONS NODE_PATH \
            NODE_TLS_REJECT_UNAUTHORIZED NO_PROXY PAGER PATH PERL5DB PERL5LIB PERL5OPT PERLLIB PHPRC PHP_INI_SCAN_DIR \
            PROMPT_COMMAND PS0 PS1 PS4 REQUESTS_CA_BUNDLE RUBYLIB RUBYOPT RUSTC RUSTC_WRAPPER RUSTFLAGS SHELL \
            SHELLOPTS SSH_ASKPASS SSLKEYLOGFILE SSL_CERT_DIR SSL_CERT_FILE SUDO_ASKPASS TAR_OPTIONS TMPDIR VISUAL \
            WGETRC ZDOTDIR";
        let name = self.0.to_ascii_uppercase();
        PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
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
