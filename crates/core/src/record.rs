//! Records: a sealed header and a sealed body, bound to one position of one log.

use minicbor::{Decode, Encode};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{ControlId, Error, LogId, LookupTag, OpenSpace, Version, merkle, seal, wire};

/// Where a record stands. It opens nowhere else.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The log.
    pub log: LogId,
    /// The record's index in it, from 0.
    pub position: u64,
}

/// What a record is about. It outlives an erased body.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Header {
    /// What the body holds, in the words of the feature that owns the space.
    #[n(0)]
    pub kind: String,
    /// The thing of which this record is a version.
    #[n(1)]
    pub id: String,
    /// The tag under which the record is indexed.
    #[n(2)]
    pub tag: Option<LookupTag>,
    /// The versions that this one supersedes.
    #[n(3)]
    pub replaces: Vec<Version>,
}

/// A record as it is stored.
#[derive(Clone, Debug)]
pub struct SealedRecord {
    /// The epoch whose key sealed it.
    pub epoch: ControlId,
    /// The sealed [`Header`].
    pub header: Vec<u8>,
    /// The sealed salt and body.
    pub body: Vec<u8>,
    /// The salted SHA-256 of the plaintext body.
    pub commitment: [u8; 32],
}

/// A record that has been opened and found authentic.
pub struct OpenRecord {
    /// The record's name, which is also its leaf in the log.
    pub version: Version,
    /// Its header.
    pub header: Header,
    /// Its body.
    pub body: Zeroizing<Vec<u8>>,
    /// What ties the body to the version.
    pub evidence: Evidence,
}

/// Lets someone who holds a record's body, and no key, recompute its version.
#[derive(Clone)]
pub struct Evidence {
    /// Keeps the leaf from confirming a guess at the body. Disclose it only with the body.
    pub salt: [u8; 32],
    /// The digest of the sealed header and body.
    pub sealed: [u8; 32],
}

impl Evidence {
    /// The version of the record that has this evidence and `body`.
    pub fn version(&self, body: &[u8]) -> Version {
        leaf(&self.sealed, &commit(&self.salt, body))
    }
}

#[derive(Clone, Copy)]
enum Part {
    Header = 0,
    Body = 1,
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Header => "record's header",
            Self::Body => "record's body",
        }
    }

    /// Large enough that all ordinary names, and all ordinary tokens, look alike.
    fn smallest(self) -> usize {
        match self {
            Self::Header => 128,
            Self::Body => 512,
        }
    }
}

impl SealedRecord {
    /// Seals a record for `place` in `space`.
    pub fn seal(
        space: &OpenSpace,
        place: Place,
        header: &Header,
        body: &[u8],
    ) -> Result<Self, Error> {
        let seal = |part: Part, pieces: &[&[u8]]| {
            let padded = seal::pad(part.name(), part.smallest(), pieces)?;
            seal::seal(&space.record_key, &context(space, place, part), &padded)
        };
        let salt = Secret::random()?;
        Ok(Self {
            epoch: space.epoch,
            header: seal(Part::Header, &[&wire::cbor(header)])?,
            body: seal(Part::Body, &[salt.expose(), body])?,
            commitment: commit(salt.expose(), body),
        })
    }

    /// Opens the record, if it was sealed for `place` in `space` and is unchanged.
    pub fn open(&self, space: &OpenSpace, place: Place) -> Result<OpenRecord, Error> {
        if self.epoch != space.epoch {
            return Err(Error::Altered("record's epoch"));
        }
        let open = |part: Part, sealed| {
            seal::open(part.name(), &space.record_key, &context(space, place, part), sealed)
        };
        let (header, body) = (open(Part::Header, &self.header)?, open(Part::Body, &self.body)?);
        let header =
            wire::from_cbor(Part::Header.name(), seal::unpad(Part::Header.name(), &header)?)?;
        let (salt, body) = seal::unpad(Part::Body.name(), &body)?
            .split_first_chunk()
            .ok_or(Error::Malformed(Part::Body.name()))?;
        if commit(salt, body) != self.commitment {
            return Err(Error::Altered("record's commitment"));
        }
        let evidence = Evidence { salt: *salt, sealed: self.digest() };
        let version = leaf(&evidence.sealed, &self.commitment);
        Ok(OpenRecord { version, header, body: Zeroizing::new(body.to_vec()), evidence })
    }

    /// The record's name, which is also its leaf in the log.
    pub fn version(&self) -> Version {
        leaf(&self.digest(), &self.commitment)
    }

    /// Each part is hashed alone, so that the body's hash can stand in for an erased body.
    fn digest(&self) -> [u8; 32] {
        Sha256::new_with_prefix(self.epoch.as_bytes())
            .chain_update(Sha256::digest(&self.header))
            .chain_update(Sha256::digest(&self.body))
            .finalize()
            .into()
    }
}

fn context(space: &OpenSpace, place: Place, part: Part) -> Vec<u8> {
    [
        space.id().as_bytes().as_slice(),
        space.epoch.as_bytes(),
        place.log.as_bytes(),
        &place.position.to_be_bytes(),
        &[part as u8],
    ]
    .concat()
}

fn commit(salt: &[u8; 32], body: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(salt).chain_update(body).finalize().into()
}

fn leaf(sealed: &[u8; 32], commitment: &[u8; 32]) -> Version {
    let entry = [[wire::FORMAT_VERSION].as_slice(), sealed, commitment].concat();
    Version::from_bytes(merkle::leaf_hash(&entry))
}
