use tacita_api::join::CodeError;
use tacita_store::Class;

/// Why an invitation was not made, used or approved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum JoinError {
    #[error(transparent)]
    Code(#[from] CodeError),
    #[error("the code has expired")]
    Expired,
    #[error("the code has been used by another machine")]
    Used,
    #[error("the code has no typo, but the remote has no such invitation")]
    Unknown,
    #[error("the owner has revoked these keys")]
    Revoked,
    #[error("a name has 1 to {0} letters, digits, dots, dashes or underscores")]
    BadName(usize),
    #[error("there is already a member named {0}")]
    NameTaken(String),
    #[error("there is no project {0}")]
    NoProject(String),
    #[error("this device has no open invitation for {0}")]
    NoInvitation(String),
    #[error("nobody has used the code for {0} yet")]
    NoRequest(String),
    #[error("the code for {0} was used, but no sound request came of it")]
    Spoilt(String),
    #[error("the number is not that of the machine which used the code for {0}")]
    OtherNumber(String),
    #[error("only an agent has rights to change")]
    NoAgent,
}

impl JoinError {
    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Expired | Self::Used | Self::Unknown | Self::Revoked => Class::Locked,
            Self::NoRequest(_) | Self::Code(CodeError::NoRandomness) => Class::Unavailable,
            Self::Spoilt(_) | Self::OtherNumber(_) => Class::Damaged,
            _ => Class::Invalid,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::Code(CodeError::Absent) => {
                "The owner gets one from `tacita member add NAME`.".into()
            }
            Self::Code(CodeError::LongAddress) => "Use a remote with a shorter address.".into(),
            Self::Code(CodeError::NoRandomness) => "Try again.".into(),
            Self::Code(_) => "Copy all of it again. Case and line breaks do not matter.".into(),
            Self::Expired | Self::Revoked => "Ask the owner for a new code.".into(),
            Self::Used => "A code works once. If that machine is not yours, tell the owner not to \
                approve it. Ask for a new code."
                .into(),
            Self::Unknown => "It was withdrawn or replaced, or this is another remote than the \
                owner's. Ask for a new code."
                .into(),
            Self::BadName(_) => "Choose a name such as `hermes-work`.".into(),
            Self::NameTaken(name) => format!(
                "Choose another name. To move it to a new machine, first run \
                 `tacita member revoke {name}`."
            ),
            Self::NoProject(_) => "`tacita project list` shows them.".into(),
            Self::NoInvitation(name) => format!(
                "It has expired, or another device made it. `tacita member add {name}` makes a \
                 new one."
            ),
            Self::NoRequest(_) => "Give the code to the other machine, then try again.".into(),
            Self::Spoilt(name) | Self::OtherNumber(name) => format!(
                "Someone else may have seen the code. `tacita member add {name}` replaces it \
                 with a new one."
            ),
            Self::NoAgent => "`tacita member list` shows each member's role.".into(),
        }
    }
}
