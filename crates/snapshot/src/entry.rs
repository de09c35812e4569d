//! What a listing says of one file, folder or link.

use std::path::{Path, PathBuf};

use minicbor::{Decode, Encode};
use tacita_blobs::Content;

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Entry {
    /// From the root, whose own path is empty.
    #[cbor(n(0), with = "raw_path")]
    pub(crate) path: PathBuf,
    #[n(1)]
    pub(crate) kind: Kind,
    #[n(2)]
    pub(crate) attributes: Attributes,
    /// The device and inode of what has several names.
    #[n(3)]
    pub(crate) shared: Option<(u64, u64)>,
    /// Of a file that was read whole and at rest.
    #[n(4)]
    pub(crate) stamp: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub(crate) enum Kind {
    #[n(0)]
    Folder,
    #[n(1)]
    File(#[n(0)] Data),
    #[n(2)]
    Symlink(#[cbor(n(0), with = "raw_path")] PathBuf),
    #[n(3)]
    Fifo,
    #[n(4)]
    Socket,
    #[n(5)]
    CharacterDevice(#[n(0)] (u32, u32)),
    #[n(6)]
    BlockDevice(#[n(0)] (u32, u32)),
}

/// A file's bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub(crate) struct Data {
    /// All that lies outside the holes.
    #[n(0)]
    pub(crate) content: Content,
    #[n(1)]
    pub(crate) holes: Vec<Hole>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Encode, Decode)]
pub(crate) struct Hole {
    #[n(0)]
    pub(crate) offset: u64,
    #[n(1)]
    pub(crate) length: u64,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Attributes {
    /// The permission, set-id and sticky bits.
    #[n(0)]
    pub(crate) mode: u16,
    #[n(1)]
    pub(crate) user: u32,
    #[n(2)]
    pub(crate) group: u32,
    #[n(3)]
    pub(crate) modified: Time,
    /// By name. Linux keeps ACLs among them.
    #[n(4)]
    pub(crate) extended: Vec<Extended>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub(crate) struct Extended {
    #[cbor(n(0), with = "minicbor::bytes")]
    pub(crate) name: Vec<u8>,
    #[cbor(n(1), with = "minicbor::bytes")]
    pub(crate) value: Vec<u8>,
}

/// As a disk has it, which may be far outside any calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Time {
    #[n(0)]
    pub(crate) seconds: i64,
    #[n(1)]
    pub(crate) nanoseconds: u32,
}

/// What no program can keep as it was while it changes or replaces a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Stamp {
    #[n(0)]
    pub(crate) inode: u64,
    #[n(1)]
    pub(crate) changed: Time,
}

impl Entry {
    pub(crate) fn data(&self) -> Option<&Data> {
        match &self.kind {
            Kind::File(data) => Some(data),
            _ => None,
        }
    }

    /// Whether it stays below its root, and its holes fit its content.
    pub(crate) fn is_well_formed(&self) -> bool {
        let path = self.path.as_os_str().as_encoded_bytes();
        (path.is_empty() || path.split(|&byte| byte == b'/').all(is_name))
            && self.data().is_none_or(Data::is_well_formed)
    }
}

pub(crate) fn is_name(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.contains(&0) && !name.contains(&b'/')
}

/// `base/path`, with no final slash for a root's empty path.
pub(crate) fn below(base: impl AsRef<Path>, path: &Path) -> PathBuf {
    if path.as_os_str().is_empty() { base.as_ref().to_owned() } else { base.as_ref().join(path) }
}

impl Data {
    pub(crate) fn size(&self) -> u64 {
        self.holes.iter().fold(self.content.len(), |size, hole| size.saturating_add(hole.length))
    }

    fn is_well_formed(&self) -> bool {
        let end = self.holes.iter().try_fold(0, |end, hole| {
            hole.offset.checked_add(hole.length).filter(|_| hole.offset >= end)
        });
        end.is_some_and(|end| end <= self.size()) && i64::try_from(self.size()).is_ok()
    }
}

impl Time {
    pub(crate) fn as_nanoseconds(self) -> i128 {
        i128::from(self.seconds) * 1_000_000_000 + i128::from(self.nanoseconds)
    }
}

/// A path as a byte string.
pub(crate) mod raw_path {
    use minicbor::{Decoder, Encoder};

    use super::{Path, PathBuf};

    pub(crate) fn encode<C, W: minicbor::encode::Write>(
        path: &Path,
        encoder: &mut Encoder<W>,
        _: &mut C,
    ) -> Result<(), minicbor::encode::Error<W::Error>> {
        encoder.bytes(path.as_os_str().as_encoded_bytes())?.ok()
    }

    pub(crate) fn decode<C>(
        decoder: &mut Decoder<'_>,
        _: &mut C,
    ) -> Result<PathBuf, minicbor::decode::Error> {
        decoder.bytes().map(path_of)
    }

    #[cfg(not(target_family = "wasm"))]
    fn path_of(bytes: &[u8]) -> PathBuf {
        tacita_platform::name::from_bytes(bytes).into()
    }

    /// A browser only shows paths.
    #[cfg(target_family = "wasm")]
    fn path_of(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }
}
