//! The guest stores of this home, and what each feature takes from them.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_drive::{Mount, shared_title};
use tacita_store::{Fingerprint, Home, Progress, SpaceId, SpaceKind, Store};
use tacita_sync::Remote;
use tacita_vault::shared_project;

use super::ledger::{self, Accepted};
use crate::lock::locked;
use crate::protocol::{ReceivedShare, ShareKind, ShareState};
use crate::{Failure, Kind, blob_spaces};

const FOLDER: &str = "shares";

/// The shares of other owners, as of the last [`refresh`](Self::refresh).
#[derive(Default)]
pub(crate) struct Received {
    shares: Mutex<Vec<Arc<Share>>>,
    /// Held by whoever makes, syncs or removes a guest store.
    pub(super) turn: Mutex<()>,
    /// What has changed in shared projects since the owner last ran a sync.
    pub(super) news: Mutex<Vec<String>>,
}

pub(super) struct Share {
    pub(super) id: Fingerprint,
    pub(super) owner: Fingerprint,
    pub(super) accepted: Accepted,
    pub(super) contact: Contact,
    /// `None` until this device has fetched it.
    pub(super) store: Option<Arc<Store>>,
    /// Why the guest store does not open.
    damage: Option<Failure>,
    space: Option<SpaceId>,
    pub(super) is_writable: bool,
    pub(super) is_ended: bool,
}

/// This device's dealings with a share's remote: a note.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Contact {
    /// In place of the one that the share was accepted through.
    pub(super) remote: Option<Remote>,
    pub(super) last_attempt: Option<Timestamp>,
    pub(super) last_sync: Option<Timestamp>,
    pub(super) error: Option<Failure>,
    /// A server tells a revoked member so, and shows it nothing more, not even the revocation.
    pub(super) is_turned_away: bool,
}

impl Received {
    /// Opens the guest stores of new shares, and lets go of those that were given up.
    pub(crate) fn refresh(&self, own: &Store) -> Result<(), Failure> {
        let mut shares = locked(&self.shares);
        let open = |id| shares.iter().find(|it| it.id == id).and_then(|it| it.store.clone());
        let accepted = ledger::read(own)?.into_iter();
        let fresh =
            accepted.map(|(id, accepted)| Share::load(own, id, accepted, open(id)).map(Arc::new));
        *shares = fresh.collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(super) fn all(&self) -> Vec<Arc<Share>> {
        locked(&self.shares).clone()
    }

    pub(super) fn find(&self, id: &str) -> Result<Arc<Share>, Failure> {
        self.all().into_iter().find(|share| share.id.to_string() == id).ok_or_else(|| {
            Failure::usage("there is no such share", "`tacita share list` shows them.")
        })
    }

    /// Why each share that should be in step is not.
    pub(crate) fn troubles(&self) -> Vec<Failure> {
        self.all().iter().filter(|it| !it.is_ended).filter_map(|it| it.describe().error).collect()
    }

    /// Reads this device's copy of each share in full, and says which are damaged.
    pub(crate) fn check(&self, progress: &Progress) -> Result<Vec<Failure>, Failure> {
        let mut damaged = Vec::new();
        for share in self.all() {
            let Some(store) = &share.store else {
                damaged.extend(share.damage.clone());
                continue;
            };
            let read = store.verify().map_err(Failure::from).and_then(|_| {
                // A pack that never arrived is for a sync to report.
                blob_spaces::each(store, |_, blobs, roots| {
                    match blobs.check(roots, progress)?.damaged.first() {
                        Some(pack) => Err(Failure::no(format!("pack {pack} is damaged"), "")),
                        None => Ok(()),
                    }
                })
            });
            match read {
                Err(damage) if damage.kind == Kind::No => damaged.push(Failure::no(
                    format!("in this device's copy of the share {}, {damage}", share.title()),
                    format!(
                        "Run `tacita sync` and `tacita daemon stop`, and move {} away. The next sync fetches it anew.",
                        store.home().path().display()
                    ),
                )),
                read => read?,
            }
        }
        Ok(damaged)
    }

    pub(crate) fn is_empty(&self) -> bool {
        locked(&self.shares).is_empty()
    }

    /// Fails if one cannot be read, since its values could not be masked.
    pub(crate) fn projects(&self) -> Result<Vec<tacita_vault::Received>, Failure> {
        let shares = self.of_kind(ShareKind::Project);
        shares.iter().find_map(|share| share.damage.clone()).map_or(Ok(()), Err)?;
        let mut projects: Vec<tacita_vault::Received> = Vec::new();
        for share in shares {
            if let (Ok(project), Some(store), Some(space)) =
                (share.accepted.name.parse(), share.store.clone(), share.space)
            {
                // Two devices may each have given the name to a share. The second is then only masked.
                let is_ended = share.is_ended
                    || projects.iter().any(|it| !it.is_ended && it.project == project);
                let is_writable = share.is_writable;
                projects.push(tacita_vault::Received {
                    project,
                    store,
                    space,
                    is_writable,
                    is_ended,
                });
            }
        }
        Ok(projects)
    }

    /// An ended one stays, to be read: it may hold this owner's work.
    pub(crate) fn folders(&self) -> Vec<Mount> {
        let mount = |share: Arc<Share>| {
            let (at, guest) = (share.accepted.name.parse().ok()?, Some(share.store.clone()?));
            Some(Mount { at, space: share.space?, guest, is_writable: share.is_writable })
        };
        self.of_kind(ShareKind::Folder).into_iter().filter_map(mount).collect()
    }

    /// An ended one goes: its owner's corrections and erasures no longer arrive.
    pub(crate) fn memories(&self) -> Vec<tacita_memory::Received> {
        let memory = |share: Arc<Share>| {
            let store = share.store.clone().filter(|_| !share.is_ended)?;
            Some(tacita_memory::Received { name: share.accepted.name.clone(), store })
        };
        self.of_kind(ShareKind::Memory).into_iter().filter_map(memory).collect()
    }

    fn of_kind(&self, kind: ShareKind) -> Vec<Arc<Share>> {
        self.all().into_iter().filter(|share| share.accepted.kind == Some(kind)).collect()
    }
}

impl Share {
    fn load(
        own: &Store,
        id: Fingerprint,
        accepted: Accepted,
        open: Option<Arc<Store>>,
    ) -> Result<Self, Failure> {
        let (identity, home) = (accepted.identity()?, guest_home(own, id));
        let (owner, contact) = (identity.owner, Contact::load(own, id)?);
        let opened = match open {
            _ if !home.path().exists() => Ok(None),
            Some(store) => Ok(Some(store)),
            None => Store::open_guest(&home, identity).map(|store| Some(Arc::new(store))),
        };
        let damage = opened.as_ref().err().map(|error| {
            let next_step =
                format!("Move {} away, and `tacita sync` fetches it anew.", home.path().display());
            Failure::no(format!("this device's copy of a share does not open: {error}"), next_step)
        });
        let store = opened.unwrap_or_default();
        let space = store.as_deref().and_then(contents).map(|(_, space, _)| space);
        let is_ended =
            contact.is_turned_away || store.as_ref().is_some_and(|it| it.check_standing().is_err());
        let writers = store.as_ref().zip(space).map(|(store, space)| store.writers(space));
        let is_writable = !is_ended && writers.is_some_and(|writers| writers.contains(&id));
        Ok(Self { id, owner, accepted, contact, store, damage, space, is_writable, is_ended })
    }

