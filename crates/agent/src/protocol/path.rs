//! Paths in JSON.

use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use tacita_platform::name;

use crate::Failure;

/// A path that passes through JSON without loss: a string if it is UTF-8, and otherwise `{"bytes": base64}`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Spelling", try_from = "Spelling")]
pub struct RawPath(pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes { bytes: String },
}

impl RawPath {
    /// `path` from the working folder, which the daemon does not share. Links are not followed.
    pub fn absolute(path: impl AsRef<Path>) -> Result<Self, Failure> {
        let path = path.as_ref();
        let unusable = |error| Failure::io(format!("use the path {path:?}"), &error);
        std::path::absolute(path).map(Self).map_err(unusable)
    }
}

impl Deref for RawPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl From<RawPath> for Spelling {
    fn from(RawPath(path): RawPath) -> Self {
        let as_bytes = |path: OsString| Self::Bytes {
            bytes: BASE64_STANDARD.encode(path.into_encoded_bytes()),
        };
        path.into_os_string().into_string().map_or_else(as_bytes, Self::Text)
    }
}

impl TryFrom<Spelling> for RawPath {
    type Error = base64::DecodeError;

    fn try_from(spelling: Spelling) -> Result<Self, Self::Error> {
        Ok(Self(match spelling {
            Spelling::Text(text) => text.into(),
            Spelling::Bytes { bytes } => name::from_bytes(BASE64_STANDARD.decode(bytes)?).into(),
        }))
    }
}
