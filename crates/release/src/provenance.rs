//! The running binary's check of itself. It finds damage and mix-ups. Whoever alters a binary on
//! purpose can alter this check too.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::OnceLock;
use std::{env, fmt};

use tacita_core::Fingerprint;

use crate::{MANIFEST, Manifest, sha256_of};

/// Where this release's archives are published, if the build was told.
pub const ADDRESS: Option<&str> = option_env!("TACITA_RELEASE_URL");
/// The fingerprint of the keys that sign releases.
const KEY: Option<&str> = option_env!("TACITA_RELEASE_KEY");
/// Stands in for the key in a debug build, for the tests. A release build never reads it.
pub const DEBUG_KEY_VARIABLE: Option<&str> =
    if cfg!(debug_assertions) { Some("TACITA_DEBUG_RELEASE_KEY") } else { None };

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LARGEST_MANIFEST: u64 = 1 << 20;

/// Where a binary comes from.
#[derive(Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The signed manifest lists it. With the signer.
    Genuine(Fingerprint),
    /// It was built without a release key.
    BuiltLocally,
    /// The manifest does not list it, or does not verify. With the reason.
    Altered(String),
    /// There is nothing to compare it with. With the reason.
    Unchecked(String),
}

impl Provenance {
    /// Of this process. Its binary is hashed once at most.
    pub fn own() -> Self {
        static DIGEST: OnceLock<String> = OnceLock::new();
        let stand_in = DEBUG_KEY_VARIABLE.and_then(|name| env::var(name).ok());
        let Some(key) = KEY.or(stand_in.as_deref()) else { return Self::BuiltLocally };
        let Ok(key) = key.parse() else {
            return Self::Altered("its release key is no fingerprint".to_owned());
        };
        let judge = || {
            let path = env::current_exe()?;
            // A package manager links to the binary, and the manifest lies beside the real one.
            let path = path.canonicalize().unwrap_or(path);
            let manifest = read_manifest(&path.with_file_name(MANIFEST))?;
            if DIGEST.get().is_none() {
                // On Linux this is what runs, even if the path now names another file.
                let digest =
                    sha256_of(Path::new("/proc/self/exe")).or_else(|_| sha256_of(&path))?;
                DIGEST.get_or_init(|| digest);
            }
            Ok(Self::of(DIGEST.get().map_or("", String::as_str), &manifest, key))
        };
        judge().unwrap_or_else(|error: io::Error| {
            Self::Unchecked(format!("{MANIFEST} cannot be read beside it: {error}"))
        })
    }

    fn of(digest: &str, manifest: &[u8], key: Fingerprint) -> Self {
        match Manifest::verify(manifest, key) {
            Err(error) => Self::Altered(error.to_string()),
            // An upgrade replaces the manifest while the former binary still runs.
            Ok(Manifest { version, .. }) if version != VERSION => {
                Self::Unchecked(format!("it is release {VERSION}, and {MANIFEST} is of {version}"))
            }
            Ok(manifest) if manifest.binaries.values().any(|it| it == digest) => Self::Genuine(key),
            Ok(_) => Self::Altered(format!("the manifest of {VERSION} does not list its SHA-256")),
        }
    }
}

impl fmt::Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Genuine(key) => write!(f, "genuine: release {VERSION}, signed by {key:.16}"),
            Self::BuiltLocally => write!(f, "built locally, so no release vouches for it"),
            Self::Altered(why) => write!(f, "altered: {why}"),
            Self::Unchecked(why) => write!(f, "not checked: {why}"),
        }
    }
}

fn read_manifest(path: &Path) -> io::Result<Vec<u8>> {
    // Opening a FIFO would block.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST_MANIFEST).read_to_end(&mut bytes).and(Ok(bytes))
}
