//! The key file: a device's seeds, sealed under one wrapping key that a keystore guards.

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};
use zeroize::Zeroizing;

use crate::secret::Secret;
use crate::{
    DeviceSeed, EnclaveGuard, Error, Fingerprint, OwnerSeed, Stretching, TokenGuard, seal, wire,
};

const WHAT: &str = "key file";
const DEVICE_CONTEXT: &[u8] = b"device";
const OWNER_CONTEXT: &[u8] = b"owner seed";
const SMALLEST_IDENTITY: usize = 256;

/// The one key that a keystore guards.
pub struct WrappingKey(pub(crate) Secret);

impl WrappingKey {
    /// A new key.
    pub fn random() -> Result<Self, Error> {
        Secret::random().map(Self)
    }

    /// The key that a keystore handed back.
    pub fn from_slice(bytes: &[u8]) -> Result<Self, Error> {
        Secret::from_slice("wrapping key", bytes).map(Self)
    }

    /// The bytes for a keystore to keep.
    pub fn expose(&self) -> &[u8; 32] {
        self.0.expose()
    }
}

/// Where the wrapping key comes from.
pub enum Guard {
    /// It lies in the key file itself, so only the file's mode protects it.
    File(WrappingKey),
    /// It is stretched from a passphrase.
    Passphrase(Stretching),
    /// The operating system's keychain holds it under this account.
    Keychain(String),
    /// A PKCS#11 token decrypts it.
    Token(Box<TokenGuard>),
    /// The Secure Enclave decrypts it.
    Enclave(EnclaveGuard),
}

impl Guard {
    fn encode(&self) -> (&'static str, Zeroizing<Vec<u8>>) {
        let (name, parameters) = match self {
            Self::File(key) => ("file", key.expose().to_vec()),
            Self::Passphrase(stretching) => ("passphrase", wire::cbor(stretching)),
            Self::Keychain(account) => ("keychain", wire::cbor(account)),
            Self::Token(token) => ("pkcs11", wire::cbor(token)),
            Self::Enclave(enclave) => ("enclave", wire::cbor(enclave)),
        };
        (name, Zeroizing::new(parameters))
    }

    fn decode(name: &str, parameters: &[u8]) -> Result<Self, Error> {
        match name {
            "file" => WrappingKey::from_slice(parameters).map(Self::File),
            "passphrase" => wire::from_cbor(WHAT, parameters).map(Self::Passphrase),
            "keychain" => wire::from_cbor(WHAT, parameters).map(Self::Keychain),
            "pkcs11" => wire::from_cbor(WHAT, parameters).map(Self::Token),
            "enclave" => wire::from_cbor(WHAT, parameters).map(Self::Enclave),
            _ => Err(Error::Unknown(format!("the keystore {name:?}"))),
        }
    }
}

/// Who this device is, and whom it trusts.
pub struct Identity {
    /// The device's seed.
    pub seed: DeviceSeed,
    /// The owner. Everything in the home must lead back to this fingerprint.
    pub owner: Fingerprint,
    /// What the owner calls the device.
    pub name: String,
}

impl Identity {
    /// The seed, the owner and the name, padded. A renewed seed follows a zero byte, which no name
    /// holds. These bytes are as secret as the seed, and say nothing of a held key.
    pub fn to_bytes(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let DeviceSeed { home, member, .. } = &self.seed;
        let mut pieces = vec![&home.expose()[..], self.owner.as_bytes(), self.name.as_bytes()];
        pieces.extend(member.iter().flat_map(|member| [&[0][..], member.expose()]));
        seal::pad("device's name", SMALLEST_IDENTITY, &pieces)
    }

    /// The reverse of [`Self::to_bytes`].
    pub fn from_bytes(padded: &[u8]) -> Result<Self, Error> {
        let rest = seal::unpad(WHAT, padded)?;
        let (seed, rest) = rest.split_at_checked(32).ok_or(Error::Malformed(WHAT))?;
        let (owner, rest) = rest.split_first_chunk().ok_or(Error::Malformed(WHAT))?;
        let mut parts = rest.splitn(2, |byte| *byte == 0);
        let name = parts.next().unwrap_or_default();
        let member = parts.next().map(|member| Secret::from_slice(WHAT, member)).transpose()?;
        Ok(Self {
            seed: DeviceSeed::new(Secret::from_slice(WHAT, seed)?, member),
            owner: Fingerprint::from_bytes(*owner),
            name: str::from_utf8(name).map_err(|_| Error::Malformed(WHAT))?.to_owned(),
        })
    }
}

