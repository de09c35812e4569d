use std::path::PathBuf;

/// Why a token or the Secure Enclave did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HardwareError {
    /// The library does not load, or does not start.
    #[error("cannot use the PKCS#11 module {}: {cause}", module.display())]
    Module {
        /// Its path.
        module: PathBuf,
        /// What the loader or the module said.
        cause: String,
    },
    /// No reader has the token.
    #[error("the token {label:?} is not there; the module shows {}", listed(others))]
    Absent {
        /// The one that was looked for.
        label: String,
        /// The labels of those that are.
        others: Vec<String>,
    },
    /// A token has the label, and another serial number.
    #[error("the token {0:?} is not the one that has this home's keys")]
    OtherToken(String),
    /// The label does not say which token is meant.
    #[error("several tokens are labelled {0:?}")]
    Ambiguous(String),
    /// The token was there at the login.
    #[error("the token {0:?} was removed or logged out")]
    Gone(String),
    /// The token refused the PIN, and has counted the attempt.
    #[error("the PIN is wrong")]
    WrongPin,
    /// One more wrong PIN would lock the token, so none was tried.
    #[error("the token {0:?} has one attempt at its PIN left, which Tacita never uses")]
    LastAttempt(String),
    /// The token takes no PIN any more.
    #[error("the PIN of the token {0:?} is locked")]
    PinLocked(String),
    /// The token has no such key.
    #[error("the token has no {0}")]
    NoKey(String),
    /// A key that was made elsewhere will not do.
    #[error("the {0} {1}")]
    Unfit(String, &'static str),
    /// The token makes no keys for a user, as a YubiKey does not.
    #[error("the token did not make a key: {0}")]
    NotGenerated(String),
    /// Any other refusal of the token's.
    #[error("the token failed: {0}")]
    Token(String),
    /// Any refusal of the Secure Enclave's.
    #[error("the Secure Enclave could not be used: {0}")]
    Enclave(String),
}

impl HardwareError {
    /// The line printed under the message.
    pub fn next_step(&self) -> &'static str {
        match self {
            Self::Module { .. } => {
                "Check that the module is installed there, and that any variable it needs, such as \
                 SOFTHSM2_CONF or TPM2_PKCS11_STORE, is set."
            }
            Self::Absent { .. } | Self::OtherToken(_) | Self::Gone(_) | Self::NoKey(_) => {
                "Plug in the right token, and check the module's settings. If a home's token is \
                 lost, move the home aside and run `tacita recovery restore`."
            }
            Self::Ambiguous(_) => "Unplug the others, or give this one a label of its own.",
            Self::WrongPin => {
                "It was tried once. Give the token's user PIN: a few wrong ones lock it."
            }
            Self::LastAttempt(_) => {
                "Log in once with the token's own tool, or `pkcs11-tool --module PATH --login \
                 --list-objects`. That resets its counter."
            }
            Self::PinLocked(_) => {
                "Unblock it with the token's own tool and its PUK or SO PIN. A TPM also does so by \
                 itself after a while."
            }
            Self::Unfit(..) | Self::NotGenerated(_) => {
                "Make a P-256 key and an RSA key on the token with its own tool, and name them with \
                 `--signing-key ID --wrapping-key ID`."
            }
            Self::Token(_) => "Plug the token in again, then try again.",
            Self::Enclave(_) => {
                "It takes a Mac that was unlocked since it started, and a binary signed with a \
                 keychain entitlement. A new home can use `--keystore keychain` instead."
            }
        }
    }
}

impl From<cryptoki::error::Error> for HardwareError {
    fn from(error: cryptoki::error::Error) -> Self {
        Self::Token(brief(&error))
    }
}

/// The crate's own message is a paragraph of the specification.
pub(crate) fn brief(error: &cryptoki::error::Error) -> String {
    match error {
        cryptoki::error::Error::Pkcs11(answer, call) => format!("C_{call:?} answered {answer:?}"),
        cryptoki::error::Error::LibraryLoading(cause) => cause.to_string(),
        other => other.to_string(),
    }
}

fn listed(labels: &[String]) -> String {
    let quoted: Vec<_> = labels.iter().map(|label| format!("{label:?}")).collect();
    if quoted.is_empty() { "none".to_owned() } else { quoted.join(", ") }
}
