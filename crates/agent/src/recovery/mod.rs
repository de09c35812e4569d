//! Getting everything back from a kit and a remote, proving that one could, and moving to a new kit.
//!
//! A restore and a migration make a home, as `init` does. So they run in the caller's process, with the daemon locked out.

mod contents;
mod drill;
mod migrate;
mod papers;
mod restore;

use tacita_recovery::RecoveryError;
use tacita_store::{ControlRecord, Home, NewKeystore, OwnerSeed, Progress, Store, StoreError};
use tacita_sync::{Caller, Code, Remote, Report};

pub use self::drill::drill;
pub use self::migrate::{Migrated, migrate};
pub use self::papers::rescue_kit;
pub use self::restore::{Restoration, Restored};
use crate::daemon::address::Lock;
use crate::{Failure, client};

/// The note that says that a kit exists: one was written here, or this home came from one.
const KIT_EXISTS: &str = "kit exists";

/// How a home stands to the owner's kit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cover {
    /// The key file has the only copy of the seed.
    NoKit,
    /// A kit began this home, and the restore has not ended.
    Restoring,
    Kit,
    /// It is an agent's home, and the kit is the owner's business.
    Member,
}

impl Cover {
    pub(crate) fn of(store: &Store) -> Result<Self, Failure> {
        Ok(match (store.note(KIT_EXISTS)?, store.holds_seed()) {
            (Some(true), _) => Self::Kit,
            (_, true) => Self::NoKit,
            (_, false) if !store.is_admin() => Self::Member,
            (_, false) => Self::Restoring,
        })
    }

    pub(crate) fn note_kit(store: &Store) -> Result<(), Failure> {
        Ok(store.set_note(KIT_EXISTS, &true)?)
    }
}

/// A remote that has the root of a kit's owner.
pub struct Backup<'a> {
    seed: &'a OwnerSeed,
    control: Vec<ControlRecord>,
}

impl<'a> Backup<'a> {
    /// Looks at `remote`, and writes nothing anywhere.
    pub fn at(remote: &Remote, seed: &'a OwnerSeed, progress: &Progress) -> Result<Self, Failure> {
        let control = control_records(remote, &Caller::owner(seed), progress)?;
        let owner = seed.fingerprint();
        if !control.iter().any(|record| record.claimed_owner() == Some(owner)) {
            return Err(Failure::no(
                format!("{} holds no backup of this kit's owner, {owner:.8}", remote.url()),
                "It is another owner's, or it is damaged. Try another kit or another remote.",
            ));
        }
        Ok(Self { seed, control })
    }

    /// Makes the empty `home` a new device, which does not keep the seed. After an error there is no home.
    pub fn join(
        &self,
        home: &Home,
        keystore: NewKeystore,
        device: &str,
    ) -> Result<Store, StoreError> {
        Store::join(home, keystore, device, self.seed, self.control.clone())
    }
}

fn control_records(
    remote: &Remote,
    caller: &Caller<'_>,
    progress: &Progress,
) -> Result<Vec<ControlRecord>, Failure> {
    let records = match tacita_sync::control_records(&*remote.open(caller)?, progress) {
        Err(error) if error.code() == Some(Code::NotRecognised) => {
            return Err(Failure::no(
                format!("{} holds no backup of this owner: it has no such account", remote.url()),
                "Try another kit or another address. A new owner needs `tacita login URL --invite CODE`.",
            ));
        }
        records => records?,
    };
    // `remote add` leaves the root there and nothing else, and `login` one grant more.
    if records.len() <= 1 + usize::from(remote.is_server()) {
        let next_step = "Check the address, and that its disk is mounted. A remote is empty until the first `tacita sync`.";
        return Err(Failure::no(format!("{} holds no backup", remote.url()), next_step));
    }
    Ok(records)
}

/// A sync ends with a witness. Without one, nothing says how much the remote should hold.
fn check_whole(pulled: &Report) -> Result<(), Failure> {
    pulled.verdict()?;
    pulled.newest.map(drop).ok_or_else(|| {
        Failure::no(
            format!("the remote {} shows no finished sync, so it may lack anything", pulled.remote),
            "Run `tacita sync` on a device that has the data.",
        )
    })
}

/// Ends the home's daemon. No other starts while the lock is held.
pub(crate) fn lock_out_daemon(home: &Home) -> Result<Lock, Failure> {
    // A running agent may start the next one at once.
    for _ in 0..10 {
        client::stop(home)?;
        if let Some(lock) = Lock::try_take(home)? {
            return Ok(lock);
        }
    }
    Err(Failure::denied(
        "the daemon keeps being started",
        "Stop the agents that use it, then try again.",
    ))
}

fn others_kit() -> Failure {
    Failure::no(
        "those words are of another owner than this home's",
        "`tacita status` shows the owner, and a kit's first line shows how its own begins.",
    )
}

impl From<RecoveryError> for Failure {
    fn from(error: RecoveryError) -> Self {
        Self::usage(&error, error.next_step())
    }
}
