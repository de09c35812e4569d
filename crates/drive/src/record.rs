//! The records of a drive's space.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_blobs::Content;
use tacita_store::{Fingerprint, NewRecord, Record, SpaceId, Version};
use zeroize::Zeroizing;

use crate::error::{DriveError, Result};
use crate::mount::Part;
use crate::view::Named;
use crate::{DrivePath, Mount};

const FILE: &str = "file";
const PURGE: &str = "purge";
const MOUNT: &str = "mount";

/// How many hex digits of a version are shown.
const ID_DIGITS: usize = 12;

/// One version of a file.
#[derive(Debug)]
pub struct Revision {
    /// Its record's name.
    pub version: Version,
    /// The space that holds its content.
    pub space: SpaceId,
    /// Who wrote the record.
    pub author: Fingerprint,
    /// What the file was then.
    pub state: State,
    /// The version with which the file began. It follows the file through moves.
    pub(crate) lineage: Version,
    pub(crate) replaces: Vec<Version>,
    pub(crate) by_admin: bool,
    /// The shared folder whose space it lies in.
    pub(crate) mount: Option<Arc<Mount>>,
}

/// The body of a `file` record. It is whole, so a version can be read without those before it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    /// Where the file is, or was when it was removed.
    pub path: DrivePath,
    /// Its bytes.
    pub content: Content,
    /// Whether its owner could run it.
    pub executable: bool,
    /// What made this version.
    pub change: Change,
    /// When, by the device's clock. It settles nothing.
    pub time: Timestamp,
    /// That device's name.
    pub device: String,
    /// Present if the mirror made the content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) point: Option<Mark>,
}

/// The same in a shared folder. A guest has no right to replace another's record, which would let it erase one too. So
/// the body says which versions this one follows.
#[derive(Serialize, Deserialize)]
struct SharedState {
    #[serde(flatten)]
    state: State,
    follows: Vec<String>,
}

/// What made a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Content was stored.
    Saved,
    /// The file got another path.
    Moved,
    /// The file left the listing. Its versions remain.
    Removed,
    /// An earlier version became current again.
    Restored,
}

/// Says that the mirror made a file, when and from what.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    #[serde(flatten)]
    pub(crate) series: Series,
    pub(crate) device_name: String,
    pub(crate) time: Timestamp,
    pub(crate) undo: bool,
}

/// One folder of memory files on one device.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Series {
    pub(crate) device: String,
    pub(crate) folder: String,
}

/// What a record says.
pub(crate) enum Fact {
    File(Box<Revision>),
    Purge { replaces: Vec<Version>, erased: Vec<Version> },
    Placement { version: Version, replaces: Vec<Version>, space: SpaceId, at: DrivePath },
}

impl Fact {
    /// `None` for the records of others, such as packs. Only the owner's devices can close a drive with one that this
    /// release does not read.
    pub(crate) fn of(space: SpaceId, record: Record) -> Result<Option<Self>> {
        match record.by_admin {
            true => Self::parse(space, record),
            false => Ok(Self::parse(space, record).unwrap_or_default()),
        }
    }

    fn parse(space: SpaceId, record: Record) -> Result<Option<Self>> {
        let Record { version, author, by_admin, may_delete, kind, id, replaces, body, .. } = record;
        let parse = |text: &str| text.parse::<Version>().map_err(|_| DriveError::Newer);
        Ok(Some(match kind.as_str() {
            FILE => Self::File(Box::new(Revision {
                version,
                space,
                author,
                state: serde_json::from_slice(&body).map_err(|_| DriveError::Newer)?,
                lineage: if id.is_empty() { version } else { parse(&id)? },
                replaces,
                by_admin,
                mount: None,
            })),
            MOUNT if by_admin => Self::Placement {
                version,
                replaces,
                space: id.parse().map_err(|_| DriveError::Newer)?,
                at: serde_json::from_slice(&body).map_err(|_| DriveError::Newer)?,
            },
            PURGE if may_delete => {
                let erased: Vec<&str> =
                    serde_json::from_slice(&body).map_err(|_| DriveError::Newer)?;
                Self::Purge {
                    replaces,
                    erased: erased.into_iter().map(parse).collect::<Result<_>>()?,
                }
            }
            _ => return Ok(None),
        }))
    }

