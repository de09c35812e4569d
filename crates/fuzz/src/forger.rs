//! An owner who has turned hostile. It derives its keys by `docs/format.md`, to sign and seal what Tacita never would.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::XWing;
use hpke::{Deserializable, OpModeR};
use minicbor::bytes::{ByteArray, ByteVec};
use ml_dsa::MlDsa87;
use p256::ecdsa::signature::Signer;
use tacita_core::{
    Accepted, Authority, ControlId, ControlRecord, Fingerprint, Keyring, OpenSpace, OwnerSeed,
    PrivateKeys, SealKey, SpaceId, SpaceKind,
};

const SEED: [u8; 32] = [1; 32];
const SIGNATURE: usize = 64 + 4627;
const ENCAPSULATION: usize = 1120;

pub(crate) static FORGER: LazyLock<Forger> = LazyLock::new(Forger::new);

pub(crate) struct Forger {
    pub(crate) keys: PrivateKeys,
    /// The one other member, an admin.
    pub(crate) device: PrivateKeys,
    /// It holds the root, the device's grant and one space.
    pub(crate) authority: Authority,
    pub(crate) keyring: Keyring,
    /// Seals the records of that space.
    pub(crate) record_key: SealKey,
    space: SpaceId,
    es256: p256::ecdsa::SigningKey,
    ml_dsa: ml_dsa::SigningKey<MlDsa87>,
}

/// A control record without its version and signatures: kind, grant, citations and payload.
pub(crate) type Body = (String, Option<ControlId>, Vec<ControlId>, ByteVec);

impl Forger {
    fn new() -> Self {
        let owner = OwnerSeed::from_bytes(&SEED);
        let (keys, device) = (owner.keys(), OwnerSeed::from_bytes(&[2; 32]).keys());
        let [root, grant] = Authority::found(&owner, device.public()).expect("founds");
        let mut authority = Authority::new(&root, owner.fingerprint()).expect("a root");
        authority.accept(&grant).expect("a grant");
        let epoch = authority.new_space(&keys, SpaceKind::Secrets, "space").expect("an epoch");
        let Ok(Accepted::Epoch(space)) = authority.accept(&epoch) else { panic!("no space") };
        let mut keyring = Keyring::default();
        keyring.update(&authority, &keys);

        let seed = derive("tacita v1 owner keys", &SEED, &[]);
        let epoch_key = unwrap(&seed, owner.fingerprint(), &epoch);
        let es256 = derive("tacita v1 es256 key", &seed, &[0]);
        let ml_dsa = derive("tacita v1 ml-dsa-87 key", &seed, &[]);
        Self {
            record_key: SealKey::from_bytes(&derive("tacita v1 record key", &epoch_key, &[])),
            es256: p256::ecdsa::SigningKey::from_slice(&es256).expect("a scalar"),
            ml_dsa: ml_dsa::SigningKey::from_seed(&ml_dsa.into()),
            keys,
            device,
            authority,
            keyring,
            space,
        }
    }

    pub(crate) fn space(&self) -> &OpenSpace {
        self.keyring.space(self.space).expect("the owner opens every space")
    }

    /// The owner's two signatures on any `content`, for the purpose that `context` names.
    pub(crate) fn sign(&self, context: &str, content: &[u8]) -> Vec<u8> {
        let owner = self.authority.owner();
        let message = [context.as_bytes(), &[0], owner.as_bytes(), content].concat();
        let es256: p256::ecdsa::Signature = self.es256.sign(&message);
        let ml_dsa = self.ml_dsa.expanded_key().sign_deterministic(&message, &[]).expect("signs");
        [&es256.normalize_s().to_bytes()[..], &ml_dsa.encode()[..]].concat()
    }
}

pub(crate) fn body_of(record: &ControlRecord) -> Body {
    let bytes = record.as_bytes();
    let mut decoder = minicbor::Decoder::new(&bytes[1..bytes.len() - SIGNATURE]);
    decoder.decode().expect("a control record has four fields")
}

fn derive(context: &str, secret: &[u8], label: &[u8]) -> [u8; 32] {
    blake3::derive_key(context, &[secret, label].concat())
}

fn unwrap(seed: &[u8; 32], owner: Fingerprint, epoch: &ControlRecord) -> Vec<u8> {
    type Wraps<Id> = BTreeMap<Id, ByteVec>;
    type Epoch = (Option<SpaceId>, Wraps<ControlId>, ByteArray<32>, Wraps<Fingerprint>, ByteVec);
    let (_, _, check, wraps, _): Epoch = minicbor::decode(&body_of(epoch).3).expect("an epoch");
    let (encapsulation, ciphertext) = wraps[&owner].split_at(ENCAPSULATION);
    let owner = owner.as_bytes();
    hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, XWing>(
        &OpModeR::Base,
        &Deserializable::from_bytes(&derive("tacita v1 x-wing key", seed, &[])).expect("a key"),
        &Deserializable::from_bytes(encapsulation).expect("an encapsulation"),
        &[b"tacita v1 epoch wrap\0".as_slice(), owner, owner, &check[..]].concat(),
        ciphertext,
        &[],
    )
    .expect("the owner has a wrap")
}
