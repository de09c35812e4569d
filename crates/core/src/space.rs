//! Spaces: what is shared as a unit, and the keys that follow from its epochs.

use std::collections::BTreeMap;
use std::sync::Arc;

use zeroize::Zeroizing;

use crate::epoch::{Epoch, EpochKey};
use crate::secret::Secret;
use crate::{ControlId, Error, LookupTag, SealKey, SpaceId};

/// Which feature a space's records belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SpaceKind {
    /// A project's secrets.
    Secrets,
    /// The values detected on one agent's path.
    Captured,
    /// The owner's settings.
    Settings,
    /// Receipts.
    Audit,
    /// Snapshots of file trees.
    Snapshots,
    /// A drive's folders and files.
    Drive,
    /// Memory cards.
    Memory,
    /// What members are called.
    Members,
}

impl SpaceKind {
    const ALL: [Self; 8] = [
        Self::Secrets,
        Self::Captured,
        Self::Settings,
        Self::Audit,
        Self::Snapshots,
        Self::Drive,
        Self::Memory,
        Self::Members,
    ];

    /// The kind as it is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Secrets => "secrets",
            Self::Captured => "captured",
            Self::Settings => "settings",
            Self::Audit => "audit",
            Self::Snapshots => "snapshots",
            Self::Drive => "drive",
            Self::Memory => "memory",
            Self::Members => "members",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self, Error> {
        (Self::ALL.into_iter().find(|kind| kind.name() == name))
            .ok_or_else(|| Error::Unknown(format!("the space kind {name:?}")))
    }
}

/// A space whose first epoch, at least, has been unwrapped.
pub struct OpenSpace {
    id: SpaceId,
    kind: SpaceKind,
    name: String,
    epochs: BTreeMap<ControlId, Arc<EpochKey>>,
    sealing: Option<ControlId>,
    lookup_key: Secret,
    lasting_key: Secret,
}

impl OpenSpace {
    pub(crate) fn new(
        first: &Epoch,
        epochs: BTreeMap<ControlId, Arc<EpochKey>>,
        sealing: Option<ControlId>,
    ) -> Option<Self> {
        let key = epochs.get(&first.id)?;
        let (kind, name) = first.describe(key).ok()?;
        let lookup_key = key.key.derive("tacita v1 lookup key", &[]);
        let lasting_key = key.key.derive("tacita v1 lasting key", &[]);
        Some(Self { id: first.space, kind, name, epochs, sealing, lookup_key, lasting_key })
    }

    /// The space's id.
    pub fn id(&self) -> SpaceId {
        self.id
    }

    /// What the space holds.
    pub fn kind(&self) -> SpaceKind {
        self.kind
    }

    /// The name that its maker gave it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The epoch to seal under. There is none while each is open to a revoked member.
    pub fn sealing_epoch(&self) -> Result<ControlId, Error> {
        self.sealing.ok_or(Error::Unauthorised("epoch"))
    }

    /// A key for `purpose`. It comes from the first epoch, and so lasts for the space's life.
    pub fn key_for(&self, purpose: &str) -> Zeroizing<[u8; 32]> {
        Zeroizing::new(
            *self.lasting_key.derive("tacita v1 purpose key", purpose.as_bytes()).expose(),
        )
    }

    /// A key for `purpose` that only the readers of `epoch` have.
    pub fn seal_key(&self, epoch: ControlId, purpose: &str) -> Result<SealKey, Error> {
        Ok(SealKey(self.key(epoch)?.key.derive("tacita v1 epoch purpose key", purpose.as_bytes())))
    }

    /// The tag under which records with this lookup key are indexed.
    pub fn lookup_tag(&self, key: &[u8]) -> LookupTag {
        let hash = blake3::keyed_hash(self.lookup_key.expose(), key);
        LookupTag::from_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
    }

    pub(crate) fn key(&self, epoch: ControlId) -> Result<&EpochKey, Error> {
        self.epochs.get(&epoch).map(Arc::as_ref).ok_or(Error::NoKey)
    }
}
