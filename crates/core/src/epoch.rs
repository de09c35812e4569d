//! Epochs: a space's sealing key, wrapped to everyone who may read it.

use std::collections::BTreeMap;

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{
    ControlId, Error, Fingerprint, LookupTag, PrivateKeys, PublicKeys, SpaceId, seal, wire,
};

const DESCRIPTION: &str = "space's description";
const SMALLEST_DESCRIPTION: usize = 256;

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
}

impl SpaceKind {
    const ALL: [Self; 4] = [Self::Secrets, Self::Captured, Self::Settings, Self::Audit];

    fn name(self) -> &'static str {
        match self {
            Self::Secrets => "secrets",
            Self::Captured => "captured",
            Self::Settings => "settings",
            Self::Audit => "audit",
        }
    }
}

#[derive(Encode, Decode)]
pub(crate) struct EpochBody {
    /// `None` in a first epoch, whose own id names the space.
    #[n(0)]
    space: Option<SpaceId>,
    /// The keys of the epochs that this one follows, sealed under its key.
    #[n(1)]
    parents: BTreeMap<ControlId, ByteVec>,
    /// Commits to the key, so that every reader unwraps the same one.
    #[cbor(n(2), with = "minicbor::bytes")]
    check: [u8; 32],
    #[n(3)]
    wraps: BTreeMap<Fingerprint, ByteVec>,
    /// The space's kind and name, sealed.
    #[n(4)]
    description: ByteVec,
}

impl EpochBody {
    pub(crate) fn first<'a>(
        owner: &'a PublicKeys,
        readers: impl Iterator<Item = &'a PublicKeys>,
        kind: SpaceKind,
        name: &str,
    ) -> Result<Self, Error> {
        let key = Secret::random()?;
        let check = key_check(&key);
        let mut wraps = BTreeMap::new();
        for reader in readers.chain([owner]) {
            let info = wrap_info(owner.fingerprint(), reader.fingerprint(), &check);
            wraps.insert(reader.fingerprint(), reader.wrap(&info, &key)?.into());
        }
        let description = wire::cbor(&(kind.name(), name));
        let description = seal::pad(DESCRIPTION, SMALLEST_DESCRIPTION, &[&description])?;
        let description = seal::seal(&description_key(&key), &[], &description)?.into();
        Ok(Self { space: None, parents: BTreeMap::new(), check, wraps, description })
    }
}

/// An epoch that an [`Authority`](crate::Authority) accepted.
///
/// Anyone can wrap a key to a public key, so keys are unwrapped from nothing else.
pub struct Epoch {
    id: ControlId,
    owner: Fingerprint,
    body: EpochBody,
}

impl Epoch {
    pub(crate) fn new(id: ControlId, owner: Fingerprint, payload: &[u8]) -> Result<Self, Error> {
        let body: EpochBody = wire::from_cbor("epoch", payload)?;
        if body.space.is_some() || !body.parents.is_empty() {
            return Err(Error::Unknown("an epoch that follows another".to_owned()));
        }
        Ok(Self { id, owner, body })
    }

    /// Unwraps the key for `reader`, and with it the space's kind and name.
    pub fn open(&self, reader: &PrivateKeys) -> Result<OpenSpace, Error> {
        let fingerprint = reader.public().fingerprint();
        let wrapped = self.body.wraps.get(&fingerprint).ok_or(Error::Unauthorised("reader"))?;
        let key =
            reader.unwrap_key(&wrap_info(self.owner, fingerprint, &self.body.check), wrapped)?;
        if blake3::Hash::from(key_check(&key)) != self.body.check {
            return Err(Error::Altered("epoch's key"));
        }
        let padded = seal::open(DESCRIPTION, &description_key(&key), &[], &self.body.description)?;
        let (kind, name): (&str, &str) =
            wire::from_cbor(DESCRIPTION, seal::unpad(DESCRIPTION, &padded)?)?;
        Ok(OpenSpace {
            id: SpaceId::from_bytes(*self.id.as_bytes()),
            kind: (SpaceKind::ALL.into_iter().find(|known| known.name() == kind))
                .ok_or_else(|| Error::Unknown(format!("the space kind {kind:?}")))?,
            name: name.to_owned(),
            epoch: self.id,
            record_key: key.derive("tacita v1 record key", &[]),
            lookup_key: key.derive("tacita v1 lookup key", &[]),
            lasting_key: key.derive("tacita v1 lasting key", &[]),
        })
    }
}

/// A space whose key has been unwrapped.
pub struct OpenSpace {
    id: SpaceId,
    kind: SpaceKind,
    name: String,
    pub(crate) epoch: ControlId,
    pub(crate) record_key: Secret,
    lookup_key: Secret,
    lasting_key: Secret,
}

impl OpenSpace {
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

    /// A key for `purpose`. It comes from the first epoch, and so lasts for the space's life.
    pub fn key_for(&self, purpose: &str) -> Zeroizing<[u8; 32]> {
        Zeroizing::new(
            *self.lasting_key.derive("tacita v1 purpose key", purpose.as_bytes()).expose(),
        )
    }

    /// The tag under which records with this lookup key are indexed.
    pub fn lookup_tag(&self, key: &[u8]) -> LookupTag {
        let hash = blake3::keyed_hash(self.lookup_key.expose(), key);
        LookupTag::from_bytes(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

fn key_check(key: &Secret) -> [u8; 32] {
    *key.derive("tacita v1 epoch key check", &[]).expose()
}

fn description_key(key: &Secret) -> Secret {
    key.derive("tacita v1 description key", &[])
}

/// The check stands in for the epoch's id, which cannot be known before the wraps are.
fn wrap_info(owner: Fingerprint, reader: Fingerprint, check: &[u8; 32]) -> Vec<u8> {
    [b"tacita v1 epoch wrap\0".as_slice(), owner.as_bytes(), reader.as_bytes(), check].concat()
}
