//! Making this machine a new device, from a kit and a remote.
//!
//! The home is whole from the moment of joining, and each later step can be done twice. So a restore that was cut short is
//! simply run again.

use jiff::Timestamp;
use serde::Serialize;
use tacita_store::{Fingerprint, Home, Member, OwnerSeed, Passphrase, Progress, Role, Store};
use tacita_sync::{Caller, Remote, Remotes};

use super::{Cover, check_whole, contents, lock_out_daemon};
use crate::Failure;
use crate::daemon::address::Lock;
use crate::protocol::Holdings;
use crate::settings::Settings;

/// A restore under way. No daemon serves the home meanwhile, so no agent meets it without its secrets and limits.
pub struct Restoration<'a> {
    store: Store,
    seed: &'a OwnerSeed,
    _lock: Lock,
}

/// What came back.
#[derive(Serialize)]
pub struct Restored {
    /// The owner's fingerprint.
    pub owner: String,
    /// This device's name.
    pub device: String,
    /// When a device last wrote to the remote. Only the owner can tell whether that is as late as it should be.
    pub newest: Option<Timestamp>,
    /// How much there is.
    #[serde(flatten)]
    pub holdings: Holdings,
    /// The device whose settings now hold here too.
    pub settings_from: Option<String>,
    /// What the remote has lost or altered. All else is restored.
    pub damage: Option<Failure>,
}

impl<'a> Restoration<'a> {
    /// Goes on with a home that has just [joined](super::Backup::join).
    pub fn begin(store: Store, seed: &'a OwnerSeed) -> Result<Self, Failure> {
        Ok(Self { _lock: lock_out_daemon(store.home())?, store, seed })
    }

    /// Takes up a restore from the same kit that did not end. Any other home is refused.
    pub fn resume(
        home: &Home,
        passphrase: Option<&Passphrase>,
        seed: &'a OwnerSeed,
    ) -> Result<Self, Failure> {
        let store = Store::open(home, passphrase)?;
        if store.owner() != seed.fingerprint() || Cover::of(&store)? != Cover::Restoring {
            return Err(Failure::usage(
                format!("{} is already a home in use", home.path().display()),
                "Set TACITA_HOME to an empty folder. `tacita recovery drill` tries a kit and changes nothing.",
            ));
        }
        Self::begin(store, seed)
    }

    /// Takes all that `remote` holds, and keeps it as this home's remote.
    pub fn pull(&self, remote: Remote, progress: &Progress) -> Result<Restored, Failure> {
        let store = &self.store;
        Remotes::add(store, remote.clone())?;
        // A server learns of this device from its first sync, which an account that has ended refuses.
        let pulled = tacita_sync::pull_as(store, &remote, &Caller::owner(self.seed), progress)?;
        Ok(Restored {
            owner: store.owner().to_string(),
            device: store.device_name().to_owned(),
            newest: pulled.newest,
            holdings: contents::count(store)?,
            settings_from: self.inherit_settings()?,
            damage: check_whole(&pulled).err(),
        })
    }

    /// The members that can still read and write, this device aside.
    pub fn others(&self) -> Vec<Member> {
        let members = self.store.members().into_iter();
        members.filter(|member| !member.revoked && !member.is_this_device).collect()
    }

    /// Shuts a member out of everything new, in the owner's own name.
    pub fn revoke(&self, member: Fingerprint) -> Result<(), Failure> {
        Ok(self.store.revoke(member, Some(self.seed))?)
    }

    /// Hands the home over to its daemon.
    pub fn finish(self) -> Result<(), Failure> {
        self.store.sign_heads()?;
        Cover::note_kit(&self.store)
    }

    /// From the device that changed its own last. A revoked one's count only if there is no other.
    fn inherit_settings(&self) -> Result<Option<String>, Failure> {
        let mut candidates = Vec::new();
        // An agent's machine chooses its own settings, so those never become the owner's.
        let devices = self.store.members().into_iter().filter(|it| it.role == Role::Device);
        for member in devices.filter(|member| !member.is_this_device) {
            candidates.extend(
                Settings::of_device(&self.store, member.fingerprint)?.map(|found| (member, found)),
            );
        }
        let newest = candidates
            .into_iter()
            .max_by_key(|(member, settings)| (!member.revoked, settings.saved));
        let Some((member, former)) = newest else { return Ok(None) };
        let mut own = Settings::load(&self.store)?;
        own.inherit(former);
        own.save(&self.store)?;
        Ok(Some(member.name.unwrap_or_else(|| member.fingerprint.to_string())))
    }
}
