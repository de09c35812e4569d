//! Seeds, and the three key pairs that each derives: ES256, ML-DSA-87 and X-Wing.

mod device;
mod es256;
mod publication;
mod request;
mod seeds;

use std::sync::OnceLock;

use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::XWingRejectNonContrib as XWing;
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use ml_dsa::MlDsa87;
use p256::ecdsa::signature::{Keypair, Verifier};
use zeroize::Zeroizing;

pub use self::device::DeviceSeed;
use self::es256::Es256;
pub use self::es256::HeldKey;
pub use self::publication::Publication;
pub use self::request::RequestAlgorithm;
pub use self::seeds::{OwnerSeed, PublisherSeed, ServerSeed};
use crate::secret::Secret;
use crate::{Error, Fingerprint, wire};

const ES256_KEY: usize = 33;
const ML_DSA_KEY: usize = 2592;
const X_WING_KEY: usize = 1216;
const BUNDLE: usize = 1 + ES256_KEY + ML_DSA_KEY + X_WING_KEY;
const ES256_SIGNATURE: usize = 64;
const ENCAPSULATION: usize = 1120;

/// The length of a hybrid signature: ES256's `r ‖ s`, then ML-DSA-87's.
pub(crate) const SIGNATURE: usize = ES256_SIGNATURE + 4627;

/// What a signature is for. One made for one purpose verifies for no other.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Control,
    Checkpoint,
    Inventory,
    KeyLog,
    Release,
    GuidePack,
    Batch,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Control => "control record",
            Self::Checkpoint => "checkpoint",
            Self::Inventory => "list of logs",
            Self::KeyLog => "key log",
            Self::Release => "release manifest",
            Self::GuidePack => "guide pack",
            Self::Batch => "minted batch",
        }
    }

    /// What both algorithms sign. The fingerprint ties each to the other's public key.
    fn message(self, signer: Fingerprint, content: &[u8]) -> Vec<u8> {
        let context: &[u8] = match self {
            Self::Control => b"tacita v1 control record\0",
            Self::Checkpoint => b"tacita v1 checkpoint\0",
            Self::Inventory => b"tacita v1 list of logs\0",
            Self::KeyLog => b"tacita v1 key log\0",
            Self::Release => b"tacita v1 release manifest\0",
            Self::GuidePack => b"tacita v1 guide pack\0",
            Self::Batch => b"tacita v1 minted batch\0",
        };
        [context, signer.as_bytes(), content].concat()
    }
}

/// The keys with which an owner or a member signs and unwraps.
pub struct PrivateKeys {
    es256: Es256,
    ml_dsa: Box<ml_dsa::SigningKey<MlDsa87>>,
    x_wing: Box<<XWing as Kem>::PrivateKey>,
    public: PublicKeys,
}

impl PrivateKeys {
    fn derive(seed: &Secret) -> Self {
        Self::around(Es256::derive(seed), seed)
    }

    fn around(es256: Es256, seed: &Secret) -> Self {
        let ml_dsa_seed = seed.derive("tacita v1 ml-dsa-87 key", &[]);
        let ml_dsa =
            Box::new(ml_dsa::SigningKey::<MlDsa87>::from_seed(ml_dsa_seed.expose().into()));
        let x_wing = Deserializable::from_bytes(seed.derive("tacita v1 x-wing key", &[]).expose())
            .map(Box::new)
            .expect("any 32 bytes are an X-Wing key");
        let public = PublicKeys::new(
            es256.public(),
            &ml_dsa.verifying_key().encode(),
            XWing::sk_to_pk(&x_wing),
        );
        Self { es256, ml_dsa, x_wing, public }
    }

    /// The public halves.
    pub fn public(&self) -> &PublicKeys {
        &self.public
    }

    pub(crate) fn sign(&self, purpose: Purpose, content: &[u8]) -> Result<Vec<u8>, Error> {
        let message = purpose.message(self.public.fingerprint, content);
        let es256 = self.es256.sign(&message)?;
        let ml_dsa = (self.ml_dsa.expanded_key())
            .sign_randomized(&message, &[], &mut getrandom::SysRng)
            .map_err(|_| Error::NoRandomness)?;
        Ok([&es256.normalize_s().to_bytes()[..], &ml_dsa.encode()[..]].concat())
    }

    /// Opens what [`PublicKeys::wrap`] made. That says nothing of who made it.
    pub(crate) fn unwrap_key(&self, info: &[u8], wrapped: &[u8]) -> Result<Secret, Error> {
        const WHAT: &str = "wrapped key";
        let (encapsulation, ciphertext) =
            wrapped.split_at_checked(ENCAPSULATION).ok_or(Error::Malformed(WHAT))?;
        let key = Deserializable::from_bytes(encapsulation)
            .and_then(|encapsulation| {
                hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, XWing>(
                    &OpModeR::Base,
                    &self.x_wing,
                    &encapsulation,
                    info,
                    ciphertext,
                    &[],
                )
            })
            .map_err(|_| Error::Altered(WHAT))?;
        Secret::from_slice(WHAT, &Zeroizing::new(key))
    }
}

