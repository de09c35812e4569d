use std::path::{Path, PathBuf};
use std::{fmt, io};

use rusqlite::{ErrorCode, ffi};
use tacita_core::{Fingerprint, LogId, SpaceId};

pub(crate) type Result<T, E = StoreError> = std::result::Result<T, E>;

/// What a caller can do about an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Stored or exported data does not verify.
    Damaged,
    /// The request or its input is wrong.
    Invalid,
    /// There is no home yet.
    NoHome,
    /// The keys cannot be unlocked, or do not allow the request.
    Locked,
    /// The machine failed the request. Nothing changed, and it may work later.
    Unavailable,
}

/// The part of a home that is damaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// The key file.
    KeyFile,
    /// The database as a whole.
    Database,
    /// A log's tip or head.
    Log(LogId),
    /// The record at this position of a log.
    Record(LogId, u64),
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::KeyFile => f.write_str("the key file"),
            Self::Database => f.write_str("the database"),
            Self::Log(log) => write!(f, "log {log}"),
            Self::Record(log, position) => write!(f, "log {log} at position {position}"),
        }
    }
}

/// Why the store did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// Neither `TACITA_HOME` nor a data folder is known.
    #[error("this user has no data folder to keep a home in")]
    NoDataFolder,
    /// `init` has not been run.
    #[error("there is no Tacita home at {}", .0.display())]
    NoHome(PathBuf),
    /// `init` has been run before.
    #[error("{} is already a Tacita home", .0.display())]
    AlreadyInitialised(PathBuf),
    /// The folder for a new home holds something else.
    #[error("{} is not an empty folder", .0.display())]
    NotEmpty(PathBuf),
    /// A device's or a space's name is unusable.
    #[error("a {what}'s name must be 1 to {limit} bytes long, without control characters")]
    BadName {
        /// What was being named.
        what: &'static str,
        /// The longest name, in bytes.
        limit: usize,
    },
    /// A new home was given an empty passphrase.
    #[error("the passphrase is empty")]
    EmptyPassphrase,
    /// The home has a passphrase, and none was given.
    #[error("the home is locked with a passphrase")]
    PassphraseNeeded,
    /// The passphrase does not open the key file.
    #[error("the passphrase is wrong")]
    WrongPassphrase,
    /// The keychain is absent, locked or slow.
    #[error("the OS keychain could not be used: {0}")]
    Keychain(String),
    /// The keychain answers, but not with this home's key.
    #[error("the OS keychain does not hold this home's key")]
    NotInKeychain,
    /// The home has a token, and no PIN was given.
    #[error("the home is locked with a token's PIN")]
    PinNeeded,
    /// The PIN is in this file's list, and so was not sent to the token.
    #[error("the PIN is wrong: the token refused it before, so it was not tried again")]
    PinRefusedBefore(PathBuf),
    /// A member that cannot grant cannot take a new ES256 key.
    #[error(
        "this member's signing key cannot leave its token, and it may not grant itself another"
    )]
    KeyStaysOnToken,
    /// A token or the Secure Enclave is absent, or refuses.
    #[cfg(not(target_family = "wasm"))]
    #[error(transparent)]
    Hardware(#[from] tacita_hardware::HardwareError),
    /// This device has no key to that space.
    #[error("this device cannot open a space {0}")]
    UnknownSpace(SpaceId),
    /// The home does not have that log.
    #[error("this home has no log {0}")]
    UnknownLog(LogId),
    /// Nobody with that fingerprint was ever granted anything.
    #[error("there is no member {0}")]
    UnknownMember(Fingerprint),
    /// Another member has shut this device out.
    #[error("this device was revoked")]
    Revoked,
    /// This device's grant does not go that far.
    #[error("this device may not {0}")]
    Forbidden(&'static str),
    /// The member's terms cannot be changed.
    #[error("that member {0}")]
    Unamendable(&'static str),
    /// A seed does not belong to the records that it was given with.
    #[error("the kit and the stored records are not the same owner's")]
    OtherOwner,
    /// The key file has no owner's seed.
    #[error("this device does not hold the owner's seed")]
    SeedErased,
    /// Two different logs were signed under one id.
    #[error("log {log} has forked: the copy holds other records than this home")]
    Forked {
        /// The log.
        log: LogId,
        /// Whether this home appends to it.
        own: bool,
    },
    /// What came from elsewhere does not verify. The home is unharmed.
    #[error("{} was refused: {cause}", log.map_or("a head".to_owned(), |log| format!("the copy of log {log}")))]
    Rejected {
        /// The log, if that much could be verified.
        log: Option<LogId>,
        /// What is wrong with it.
        cause: String,
    },
    /// Something in the home was changed or lost.
    #[error("{site} is damaged: {cause}")]
    Damaged {
        /// Where.
        site: Site,
        /// What is wrong there.
        cause: String,
    },
    /// A later release wrote to the home.
    #[error(transparent)]
    Newer(tacita_core::Error),
    /// A new object could not be sealed or signed.
    #[error(transparent)]
    Refused(#[from] tacita_core::Error),
    /// Nobody waits for the work any more.
    #[error("the work was cancelled")]
    Cancelled,
    /// The disk has no room.
    #[error("the disk is full")]
    DiskFull,
    /// The database could not be read, written, synced or locked.
    #[error("the database could not be used: {0}")]
    Database(String),
    /// A file or folder could not be used.
    #[error("could not {action} {}: {source}", path.display())]
    Io {
        /// What was tried.
        action: &'static str,
        /// On which path.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
}

impl StoreError {
    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Damaged { .. } | Self::Forked { .. } | Self::Rejected { .. } => Class::Damaged,
            Self::NoHome(_) => Class::NoHome,
            #[cfg(not(target_family = "wasm"))]
            Self::Hardware(_) => Class::Locked,
            Self::PassphraseNeeded
            | Self::PinNeeded
            | Self::PinRefusedBefore(_)
            | Self::KeyStaysOnToken
            | Self::Refused(tacita_core::Error::Unsigned(_))
            | Self::WrongPassphrase
            | Self::Keychain(_)
            | Self::NotInKeychain
            | Self::Revoked
            | Self::Forbidden(_) => Class::Locked,
            Self::Refused(tacita_core::Error::NoRandomness)
            | Self::Cancelled
            | Self::DiskFull
            | Self::Database(_)
            | Self::Io { .. } => Class::Unavailable,
            Self::NoDataFolder
            | Self::AlreadyInitialised(_)
            | Self::NotEmpty(_)
            | Self::BadName { .. }
            | Self::EmptyPassphrase
            | Self::UnknownSpace(_)
            | Self::UnknownLog(_)
            | Self::UnknownMember(_)
            | Self::Unamendable(_)
            | Self::OtherOwner
            | Self::SeedErased
            | Self::Newer(_)
            | Self::Refused(_) => Class::Invalid,
        }
    }

    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::NoDataFolder => "Set TACITA_HOME to the folder that should hold it.",
            Self::NoHome(_) => "Run `tacita init`, or set TACITA_HOME to an existing home.",
            Self::AlreadyInitialised(_) => {
                "`tacita status` describes it. For a second home, set TACITA_HOME to a new folder."
            }
            Self::NotEmpty(_) => "Set TACITA_HOME to a new or empty folder.",
            Self::BadName { .. } => "Choose another name.",
            Self::EmptyPassphrase => "Choose a passphrase of several words, or another keystore.",
            Self::PassphraseNeeded => {
                "Run `tacita daemon start` in a terminal, or name a file that holds the passphrase \
                 in TACITA_UNLOCK_FILE."
            }
            Self::WrongPassphrase => "Give the passphrase that was chosen at `tacita init`. Spaces around it count, also in a file.",
            Self::Keychain(_) => {
                "Unlock the keychain in a desktop session and try again. A new home can use \
                 `--keystore passphrase` instead."
            }
            Self::NotInKeychain => "Open the home as the user, and on the machine, that made it.",
            Self::PinNeeded => {
                "Run `tacita daemon start` in a terminal, or name a file that holds the PIN in \
                 TACITA_UNLOCK_FILE."
            }
            Self::PinRefusedBefore(list) => {
                let list = list.display();
                return format!("Give the right one. If this has become the PIN, delete {list}.");
            }
            Self::KeyStaysOnToken => {
                "Sync, then enrol this machine anew in an empty home, and revoke the old member."
            }
            #[cfg(not(target_family = "wasm"))]
            Self::Hardware(error) => error.next_step(),
            Self::Refused(tacita_core::Error::Unsigned(_)) => "Plug the token in, then try again.",
            Self::UnknownSpace(_) | Self::UnknownLog(_) => "Run `tacita sync` and try again.",
            Self::UnknownMember(_) | Self::Unamendable(_) => {
                "`tacita member list` shows the members."
            }
            Self::Revoked => {
                "To use this machine again, move the home aside and run `tacita recovery restore`, \
                 or on an agent's machine `tacita enrol`. If a stolen device revoked it, run `tacita member revoke THAT --kit FILE`."
            }
            Self::Forbidden(_) => {
                "Do it on one of the owner's devices. There, `tacita member change` gives an agent \
                 other rights."
            }
            Self::OtherOwner => "Check that the kit and the remote or home belong together.",
            Self::SeedErased => "The seed is in the recovery kit alone. Use or copy that.",
            Self::Forked { own: true, .. } => {
                "A copy of this home is in use. `tacita check --repair` keeps the records of both."
            }
            Self::Forked { own: false, .. } => {
                "Run `tacita sync` on the device that wrote it. If that device is lost, revoke it."
            }
            Self::Rejected { .. } => "Run `tacita check --repair` on a device that has a good copy.",
            Self::Damaged { site: Site::KeyFile, .. } => {
                "Put back a copy of the home's device.keys. Otherwise move the home aside, and run \
                 `tacita recovery restore --kit FILE --remote URL`."
            }
            Self::Damaged { site: Site::Database, .. } => {
                "Unless `tacita check --repair` can open and mend it, stop the daemon, move the home \
                 aside, and run `tacita recovery restore --kit FILE --remote URL`. With no kit, \
                 first run `tacita recovery kit --out FILE`, which needs only the key file."
            }
            Self::Damaged { .. } => {
                "With a remote, run `tacita check --repair`. Otherwise stop the daemon and put back \
                 a backup of the whole home, or move the home aside and run `tacita recovery \
                 restore` or `tacita init`."
            }
            Self::Newer(_) => "Install a newer Tacita.",
            Self::Refused(_) => "Nothing was stored. Remove the cause and try again.",
            Self::Cancelled => "Run the command again.",
            Self::DiskFull => "Nothing was stored. Free some space and try again.",
            Self::Database(_) => {
                "Nothing was stored. Check the disk, its free space and the home's permissions, \
                 then try again."
            }
            Self::Io { .. } => "Check the path, its permissions and the disk, then try again.",
        }
        .to_owned()
    }

    pub(crate) fn damaged(site: Site, cause: impl ToString) -> Self {
        Self::Damaged { site, cause: cause.to_string() }
    }

    pub(crate) fn rejected(log: Option<LogId>, cause: impl ToString) -> Self {
        Self::Rejected { log, cause: cause.to_string() }
    }

    /// For bytes that passed a MAC or checksum: what is unknown in them is new, not damaged.
    pub(crate) fn unreadable(site: Site, error: tacita_core::Error) -> Self {
        use tacita_core::Error::{NewerVersion, Unknown};
        match error {
            NewerVersion { .. } | Unknown(_) => Self::Newer(error),
            _ => Self::damaged(site, error),
        }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::StorageFull => Self::DiskFull,
            _ => Self::Io { action, path: path.to_owned(), source },
        }
    }

    /// Narrows damage that SQLite reported to the place that was being read.
    pub(crate) fn at(self, site: Site) -> Self {
        match self {
            Self::Damaged { site: Site::Database, cause } => Self::Damaged { site, cause },
            other => other,
        }
    }
}

/// `None` for damage, which the caller can work around. A failing machine stays an error.
pub(crate) fn unless_damaged<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(StoreError::Damaged { .. }) => Ok(None),
        other => other.map(Some),
    }
}

impl From<rusqlite::Error> for StoreError {
    /// The statements are fixed, so whatever is not the machine's fault is the file's.
    fn from(error: rusqlite::Error) -> Self {
        // Opening grows the WAL's index, and SQLite has a code of its own for failing at that.
        let index_cannot_grow = error
            .sqlite_error()
            .is_some_and(|e| e.extended_code.get() == ffi::SQLITE_IOERR_SHMSIZE);
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            Some(_) if index_cannot_grow => Self::DiskFull,
            Some(
                ErrorCode::SystemIoFailure
                | ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::ReadOnly
                | ErrorCode::DatabaseBusy
                | ErrorCode::DatabaseLocked
                | ErrorCode::FileLockingProtocolFailed
                | ErrorCode::OutOfMemory,
            ) => Self::Database(error.to_string()),
            _ => Self::damaged(Site::Database, error),
        }
    }
}
