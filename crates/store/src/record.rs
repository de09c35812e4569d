//! Records as features see them.

use std::fmt;

use tacita_core::{Evidence, Fingerprint, Version};
use zeroize::Zeroizing;

/// A record to append.
pub struct NewRecord {
    /// What the body holds.
    pub kind: String,
    /// The thing of which this record is a version.
    pub id: String,
    /// The versions that it supersedes.
    pub replaces: Vec<Version>,
    /// Its content.
    pub body: Zeroizing<Vec<u8>>,
    pub(crate) lookup_key: Option<Vec<u8>>,
}

impl NewRecord {
    /// A record that is not indexed.
    pub fn new(
        kind: impl Into<String>,
        id: impl Into<String>,
        replaces: Vec<Version>,
        body: Zeroizing<Vec<u8>>,
    ) -> Self {
        Self { kind: kind.into(), id: id.into(), replaces, body, lookup_key: None }
    }

    /// Lets [`Store::find`](crate::Store::find) find the record by `key`. The disk shows which
    /// records share a key, but not the key.
    pub fn indexed_by(self, key: Vec<u8>) -> Self {
        Self { lookup_key: Some(key), ..self }
    }
}

/// A stored record, opened and authenticated.
pub struct Record {
    /// Its name.
    pub version: Version,
    /// Whose log it is in.
    pub author: Fingerprint,
    /// Its index in that log, from 0.
    pub position: u64,
    /// What the body holds.
    pub kind: String,
    /// The thing of which it is a version.
    pub id: String,
    /// The versions that it supersedes.
    pub replaces: Vec<Version>,
    /// Its content.
    pub body: Zeroizing<Vec<u8>>,
    /// What ties the body to the version.
    pub evidence: Evidence,
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Record").field("version", &self.version))
            .field("position", &self.position)
            .field("kind", &self.kind)
            .finish_non_exhaustive()
    }
}