    /// What a record of a shared folder says, as the drive shows it. Others write these, so one that makes no sense is
    /// passed over, and none is believed about who made it.
    pub(crate) fn mounted(mount: &Arc<Mount>, record: Record, device: String) -> Option<Self> {
        if record.kind != FILE {
            return Self::of(mount.space, record)
                .ok()?
                .filter(|it| matches!(it, Self::Purge { .. }));
        }
        let SharedState { state, follows } = serde_json::from_slice(&record.body).ok()?;
        let path = mount.at.join(state.path.as_str()).ok().filter(|path| *path != mount.at)?;
        Some(Self::File(Box::new(Revision {
            version: record.version,
            space: mount.space,
            author: record.author,
            by_admin: record.by_admin,
            state: State { path, device, point: None, ..state },
            lineage: if record.id.is_empty() { record.version } else { record.id.parse().ok()? },
            replaces: follows.iter().filter_map(|version| version.parse().ok()).collect(),
            mount: Some(Arc::clone(mount)),
        })))
    }
}

impl Revision {
    /// The start of its version, as people see and type it.
    pub fn id(&self) -> String {
        self.version.to_string()[..ID_DIGITS].to_owned()
    }

    pub(crate) fn within(&self) -> Option<SpaceId> {
        self.mount.as_ref().map(|mount| mount.space)
    }

    pub(crate) fn named(&self) -> Named {
        (self.within(), self.version)
    }

    pub(crate) fn replaced(&self) -> impl Iterator<Item = Named> {
        self.replaces.iter().map(|version| (self.within(), *version))
    }

    pub(crate) fn part(&self) -> Part {
        Part { space: self.space, mount: self.mount.clone() }
    }

    pub(crate) fn has_id(&self, typed: &str) -> bool {
        !typed.is_empty() && self.version.to_string().starts_with(&typed.to_ascii_lowercase())
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.state.change == Change::Removed
    }

    /// Whether nothing but their making tells the two apart.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.state.path == other.state.path
            && self.is_removed() == other.is_removed()
            && self.state.holds_the_same(&other.state)
    }
}

impl State {
    pub(crate) fn holds_the_same(&self, other: &Self) -> bool {
        self.content == other.content && self.executable == other.executable
    }

    /// With no `lineage`, the record begins one.
    pub(crate) fn record(&self, lineage: Option<Version>, replaces: Vec<Version>) -> NewRecord {
        let id = lineage.map(|first| first.to_string()).unwrap_or_default();
        NewRecord::new(FILE, id, replaces, json(self))
    }

    /// Like [`Self::record`], for the shared folder that the file lies in.
    pub(crate) fn record_in(
        &self,
        mount: &Mount,
        lineage: Option<Version>,
        follows: &[Version],
    ) -> NewRecord {
        let path = DrivePath::part(self.path.below(&mount.at).unwrap_or_default());
        let state = Self { path, device: String::new(), point: None, ..self.clone() };
        let follows = follows.iter().map(Version::to_string).collect();
        let id = lineage.map(|first| first.to_string()).unwrap_or_default();
        NewRecord::new(FILE, id, Vec::new(), json(&SharedState { state, follows }))
    }
}

/// Says that the drive shows the shared folder in `space` at a path.
pub(crate) fn placement(space: SpaceId, at: &DrivePath, replaces: Vec<Version>) -> NewRecord {
    NewRecord::new(MOUNT, space.to_string(), replaces, json(at))
}

/// A tombstone. It also replaces what the erased versions did, which they can no longer say.
pub(crate) fn purge(replaces: Vec<Version>, erased: Vec<Version>) -> NewRecord {
    let body = json(&Vec::from_iter(erased.iter().map(Version::to_string)));
    NewRecord::new(PURGE, "", replaces, body).erasing(erased)
}

pub(crate) fn json(value: &impl Serialize) -> Zeroizing<Vec<u8>> {
    Zeroizing::new(serde_json::to_vec(value).expect("every key and path is a string"))
}
