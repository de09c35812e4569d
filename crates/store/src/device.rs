use tacita_core::{Fingerprint, Identity, MacKey, MacSubject, PrivateKeys};

/// This device, unlocked.
pub(crate) struct Device {
    pub(crate) keys: PrivateKeys,
    pub(crate) tip_key: MacKey,
    pub(crate) manifest_key: MacKey,
    pub(crate) owner: Fingerprint,
    pub(crate) identity: Identity,
}

impl Device {
    pub(crate) fn new(identity: Identity) -> Self {
        Self {
            keys: identity.seed.keys(),
            tip_key: MacKey::new(&identity.seed, MacSubject::Tip),
            manifest_key: MacKey::new(&identity.seed, MacSubject::Manifest),
            owner: identity.owner,
            identity,
        }
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.keys.public().fingerprint()
    }
}
