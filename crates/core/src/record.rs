//! Records: a sealed header and a sealed body, bound to one position of one log.

use minicbor::bytes::{ByteArray, ByteSlice};
use minicbor::{Decode, Encode};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{ControlId, Error, LogId, LookupTag, OpenSpace, Version, merkle, seal, wire};

/// The most that [`SealedRecord::to_bytes`] gives: two parts with their padding and framing.
pub const MAX_WIRE_RECORD: usize = 2 * seal::MAX_PART + (1 << 20);

/// Starts an erased body, where a sealed one has its format version.
pub(crate) const ERASED: u8 = 0;

/// Where a record stands. It opens nowhere else.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The log.
    pub log: LogId,
    /// The record's index in it, from 0.
    pub position: u64,
}

/// What a record is about. It outlives an erased body.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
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
    /// In a tombstone, the records whose bodies are to go.
    #[n(4)]
    pub erases: Option<Vec<Version>>,
    /// In a record that was moved out of a forked log, the version that it had there.
    #[n(5)]
    pub formerly: Option<Version>,
}

/// A record as it is stored.
#[derive(Clone, Debug)]
pub struct SealedRecord {
    /// The epoch whose key sealed it.
    pub epoch: ControlId,
    /// The sealed [`Header`].
    pub header: Vec<u8>,
    /// The sealed salt and body, or what [`erase`](Self::erase) left of them.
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
    /// Its body, unless that was erased.
    pub content: Option<Content>,
}

/// The body of a record.
pub struct Content {
    /// The plaintext.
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

type Wire<'a> = (ControlId, ByteArray<32>, &'a ByteSlice, &'a ByteSlice);

impl SealedRecord {
    /// Seals a record for `place` in `space`.
    pub fn seal(
        space: &OpenSpace,
        place: Place,
        header: &Header,
        body: &[u8],
    ) -> Result<Self, Error> {
        let epoch = space.sealing_epoch()?;
        let key = &space.key(epoch)?.record_key;
        let seal = |part: Part, pieces: &[&[u8]]| {
            let padded = seal::pad(part.name(), part.smallest(), pieces)?;
            seal::seal(key, &context(space, epoch, place, part), &padded)
        };
        let salt = Secret::random()?;
        Ok(Self {
            epoch,
            header: seal(Part::Header, &[&wire::cbor(header)])?,
            body: seal(Part::Body, &[salt.expose(), body])?,
            commitment: commit(salt.expose(), body),
        })
    }

    /// Opens the record, if it was sealed for `place` in `space` and is unchanged.
    ///
    /// Anyone can erase a body. The caller has to find the tombstone that allows it.
    pub fn open(&self, space: &OpenSpace, place: Place) -> Result<OpenRecord, Error> {
        let key = &space.key(self.epoch)?.record_key;
        let open = |part: Part, sealed| {
            seal::open(part.name(), key, &context(space, self.epoch, place, part), sealed)
        };
        let header = open(Part::Header, &self.header)?;
        let header =
            wire::from_cbor(Part::Header.name(), seal::unpad(Part::Header.name(), &header)?)?;
        let digest = self.digest();
        let version = leaf(&digest, &self.commitment);
        if self.is_erased() {
            return Ok(OpenRecord { version, header, content: None });
        }
        let padded = open(Part::Body, &self.body)?;
        let (salt, body) = seal::unpad(Part::Body.name(), &padded)?
            .split_first_chunk()
            .ok_or(Error::Malformed(Part::Body.name()))?;
        if commit(salt, body) != self.commitment {
            return Err(Error::Altered("record's commitment"));
        }
        let evidence = Evidence { salt: *salt, sealed: digest };
        let content = Content { body: Zeroizing::new(body.to_vec()), evidence };
        Ok(OpenRecord { version, header, content: Some(content) })
    }

    /// The record's name, which is also its leaf in the log.
    pub fn version(&self) -> Version {
        leaf(&self.digest(), &self.commitment)
    }

    /// Puts the body's hash in its place. The version stays, and so does the length, so that the
    /// result can be written over the stored body.
    pub fn erase(&mut self) {
        let length = self.body.len();
        self.body = [&[ERASED], &self.body_hash()[..]].concat();
        self.body.resize(length.max(self.body.len()), 0);
    }

    /// Whether only the body's hash is left.
    pub fn is_erased(&self) -> bool {
        self.erased_hash().is_some()
    }

    /// The record as it travels between devices.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = self.erased_hash().map_or(&self.body[..], |hash| &self.body[..=hash.len()]);
        let fields: Wire<'_> =
            (self.epoch, self.commitment.into(), self.header.as_slice().into(), body.into());
        wire::versioned(&wire::cbor(&fields))
    }

    /// The reverse of [`Self::to_bytes`]. Nothing is authenticated.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (epoch, commitment, header, body): Wire<'_> =
            wire::from_cbor("record", wire::content("record", bytes)?)?;
        Ok(Self { epoch, commitment: *commitment, header: header.to_vec(), body: body.to_vec() })
    }

    fn erased_hash(&self) -> Option<&[u8; 32]> {
        let (hash, filler) = self.body.strip_prefix(&[ERASED])?.split_first_chunk()?;
        filler.iter().all(|byte| *byte == 0).then_some(hash)
    }

    fn body_hash(&self) -> [u8; 32] {
        self.erased_hash().copied().unwrap_or_else(|| Sha256::digest(&self.body).into())
    }

    /// Each part is hashed alone, so that the body's hash can stand in for an erased body.
    fn digest(&self) -> [u8; 32] {
        Sha256::new_with_prefix(self.epoch.as_bytes())
            .chain_update(Sha256::digest(&self.header))
            .chain_update(self.body_hash())
            .finalize()
            .into()
    }
}

fn context(space: &OpenSpace, epoch: ControlId, place: Place, part: Part) -> Vec<u8> {
    [
        space.id().as_bytes().as_slice(),
        epoch.as_bytes(),
        place.log.as_bytes(),
        &place.position.to_be_bytes(),
        &[part as u8],
    ]
    .concat()
}

fn commit(salt: &[u8; 32], body: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(salt).chain_update(body).finalize().into()
}

pub(crate) fn leaf(sealed: &[u8; 32], commitment: &[u8; 32]) -> Version {
    let entry = [[wire::FORMAT_VERSION].as_slice(), sealed, commitment].concat();
    Version::from_bytes(merkle::leaf_hash(&entry))
}
