//! Records as features see them.

use std::fmt;

use tacita_core::{Evidence, Fingerprint, Header, LogId, OpenSpace, Version};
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
    lookup_key: Option<Vec<u8>>,
    pub(crate) erases: Vec<Version>,
}

impl NewRecord {
    /// A record that is not indexed.
    pub fn new(
        kind: impl Into<String>,
        id: impl Into<String>,
        replaces: Vec<Version>,
        body: Zeroizing<Vec<u8>>,
    ) -> Self {
        Self {
            kind: kind.into(),
            id: id.into(),
            replaces,
            body,
            lookup_key: None,
            erases: Vec::new(),
        }
    }

    /// Lets [`Store::find`](crate::Store::find) find the record by `key`. The disk shows which
    /// records share a key, but not the key.
    pub fn indexed_by(self, key: Vec<u8>) -> Self {
        Self { lookup_key: Some(key), ..self }
    }

    /// Makes the record a tombstone: the bodies of `versions` are erased for good, on every device
    /// and remote that it reaches, and readers see it as replacing them.
    ///
    /// An erased record is not read, and so replaces nothing any more. Name a thing's every version.
    pub fn erasing(self, versions: Vec<Version>) -> Self {
        Self { erases: versions, ..self }
    }

    pub(crate) fn split(self, space: &OpenSpace) -> (Header, Zeroizing<Vec<u8>>) {
        let Self { kind, id, replaces, body, lookup_key, erases } = self;
        let tag = lookup_key.map(|key| space.lookup_tag(&key));
        let erases = Some(erases).filter(|erases| !erases.is_empty());
        (Header { kind, id, tag, replaces, erases, formerly: None }, body)
    }
}

/// A stored record, opened and authenticated.
pub struct Record {
    /// Its name. After a log has forked, two records may have the same, and the same content.
    pub version: Version,
    /// Whose log it is in.
    pub author: Fingerprint,
    /// Whether that is one of the owner's devices. What any other author wrote is not to be
    /// believed about the owner, and must not make a view fail.
    pub by_admin: bool,
    /// Whether the author wrote it with the delete right.
    pub may_delete: bool,
    /// That log.
    pub log: LogId,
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