/// A key file whose checksum holds.
pub struct KeyFile {
    guard: Guard,
    identity: ByteVec,
    /// Sealed apart, so that daily use never decrypts it and dropping it needs no key.
    owner_seed: Option<ByteVec>,
}

#[derive(Encode, Decode)]
struct Layout<'a> {
    #[b(0)]
    keystore: &'a str,
    #[cbor(b(1), with = "minicbor::bytes")]
    parameters: &'a [u8],
    #[n(2)]
    owner_seed: Option<ByteVec>,
    #[n(3)]
    identity: ByteVec,
}

impl KeyFile {
    /// Seals the seeds under `key`, which `guard` must yield.
    pub fn seal(
        guard: Guard,
        key: &WrappingKey,
        identity: &Identity,
        owner_seed: Option<&OwnerSeed>,
    ) -> Result<Self, Error> {
        let seal_seed = |seed: &OwnerSeed| seal::seal(&key.0, OWNER_CONTEXT, seed.expose());
        Ok(Self {
            guard,
            identity: seal::seal(&key.0, DEVICE_CONTEXT, &identity.to_bytes()?)?.into(),
            owner_seed: owner_seed.map(seal_seed).transpose()?.map(ByteVec::from),
        })
    }

    /// Parses a file. Its checksum is what tells damage from a wrong passphrase.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (object, stored) = bytes.split_last_chunk().ok_or(Error::Malformed(WHAT))?;
        if checksum(object) != *stored {
            return Err(Error::Altered(WHAT));
        }
        let Layout { keystore, parameters, owner_seed, identity } =
            wire::from_cbor(WHAT, wire::content(WHAT, object)?)?;
        Ok(Self { guard: Guard::decode(keystore, parameters)?, identity, owner_seed })
    }

    /// The file's content.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        let (keystore, parameters) = self.guard.encode();
        let (owner_seed, identity) = (self.owner_seed.clone(), self.identity.clone());
        // Roomy enough never to grow, which would leave a copy of a file keystore's key.
        let mut bytes = Zeroizing::new(Vec::with_capacity(identity.len() + parameters.len() + 512));
        bytes.push(wire::FORMAT_VERSION);
        let layout = Layout { keystore, parameters: &parameters, owner_seed, identity };
        minicbor::encode(layout, &mut *bytes).expect("writing to a vector cannot fail");
        let checksum = checksum(&bytes);
        bytes.extend_from_slice(&checksum);
        bytes
    }

    /// Where the wrapping key comes from.
    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Whether the owner's seed is still in the file.
    pub fn holds_owner_seed(&self) -> bool {
        self.owner_seed.is_some()
    }

    /// Opens the owner's seed, if it is still in the file.
    pub fn open_owner_seed(&self, key: &WrappingKey) -> Result<Option<OwnerSeed>, Error> {
        let Some(sealed) = &self.owner_seed else { return Ok(None) };
        let seed = seal::open(WHAT, &key.0, OWNER_CONTEXT, sealed)?;
        Ok(Some(OwnerSeed(Secret::from_slice(WHAT, &seed)?)))
    }

    /// The same file without the owner's seed.
    pub fn without_owner_seed(self) -> Self {
        Self { owner_seed: None, ..self }
    }

    /// Opens the device's part. [`Error::Altered`] means that `key` is not the file's key.
    pub fn open(&self, key: &WrappingKey) -> Result<Identity, Error> {
        Identity::from_bytes(&seal::open(WHAT, &key.0, DEVICE_CONTEXT, &self.identity)?)
    }
}

fn checksum(object: &[u8]) -> [u8; 32] {
    blake3::derive_key("tacita v1 key file checksum", object)
}
