use std::sync::Arc;

use tacita_core::{DeviceSeed, Fingerprint, Identity, MacKey, MacSubject, PrivateKeys, SealKey};

use crate::NewKeystore;
use crate::error::Result;

/// This device, unlocked.
pub(crate) struct Device {
    pub(crate) keys: Arc<PrivateKeys>,
    pub(crate) tip_key: MacKey,
    pub(crate) manifest_key: MacKey,
    pub(crate) note_mac_key: MacKey,
    pub(crate) note_key: SealKey,
    pub(crate) bundle_key: SealKey,
    pub(crate) owner: Fingerprint,
    pub(crate) identity: Identity,
    /// The token that unlocked it.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) token: Option<Arc<tacita_hardware::Token>>,
}

impl Device {
    pub(crate) fn generate(owner: Fingerprint, name: &str, keystore: &NewKeystore) -> Result<Self> {
        let seed = DeviceSeed::random()?.signing_with(keystore.signing_key()?);
        Ok(Self::new(Identity { seed, owner, name: name.to_owned() }))
    }

    pub(crate) fn new(identity: Identity) -> Self {
        Self {
            keys: Arc::new(identity.seed.keys()),
            tip_key: MacKey::new(&identity.seed, MacSubject::Tip),
            manifest_key: MacKey::new(&identity.seed, MacSubject::Manifest),
            note_mac_key: MacKey::new(&identity.seed, MacSubject::Note),
            note_key: identity.seed.seal_key("notes"),
            bundle_key: identity.seed.seal_key("bundles"),
            owner: identity.owner,
            identity,
            #[cfg(not(target_family = "wasm"))]
            token: None,
        }
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.keys.public().fingerprint()
    }
}
