//! Why a chain could not be read or written.

use tacita_store::{Class, FormatError, StoreError};

use crate::{Address, MAX_PAYLOAD, Word};

pub(crate) type Result<T, E = ChainError> = std::result::Result<T, E>;

/// No variant holds an endpoint's URL, which may contain an API key.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum ChainError {
    #[error("that is no address")]
    BadAddress,
    #[error("the capitals in that address do not match its checksum")]
    BadChecksum,
    #[error("that is no transaction hash")]
    BadHash,
    #[error("that is no RPC address")]
    BadUrl,
    #[error("no {0} is set for the chain")]
    Unset(&'static str),
    #[error("cannot reach {0}")]
    Unreachable(String),
    #[error("{host} refused {method}: {cause}")]
    Refused { host: String, method: &'static str, code: i64, cause: String },
    #[error("{host} answered {method} with something that makes no sense")]
    Garbled { host: String, method: &'static str },
    #[error("the {party} is on the chain with id {found}, and the configured chain id is {wanted}")]
    WrongChain { party: &'static str, found: u64, wanted: u64 },
    #[error("the code at {0} is not Tacita's contract")]
    WrongCode(Address),
    #[error("the node withholds entry {0} of the wallet's list")]
    Withheld(u64),
    #[error("the entries that the node gave were altered: they do not lead to the contract's link")]
    Altered,
    #[error("the wallet's list is over the limit of 512 MiB")]
    TooLong,
    #[error("a revoked device has minted more cards than one transaction can withdraw")]
    Flooded,
    #[error("that is over the limit of {} kB for one transaction", MAX_PAYLOAD / 1000)]
    TooLarge,
    #[error("the wallet has too few funds: it holds {holds}, and needs {needs}")]
    TooFewFunds { holds: String, needs: String },
    #[error("the approval was rejected in the wallet")]
    Rejected,
    #[error("the transaction {0} was dropped: the node does not know it")]
    Dropped(Word),
    #[error("the transaction {0} is still pending")]
    Pending(Word),
    #[error("the transaction {0} failed on the chain")]
    Failed(Word),
    #[error(
        "another transaction of this wallet reached the contract first, so this one minted nothing"
    )]
    Overtaken,
    #[error("the wallet has minted nothing for this owner")]
    NothingMinted,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ChainError {
    /// Decides the exit status.
    pub fn class(&self) -> Class {
        match self {
            Self::Store(error) => error.class(),
            Self::BadAddress
            | Self::BadChecksum
            | Self::BadHash
            | Self::BadUrl
            | Self::Unset(_)
            | Self::WrongChain { .. }
            | Self::WrongCode(_)
            | Self::TooLong
            | Self::Flooded
            | Self::TooLarge
            | Self::NothingMinted => Class::Invalid,
            Self::Withheld(_) | Self::Altered | Self::Failed(_) | Self::Overtaken => Class::Damaged,
            _ => Class::Unavailable,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        let step = match self {
            Self::Store(error) => return error.next_step(),
            Self::Unset("contract") => {
                "Run `tacita chain deploy`, or `tacita chain set --contract ADDRESS`."
            }
            Self::Unset("signer") => {
                "Run `tacita chain set --signer URL`, or mint on the Memory page of `tacita ui`."
            }
            Self::Unset(_) => "Run `tacita chain set --wallet ADDRESS`.",
            Self::BadAddress | Self::BadChecksum => "Copy it again: 0x and 40 hex digits.",
            Self::BadHash => "Copy it again: 0x and 64 hex digits.",
            Self::BadUrl => "Give an http:// or https:// URL.",
            Self::WrongChain { .. } => {
                "Switch it to the right network, or run `tacita chain set --chain-id ID`."
            }
            Self::WrongCode(_) => {
                "Check the address and the chain. `tacita chain deploy` makes a new contract."
            }
            Self::Unreachable(_) | Self::Refused { .. } | Self::Garbled { .. } => {
                "Try again. `tacita chain set` changes the node and the signer."
            }
            Self::Withheld(_) | Self::Altered => {
                "Nothing was taken from it. Try again, or use another node: `tacita chain set --rpc URL`."
            }
            Self::TooLong => "Use another wallet.",
            Self::Flooded => "Use another wallet, or keep them: `tacita chain sync --adopt`.",
            Self::TooLarge => "Split it.",
            Self::TooFewFunds { .. } => "Fund the wallet, or mint fewer cards. Nothing was sent.",
            Self::Rejected => "Nothing was sent. Run it again when you are ready.",
            Self::Pending(_) => {
                "Wait, or speed it up in the wallet. `tacita chain sync` then marks its cards."
            }
            Self::Dropped(_) | Self::Failed(_) | Self::Overtaken => {
                "The cards are safe in this home. Try again: none can be minted twice."
            }
            Self::NothingMinted => "Check the wallet, the contract and the kit.",
        };
        step.to_owned()
    }
}

impl From<FormatError> for ChainError {
    fn from(error: FormatError) -> Self {
        Self::Store(error.into())
    }
}
