//! The two keys on a token: P-256 to sign, and RSA to wrap.
//!
//! RSA-OAEP is the one way to wrap that YubiKey PIV, tpm2-pkcs11 and SoftHSM share. PIV has no
//! symmetric keys, and tpm2-pkcs11 1.9 no ECDH.

use cryptoki::mechanism::rsa::{PkcsMgfType, PkcsOaepParams, PkcsOaepSource};
use cryptoki::mechanism::{Mechanism, MechanismType};
use cryptoki::object::{Attribute, AttributeType, KeyType, ObjectClass, ObjectHandle};
use cryptoki::session::Session;
use zeroize::Zeroizing;

use super::{MODULES, Reader, Token, lock};
use crate::error::brief;
use crate::{HardwareError, Result};

/// The object identifier of the curve, in DER.
const P256: [u8; 10] = [0x06, 0x08, 0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07];
/// The most that every TPM and YubiKey has.
const RSA_BITS: u16 = 2048;

/// What a key is for.
#[derive(Clone, Copy)]
pub enum KeyUse {
    /// ES256.
    Signing,
    /// RSA-OAEP.
    Wrapping,
}

impl KeyUse {
    fn describe(self, id: &[u8]) -> String {
        let id: String = id.iter().map(|byte| format!("{byte:02x}")).collect();
        match self {
            Self::Signing => format!("P-256 key with the id {id}"),
            Self::Wrapping => format!("RSA key with the id {id}"),
        }
    }
}

/// The hash of RSA-OAEP and its mask. OAEP does not rest on the hash resisting collisions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OaepHash {
    /// Preferred.
    Sha256,
    /// All that SoftHSM 2.6 has.
    Sha1,
}

impl OaepHash {
    fn mechanism(self) -> Mechanism<'static> {
        let (hash, mask) = match self {
            Self::Sha256 => (MechanismType::SHA256, PkcsMgfType::MGF1_SHA256),
            Self::Sha1 => (MechanismType::SHA1, PkcsMgfType::MGF1_SHA1),
        };
        PkcsOaepParams::new(hash, mask, PkcsOaepSource::empty()).into()
    }
}

impl Reader {
    /// Whether the public half of a wrapping key is there. A token may hide it until a login.
    pub fn shows_wrapping_key(&self, id: &[u8]) -> bool {
        let _turn = lock(&MODULES);
        (self.module.open_ro_session(self.slot))
            .is_ok_and(|it| find(&it, ObjectClass::PUBLIC_KEY, KeyUse::Wrapping, id).is_ok())
    }
}

impl Token {
    /// Has the token make a key that can never leave it.
    pub fn generate(&self, usage: KeyUse, id: &[u8], label: &str) -> Result<()> {
        let shared =
            [Attribute::Token(true), Attribute::Id(id.to_vec()), Attribute::Label(label.into())];
        let (mut public, mut private) = (shared.to_vec(), shared.to_vec());
        private.extend([
            Attribute::Private(true),
            Attribute::Sensitive(true),
            Attribute::Extractable(false),
        ]);
        // No use is denied: a TPM has one bit for signing and encrypting, and refuses half of it.
        let mechanism = match usage {
            KeyUse::Signing => {
                public.extend([Attribute::Verify(true), Attribute::EcParams(P256.into())]);
                private.push(Attribute::Sign(true));
                Mechanism::EccKeyPairGen
            }
            KeyUse::Wrapping => {
                public.extend([
                    Attribute::Encrypt(true),
                    Attribute::ModulusBits(std::ffi::c_ulong::from(RSA_BITS).into()),
                    Attribute::PublicExponent(vec![1, 0, 1]),
                ]);
                private.push(Attribute::Decrypt(true));
                Mechanism::RsaPkcsKeyPairGen
            }
        };
        self.with_session(|session| {
            (session.generate_key_pair(&mechanism, &public, &private).map(drop))
                .map_err(|error| HardwareError::NotGenerated(brief(&error)))
        })
    }

