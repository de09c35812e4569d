//! What a public ledger must carry so that its batches verify and open with no other source.

use std::collections::BTreeSet;

use super::{Authority, Content};
use crate::keys::Purpose;
use crate::{ControlId, ControlRecord, Error, Fingerprint, PrivateKeys, Rights, SpaceId};

impl PrivateKeys {
    /// Signs a batch for a chain.
    pub fn sign_batch(&self, content: &[u8]) -> Result<Vec<u8>, Error> {
        self.sign(Purpose::Batch, content)
    }
}

impl Authority {
    /// Checks that `author` signed a batch, and was once made an admin.
    pub fn verify_batch(
        &self,
        author: Fingerprint,
        content: &[u8],
        signature: &[u8],
    ) -> Result<(), Error> {
        let keys = self.admin_keys(author).ok_or(Error::Unauthorised("batch's author"))?;
        keys.verify(Purpose::Batch, content, signature).map(drop)
    }

    /// The records that lead to `author`, hold the keys of `spaces`, or say who has those.
    ///
    /// `author`'s come first, and each record after the one that it was signed under.
    pub fn excerpt(
        &self,
        author: Fingerprint,
        spaces: &[SpaceId],
    ) -> Vec<(ControlId, ControlRecord)> {
        let reads = |member| spaces.iter().any(|it| self.once_allowed(member, Rights::READ, *it));
        let is_wanted = |id| self.epoch(id).is_some_and(|epoch| spaces.contains(&epoch.space));
        let own = self.grants().filter(|(_, keys, _)| keys.fingerprint() == author);
        let mut wanted = Vec::from_iter(own.map(|(id, ..)| id));
        for (id, entry) in self.entries() {
            match &entry.content {
                // An epoch's key is passed on only by one who holds what the epoch cites.
                Content::Epoch(_) if is_wanted(id) => wanted.extend(entry.seen.iter().chain([&id])),
                Content::Grant(keys, _) if reads(keys.fingerprint()) => wanted.push(id),
                Content::Handover(it) if it.wraps.keys().copied().any(is_wanted) => wanted.push(id),
                Content::Revocation(it) if reads(it.member) => wanted.push(id),
                _ => {}
            }
        }
        let (mut listed, mut excerpt) =
            (BTreeSet::new(), vec![(self.root, self.root_record.clone())]);
        for id in wanted {
            let downwards = Vec::from_iter(self.lineage(id)).into_iter().rev();
            let new = downwards.filter(|(id, _)| listed.insert(*id));
            excerpt.extend(new.map(|(id, entry)| (id, entry.record.clone())));
        }
        excerpt
    }
}
