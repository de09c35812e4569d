//! Files that are nothing but a key.
//!
//! Settings that hold a secret among other things, such as `.env` or a kubeconfig, are not among
//! them: those are scrubbed when read, and restored when written back.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use zeroize::Zeroizing;

use super::scope::resolve;

/// These end a file's path, or that of a folder above it.
const PLACES: &[&str] = &[
    ".aws/cli/cache",
    ".aws/credentials",
    ".aws/sso/cache",
    ".azure/accessTokens.json",
    ".azure/msal_token_cache.json",
    ".config/solana/id.json",
    ".ethereum/keystore",
    ".git-credentials",
    ".gnupg/private-keys-v1.d",
    ".gnupg/secring.gpg",
    ".local/share/keyrings",
    ".ssh/id_dsa",
    ".ssh/id_ecdsa",
    ".ssh/id_ed25519",
    ".ssh/id_rsa",
    "gcloud/access_tokens.db",
    "gcloud/application_default_credentials.json",
    "gcloud/credentials.db",
    "gcloud/legacy_credentials",
];
const KEYSTORE_EXTENSIONS: &[&str] =
    &["jceks", "jks", "kdbx", "keychain-db", "keystore", "p12", "pfx"];
/// Keystores by extension that hold only what is public.
const PUBLIC_KEYSTORES: &[&str] = &["cacerts", "debug.keystore", "truststore"];
const KEY_FOLDERS: &[&str] = &[".aws", ".gnupg", ".ssh"];
/// Enough to get past a certificate chain in front of a key.
const HEAD: u64 = 64 * 1024;

/// Whether `path`, or what it links to, is a key file or a folder kept for them.
pub(super) fn is_key_file(path: &Path) -> bool {
    let target = resolve(path);
    if in_key_place(path) || in_key_place(&target) {
        return true;
    }
    match fs::metadata(&target) {
        Ok(found) if found.is_file() => is_keystore(&target) || holds_key(&target),
        Ok(found) if found.is_dir() => KEY_FOLDERS.iter().any(|folder| target.ends_with(folder)),
        _ => false,
    }
}

/// A container that the scrubber cannot see into, so its name must decide.
pub(super) fn is_keystore(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let public = PUBLIC_KEYSTORES.iter().any(|public| name.contains(public));
    (has_extension(path, KEYSTORE_EXTENSIONS) && !public) || name == "wallet.dat"
}

pub(super) fn has_key_extension(path: &Path) -> bool {
    has_extension(path, &["key", "pem"])
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

fn in_key_place(path: &Path) -> bool {
    path.ancestors().any(|ancestor| PLACES.iter().any(|place| ancestor.ends_with(place)))
}

fn holds_key(path: &Path) -> bool {
    let mut head = Zeroizing::new(Vec::with_capacity(HEAD as usize));
    if File::open(path).and_then(|file| file.take(HEAD).read_to_end(&mut head)).is_err() {
        return false;
    }
    let head = Zeroizing::new(encoding_rs::UTF_8.decode(&head).0.into_owned());
    let lines = head.split(['\n', '\r']).map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    match lines.next() {
        Some(first) if opens_key(first) => true,
        Some(first) if first.starts_with("-----BEGIN ") || has_key_extension(path) => {
            lines.any(opens_key)
        }
        Some(first) if first.starts_with('{') => is_json_key(&head),
        _ => false,
    }
}

fn opens_key(line: &str) -> bool {
    (line.starts_with("-----BEGIN ") && line.contains("PRIVATE KEY"))
        || line.starts_with("AGE-SECRET-KEY-")
        || line.starts_with("PuTTY-User-Key-File-")
}

/// A Google service account or an Ethereum keystore. Both are small; a schema that names them is not.
fn is_json_key(text: &str) -> bool {
    let holds = |marks: &[&str]| marks.iter().all(|mark| text.contains(mark));
    text.len() < 8 * 1024
        && (holds(&["\"service_account\"", "\"private_key\"", "PRIVATE KEY-----"])
            || holds(&["\"ciphertext\"", "\"kdfparams\"", "\"mac\""]))
}