    /// Checks a key that another tool made.
    pub fn vet(&self, usage: KeyUse, id: &[u8]) -> Result<()> {
        use AttributeType::{AlwaysAuthenticate, EcParams, Extractable, Modulus};
        self.with_session(|session| {
            let private = find(session, ObjectClass::PRIVATE_KEY, usage, id)?;
            let public = find(session, ObjectClass::PUBLIC_KEY, usage, id)?;
            let shape = if matches!(usage, KeyUse::Signing) { EcParams } else { Modulus };
            let mut found = session.get_attributes(private, &[Extractable, AlwaysAuthenticate])?;
            found.extend(session.get_attributes(public, &[shape])?);
            let fault = found.iter().find_map(|attribute| match attribute {
                Attribute::Extractable(true) => Some("can be copied from the token"),
                Attribute::AlwaysAuthenticate(true) => Some("wants the PIN at each use"),
                Attribute::EcParams(curve) if curve[..] != P256 => Some("is on another curve"),
                Attribute::Modulus(modulus) if modulus.len() * 8 < RSA_BITS.into() => {
                    Some("has under 2,048 bits")
                }
                _ => None,
            });
            fault.map_or(Ok(()), |fault| Err(HardwareError::Unfit(usage.describe(id), fault)))
        })
    }

    /// Removes both halves of a key.
    pub fn destroy(&self, usage: KeyUse, id: &[u8]) -> Result<()> {
        self.with_session(|session| {
            [ObjectClass::PRIVATE_KEY, ObjectClass::PUBLIC_KEY]
                .into_iter()
                .try_for_each(|half| Ok(session.destroy_object(find(session, half, usage, id)?)?))
        })
    }

    /// The public half of a signing key, as an uncompressed SEC1 point.
    pub fn public_point(&self, id: &[u8]) -> Result<[u8; 65]> {
        self.with_session(|session| {
            let key = find(session, ObjectClass::PUBLIC_KEY, KeyUse::Signing, id)?;
            let point = match &session.get_attributes(key, &[AttributeType::EcPoint])?[..] {
                // The standard puts an OCTET STRING's header first, and some modules do not.
                [Attribute::EcPoint(encoded)] => encoded.last_chunk().copied(),
                _ => None,
            };
            point.ok_or_else(|| HardwareError::Unfit(KeyUse::Signing.describe(id), "has no point"))
        })
    }

    /// Signs a SHA-256 digest, as `r ‖ s`.
    pub fn sign(&self, id: &[u8], digest: &[u8; 32]) -> Result<Vec<u8>> {
        self.with_session(|session| {
            let key = find(session, ObjectClass::PRIVATE_KEY, KeyUse::Signing, id)?;
            Ok(session.sign(&Mechanism::Ecdsa, key, digest)?)
        })
    }

    /// Encrypts `secret` to a wrapping key, with the best hash under which the token gives it back.
    pub fn wrap(&self, id: &[u8], secret: &[u8], pin: &str) -> Result<(OaepHash, Vec<u8>)> {
        let wrap_with = |hash: OaepHash| {
            let wrapped = self.with_session(|session| {
                let key = find(session, ObjectClass::PUBLIC_KEY, KeyUse::Wrapping, id)?;
                Ok(session.encrypt(&hash.mechanism(), key, secret)?)
            })?;
            // As at the next start, and a TPM may have no room for both halves.
            self.log_in_anew(pin)?;
            match self.unwrap_secret(id, hash, &wrapped)?[..] == *secret {
                true => Ok((hash, wrapped)),
                false => Err(HardwareError::Unfit(KeyUse::Wrapping.describe(id), "garbles data")),
            }
        };
        match wrap_with(OaepHash::Sha256) {
            Err(HardwareError::Token(_)) => wrap_with(OaepHash::Sha1),
            outcome => outcome,
        }
    }

    /// The reverse of [`wrap`](Self::wrap).
    pub fn unwrap_secret(
        &self,
        id: &[u8],
        hash: OaepHash,
        wrapped: &[u8],
    ) -> Result<Zeroizing<Vec<u8>>> {
        self.with_session(|session| {
            let key = find(session, ObjectClass::PRIVATE_KEY, KeyUse::Wrapping, id)?;
            Ok(Zeroizing::new(session.decrypt(&hash.mechanism(), key, wrapped)?))
        })
    }
}

/// Done at each use, since a handle does not outlast a login.
fn find(session: &Session, half: ObjectClass, usage: KeyUse, id: &[u8]) -> Result<ObjectHandle> {
    let kind = if matches!(usage, KeyUse::Signing) { KeyType::EC } else { KeyType::RSA };
    let wanted = [Attribute::Class(half), Attribute::KeyType(kind), Attribute::Id(id.to_vec())];
    match session.find_objects(&wanted)?[..] {
        [only] => Ok(only),
        [] => Err(HardwareError::NoKey(usage.describe(id))),
        _ => Err(HardwareError::Unfit(usage.describe(id), "is one of several")),
    }
}