    pub(super) fn remote(&self) -> &Remote {
        self.contact.remote.as_ref().unwrap_or(&self.accepted.remote)
    }

    /// What the commands know it by.
    pub(super) fn title(&self) -> String {
        match self.accepted.kind {
            Some(_) => self.accepted.name.clone(),
            None => format!("{:.12}", self.id),
        }
    }

    pub(super) fn holds(&self, space: SpaceId) -> bool {
        self.store.as_ref().is_some_and(|store| store.can_read(space))
    }

    pub(super) fn describe(&self) -> ReceivedShare {
        ReceivedShare {
            id: self.id.to_string(),
            owner: self.owner.to_string(),
            kind: self.accepted.kind,
            name: self.accepted.name.clone(),
            write: self.is_writable,
            state: match self.accepted.kind {
                _ if self.is_ended => ShareState::Ended,
                None => ShareState::Waiting,
                Some(_) => ShareState::Active,
            },
            confirmation: self.accepted.applicant.as_ref().and_then(|it| it.confirmation().ok()),
            url: self.remote().url(),
            last_sync: self.contact.last_sync,
            error: self.damage.clone().or_else(|| self.contact.error.clone()),
        }
    }
}

impl Contact {
    fn load(own: &Store, id: Fingerprint) -> Result<Self, Failure> {
        Ok(own.note(&note(id))?.unwrap_or_default())
    }

    pub(super) fn save(&self, own: &Store, id: Fingerprint) -> Result<(), Failure> {
        Ok(own.set_note(&note(id), self)?)
    }
}

/// What a guest store was given, and what its owner calls that.
pub(super) fn contents(guest: &Store) -> Option<(ShareKind, SpaceId, String)> {
    guest.all_spaces().into_iter().find_map(|(kind, space)| match kind {
        SpaceKind::Memory => Some((ShareKind::Memory, space.id, format!("{:.12}", guest.owner()))),
        SpaceKind::Drive => {
            Some((ShareKind::Folder, space.id, shared_title(&space.name)?.to_owned()))
        }
        SpaceKind::Secrets => {
            Some((ShareKind::Project, space.id, shared_project(&space.name)?.to_string()))
        }
        _ => None,
    })
}

pub(super) fn guest_home(own: &Store, id: Fingerprint) -> Home {
    Home::at(folder(own).join(id.to_string()))
}

/// Removes the guest stores of shares that were given up, here or on another device, and any that is half made.
pub(super) fn sweep(own: &Store, kept: &[Arc<Share>]) -> Result<(), Failure> {
    for entry in fs::read_dir(folder(own)).into_iter().flatten().flatten() {
        let id = entry.file_name().to_str().and_then(|name| name.parse::<Fingerprint>().ok());
        if kept.iter().all(|share| Some(share.id) != id) {
            let path = entry.path();
            fs::remove_dir_all(&path)
                .map_err(|error| Failure::io(format_args!("remove {}", path.display()), &error))?;
            id.map_or(Ok(()), |id| own.remove_note(&note(id)))?;
        }
    }
    Ok(())
}

fn folder(own: &Store) -> PathBuf {
    own.home().path().join(FOLDER)
}

fn note(id: Fingerprint) -> String {
    format!("share {id}")
}
