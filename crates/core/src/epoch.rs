//! Epochs: a space's sealing key, wrapped to everyone who may read it.

use std::collections::BTreeMap;

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use crate::secret::Secret;
use crate::{
    ControlId, Error, Fingerprint, PrivateKeys, PublicKeys, SpaceId, SpaceKind, seal, wire,
};

const DESCRIPTION: &str = "space's description";
const PARENT: &str = "parent epoch's key";
const SMALLEST_DESCRIPTION: usize = 256;

/// An epoch that an [`Authority`](crate::Authority) accepted.
///
/// Anyone can wrap a key to a public key, so a key is believed only if it fits one of these.
pub(crate) struct Epoch {
    pub(crate) id: ControlId,
    pub(crate) space: SpaceId,
    body: EpochBody,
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
    /// The space's kind and name, sealed. Empty in a later epoch.
    #[n(4)]
    description: ByteVec,
}

/// The keys of existing epochs, for a reader who joined later.
#[derive(Encode, Decode)]
pub(crate) struct Handover {
    #[n(0)]
    pub(crate) reader: Fingerprint,
    #[n(1)]
    pub(crate) wraps: BTreeMap<ControlId, ByteVec>,
}

pub(crate) struct EpochKey {
    pub(crate) key: Secret,
    pub(crate) record_key: Secret,
}

impl Epoch {
    pub(crate) fn parse(id: ControlId, payload: &[u8]) -> Result<Self, Error> {
        let body: EpochBody = wire::from_cbor("epoch", payload)?;
        let is_first = body.space.is_none();
        if is_first == body.description.is_empty() || (is_first && !body.parents.is_empty()) {
            return Err(Error::Malformed("epoch"));
        }
        Ok(Self { id, space: body.space.unwrap_or(SpaceId::from_bytes(*id.as_bytes())), body })
    }

    pub(crate) fn parents(&self) -> impl Iterator<Item = ControlId> {
        self.body.parents.keys().copied()
    }

    pub(crate) fn readers(&self) -> impl Iterator<Item = Fingerprint> {
        self.body.wraps.keys().copied()
    }

    pub(crate) fn wrap_for(&self, reader: Fingerprint) -> Option<&ByteVec> {
        self.body.wraps.get(&reader)
    }

    /// This epoch's key, from a wrap in it or in a handover.
    pub(crate) fn unwrap_key(
        &self,
        owner: Fingerprint,
        reader: &PrivateKeys,
        wrapped: &[u8],
    ) -> Result<EpochKey, Error> {
        let info = wrap_info(owner, reader.public().fingerprint(), &self.body.check);
        self.checked(reader.unwrap_key(&info, wrapped)?)
    }

    /// This epoch's key, from `child`, which follows it.
    pub(crate) fn key_from(&self, child: &Self, child_key: &EpochKey) -> Result<EpochKey, Error> {
        let sealed = child.body.parents.get(&self.id).ok_or(Error::Malformed(PARENT))?;
        let key = seal::open(PARENT, &child_key.parent_key(), self.id.as_bytes(), sealed)?;
        self.checked(Secret::from_slice(PARENT, &key)?)
    }

    /// The kind and name of the space that this epoch begins.
    pub(crate) fn describe(&self, key: &EpochKey) -> Result<(SpaceKind, String), Error> {
        let padded = seal::open(DESCRIPTION, &key.description_key(), &[], &self.body.description)?;
        let (kind, name): (&str, &str) =
            wire::from_cbor(DESCRIPTION, seal::unpad(DESCRIPTION, &padded)?)?;
        Ok((SpaceKind::named(kind)?, name.to_owned()))
    }

    fn checked(&self, key: Secret) -> Result<EpochKey, Error> {
        let key = EpochKey::new(key);
        if blake3::Hash::from(key.check()) != self.body.check {
            return Err(Error::Altered("epoch's key"));
        }
        Ok(key)
    }
}

impl EpochBody {
    pub(crate) fn first<'a>(
        owner: &'a PublicKeys,
        readers: impl Iterator<Item = &'a PublicKeys>,
        kind: SpaceKind,
        name: &str,
    ) -> Result<Self, Error> {
        let (key, body) = Self::fresh(owner, readers)?;
        let description = wire::cbor(&(kind.name(), name));
        let description = seal::pad(DESCRIPTION, SMALLEST_DESCRIPTION, &[&description])?;
        let description = seal::seal(&key.description_key(), &[], &description)?.into();
        Ok(Self { description, ..body })
    }

    pub(crate) fn next<'a>(
        owner: &'a PublicKeys,
        readers: impl Iterator<Item = &'a PublicKeys>,
        space: SpaceId,
        parents: BTreeMap<ControlId, &EpochKey>,
    ) -> Result<Self, Error> {
        let (key, mut body) = Self::fresh(owner, readers)?;
        for (id, parent) in parents {
            let sealed = seal::seal(&key.parent_key(), id.as_bytes(), parent.key.expose())?;
            body.parents.insert(id, sealed.into());
        }
        Ok(Self { space: Some(space), ..body })
    }

    fn fresh<'a>(
        owner: &'a PublicKeys,
        readers: impl Iterator<Item = &'a PublicKeys>,
    ) -> Result<(EpochKey, Self), Error> {
        let key = EpochKey::new(Secret::random()?);
        let wraps = (readers.chain([owner]))
            .map(|reader| Ok((reader.fingerprint(), key.wrap(owner.fingerprint(), reader)?)))
            .collect::<Result<_, Error>>()?;
        let (parents, description) = (BTreeMap::new(), Vec::new().into());
        let body = Self { space: None, parents, check: key.check(), wraps, description };
        Ok((key, body))
    }
}

impl Handover {
    pub(crate) fn new(
        owner: Fingerprint,
        reader: &PublicKeys,
        keys: BTreeMap<ControlId, &EpochKey>,
    ) -> Result<Self, Error> {
        let wraps = keys.into_iter().map(|(id, key)| Ok((id, key.wrap(owner, reader)?)));
        Ok(Self { reader: reader.fingerprint(), wraps: wraps.collect::<Result<_, Error>>()? })
    }
}

impl EpochKey {
    fn new(key: Secret) -> Self {
        Self { record_key: key.derive("tacita v1 record key", &[]), key }
    }

    fn wrap(&self, owner: Fingerprint, reader: &PublicKeys) -> Result<ByteVec, Error> {
        Ok(reader.wrap(&wrap_info(owner, reader.fingerprint(), &self.check()), &self.key)?.into())
    }

    fn check(&self) -> [u8; 32] {
        *self.key.derive("tacita v1 epoch key check", &[]).expose()
    }

    fn description_key(&self) -> Secret {
        self.key.derive("tacita v1 description key", &[])
    }

    fn parent_key(&self) -> Secret {
        self.key.derive("tacita v1 parent key", &[])
    }
}

/// The check stands in for the epoch's id, which cannot be known before the wraps are.
fn wrap_info(owner: Fingerprint, reader: Fingerprint, check: &[u8; 32]) -> Vec<u8> {
    [b"tacita v1 epoch wrap\0".as_slice(), owner.as_bytes(), reader.as_bytes(), check].concat()
}
