//! Who opens a remote. A folder or a bucket does not ask; a server wants signatures.

use std::sync::Arc;

use tacita_core::{Fingerprint, OwnerSeed, PrivateKeys};
use tacita_store::Store;

/// The keys that sign requests, and the account that they sign for.
pub struct Caller<'a> {
    pub(super) member: Option<(Fingerprint, Arc<PrivateKeys>)>,
    /// A home remembers each server's key. Any other caller takes the one that it is shown.
    pub(super) store: Option<&'a Store>,
}

impl<'a> Caller<'a> {
    /// The member whose home this is.
    pub fn device(store: &'a Store) -> Self {
        Self { store: Some(store), ..Self::member(store.owner(), store.keys()) }
    }

    /// The holder of a kit, who needs no grant.
    pub fn owner(seed: &OwnerSeed) -> Self {
        let keys = seed.keys();
        Self::member(keys.public().fingerprint(), Arc::new(keys))
    }

    /// A member of `owner` that has no home yet.
    pub fn member(owner: Fingerprint, keys: Arc<PrivateKeys>) -> Self {
        Self { member: Some((owner, keys)), store: None }
    }

    /// Someone with no keys, who can only fill and open drops.
    pub fn stranger() -> Self {
        Self { member: None, store: None }
    }
}
