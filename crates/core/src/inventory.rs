//! A signed list of logs. A checkpoint shows that one log is whole; this shows that none of
//! several is missing.

use minicbor::{Decode, Encode};

use crate::keys::Purpose;
use crate::{Authority, Error, Fingerprint, LogId, Prefix, PrivateKeys, wire};

/// Logs in a fixed order, each with its author, as far as it counts, and whether the author's own
/// checkpoint goes with it.
#[derive(Debug, Default, Encode, Decode)]
#[cbor(transparent)]
pub struct Inventory(#[n(0)] Vec<(LogId, Fingerprint, Prefix, bool)>);

impl Inventory {
    /// Adds a log to the end.
    pub fn push(&mut self, log: LogId, author: Fingerprint, prefix: Prefix, has_checkpoint: bool) {
        self.0.push((log, author, prefix, has_checkpoint));
    }

    /// The signature by which `admin` vouches for the list.
    pub fn sign(&self, admin: &PrivateKeys) -> Result<Vec<u8>, Error> {
        admin.sign(Purpose::Inventory, &wire::cbor(self))
    }

    /// Checks that `signer`, an admin under `authority`, signed exactly this list.
    pub fn verify(
        &self,
        authority: &Authority,
        signer: Fingerprint,
        signature: &[u8],
    ) -> Result<(), Error> {
        let keys = authority.admin_keys(signer).ok_or(Error::Unauthorised("list of logs"))?;
        keys.verify(Purpose::Inventory, &wire::cbor(self), signature).map(drop)
    }
}
