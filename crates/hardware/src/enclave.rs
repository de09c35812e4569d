//! The Secure Enclave. This is type-checked, and has never run.

use security_framework::access_control::{ProtectionMode, SecAccessControl};
use security_framework::item::{ItemSearchOptions, KeyClass, Location, Reference, SearchResult};
use security_framework::key::{Algorithm, GenerateKeyOptions, KeyType, SecKey, Token};
use security_framework::passwords::AccessControlOptions;
use zeroize::Zeroizing;

use crate::{HardwareError, Result};

const ECIES: Algorithm = Algorithm::ECIESEncryptionCofactorVariableIVX963SHA256AESGCM;

/// Makes a key under the new `label`, and encrypts `secret` to it. The key asks for nobody's
/// presence, and works from the first unlock after a start, so that an agent can run unattended.
pub fn wrap(label: &str, secret: &[u8]) -> Result<Vec<u8>> {
    let access = SecAccessControl::create_with_protection(
        Some(ProtectionMode::AccessibleAfterFirstUnlockThisDeviceOnly),
        AccessControlOptions::PRIVATE_KEY_USAGE.bits(),
    );
    let mut options = GenerateKeyOptions::default();
    (options.set_key_type(KeyType::ec_sec_prime_random()).set_size_in_bits(256))
        .set_label(label)
        .set_token(Token::SecureEnclave)
        .set_location(Location::DataProtectionKeychain)
        .set_access_control(access.map_err(failed)?);
    let public = SecKey::new(&options).map_err(failed)?.public_key();
    let public = public.ok_or_else(|| failed("its key has no public half"))?;
    let wrapped = public.encrypt_data(ECIES, secret).map_err(failed)?;
    // Nothing may come to depend on a key that cannot be found again.
    match unwrap_secret(label, &wrapped)?[..] == *secret {
        true => Ok(wrapped),
        false => Err(failed("its key garbles data")),
    }
}

/// The reverse of [`wrap`].
pub fn unwrap_secret(label: &str, wrapped: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
    find(label)?.decrypt_data(ECIES, wrapped).map(Zeroizing::new).map_err(failed)
}

/// Destroys the key.
pub fn remove(label: &str) -> Result<()> {
    search(label).delete().map_err(failed)
}

fn find(label: &str) -> Result<SecKey> {
    match search(label).load_refs(true).search().map_err(failed)?.pop() {
        Some(SearchResult::Ref(Reference::Key(key))) => Ok(key),
        _ => Err(failed("it does not hold this home's key")),
    }
}

fn search(label: &str) -> ItemSearchOptions {
    let mut search = ItemSearchOptions::new();
    search.key_class(KeyClass::private()).label(label).ignore_legacy_keychains();
    search
}

fn failed(cause: impl ToString) -> HardwareError {
    HardwareError::Enclave(cause.to_string())
}