/// The public keys of an owner or a member.
#[derive(Clone)]
pub struct PublicKeys {
    es256: p256::ecdsa::VerifyingKey,
    /// Expanded from the bundle when first needed: that takes 64 KiB, and most keys verify nothing.
    ml_dsa: OnceLock<Box<ml_dsa::VerifyingKey<MlDsa87>>>,
    x_wing: Box<<XWing as Kem>::PublicKey>,
    bundle: Vec<u8>,
    fingerprint: Fingerprint,
}

impl PublicKeys {
    fn new(
        es256: p256::ecdsa::VerifyingKey,
        ml_dsa: &[u8],
        x_wing: <XWing as Kem>::PublicKey,
    ) -> Self {
        let keys = [es256.to_sec1_point(true).as_bytes(), ml_dsa, &x_wing.to_bytes()].concat();
        let bundle = wire::versioned(&keys);
        let fingerprint =
            Fingerprint::from_bytes(blake3::derive_key("tacita v1 fingerprint", &bundle));
        Self { es256, ml_dsa: OnceLock::new(), x_wing: Box::new(x_wing), bundle, fingerprint }
    }

    /// Any bytes of the right length are the one encoding of a key.
    fn ml_dsa(&self) -> &ml_dsa::VerifyingKey<MlDsa87> {
        self.ml_dsa.get_or_init(|| {
            let encoded = self.bundle[1 + ES256_KEY..][..ML_DSA_KEY].try_into();
            Box::new(ml_dsa::VerifyingKey::decode(encoded.expect("it was cut to that length")))
        })
    }

    /// Reads what [`bundle`](Self::bundle) gave.
    pub fn from_bundle(bundle: &[u8]) -> Result<Self, Error> {
        const WHAT: &str = "public key bundle";
        let parse = |keys: &[u8]| {
            let (es256, keys) = keys.split_at_checked(ES256_KEY)?;
            let (ml_dsa, x_wing) = keys.split_at_checked(ML_DSA_KEY)?;
            Some(Self::new(
                p256::ecdsa::VerifyingKey::from_sec1_bytes(es256).ok()?,
                ml_dsa,
                Deserializable::from_bytes(x_wing).ok()?,
            ))
        };
        // One encoding for each set of keys, and so one fingerprint.
        parse(wire::content(WHAT, bundle)?)
            .filter(|keys| keys.bundle == bundle)
            .ok_or(Error::Malformed(WHAT))
    }

    /// The name of these keys' holder.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The three keys as they are stored and sent.
    pub fn bundle(&self) -> &[u8] {
        &self.bundle
    }

    /// Returns `content` as [`Signed`] if both signatures hold.
    pub(crate) fn verify<'a>(
        &self,
        purpose: Purpose,
        content: &'a [u8],
        signature: &[u8],
    ) -> Result<Signed<'a>, Error> {
        let message = purpose.message(self.fingerprint, content);
        let both_hold = || {
            let (es256, ml_dsa) = signature.split_at_checked(ES256_SIGNATURE)?;
            let es256 = p256::ecdsa::Signature::from_slice(es256).ok()?;
            let ml_dsa = ml_dsa::Signature::decode(ml_dsa.try_into().ok()?)?;
            // Anyone can turn (r, s) into (r, -s), so only the lower of the two counts.
            (es256 == es256.normalize_s()
                && self.es256.verify(&message, &es256).is_ok()
                && self.ml_dsa().verify_with_context(&message, &[], &ml_dsa))
            .then_some(Signed(content))
        };
        both_hold().ok_or(Error::BadSignature(purpose.name()))
    }

    /// Encrypts `key` to these keys' holder, as `encapsulation ‖ ciphertext`.
    pub(crate) fn wrap(&self, info: &[u8], key: &Secret) -> Result<Vec<u8>, Error> {
        let (encapsulation, ciphertext) = hpke::single_shot_seal::<
            ChaCha20Poly1305,
            HkdfSha256,
            XWing,
        >(
            &OpModeS::Base, &self.x_wing, info, key.expose(), &[]
        )
        .map_err(|_| Error::Malformed("public key bundle"))?;
        Ok([&encapsulation.to_bytes()[..], &ciphertext].concat())
    }
}

/// Bytes whose two signatures have been checked.
pub(crate) struct Signed<'a>(&'a [u8]);

impl<'a> Signed<'a> {
    pub(crate) fn content(&self) -> &'a [u8] {
        self.0
    }
}
