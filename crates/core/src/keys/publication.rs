//! Documents that a publisher signs for anyone to read. Each carries the keys that verify it.

use super::{BUNDLE, PrivateKeys, PublicKeys, Purpose, SIGNATURE};
use crate::{Error, Fingerprint, wire};

const WHAT: &str = "signed document";

/// A kind of document. One signed as one kind verifies as no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publication {
    /// The list of a release's files.
    Release,
    /// Public cards for the guide.
    GuidePack,
}

impl Publication {
    /// Makes the document: a version byte, the key bundle, both signatures, and `content`.
    pub fn sign(self, publisher: &PrivateKeys, content: &[u8]) -> Result<Vec<u8>, Error> {
        let signature = publisher.sign(self.purpose(), content)?;
        Ok([&[wire::FORMAT_VERSION], publisher.public().bundle(), &signature, content].concat())
    }

    /// The content of `document`, if `publisher` signed it as this kind.
    pub fn verify(self, document: &[u8], publisher: Fingerprint) -> Result<&[u8], Error> {
        let (keys, signature, content) = split(document)?;
        if keys.fingerprint() != publisher {
            return Err(Error::BadSignature(self.purpose().name()));
        }
        Ok(keys.verify(self.purpose(), content, signature)?.content())
    }

    /// Whose keys `document` carries. Nothing is verified.
    pub fn claimed_publisher(document: &[u8]) -> Result<Fingerprint, Error> {
        Ok(split(document)?.0.fingerprint())
    }

    fn purpose(self) -> Purpose {
        match self {
            Self::Release => Purpose::Release,
            Self::GuidePack => Purpose::GuidePack,
        }
    }
}

fn split(document: &[u8]) -> Result<(PublicKeys, &[u8], &[u8]), Error> {
    let rest = wire::content(WHAT, document)?;
    let (bundle, rest) = rest.split_at_checked(BUNDLE).ok_or(Error::Malformed(WHAT))?;
    let (signature, content) = rest.split_at_checked(SIGNATURE).ok_or(Error::Malformed(WHAT))?;
    Ok((PublicKeys::from_bundle(bundle)?, signature, content))
}
