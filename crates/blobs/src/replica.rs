//! Packs as opaque objects, for copying them between a home and its remotes.

use std::fs;
use std::io::Write;

use tacita_pack::{MAX_PACK, PackId};
use tacita_store::{Home, Progress, SpaceId};

use crate::error::Result;
use crate::folder::Folder;
use crate::pack_file::PackFile;
use crate::{BlobError, Pack};

/// Whether the home has a file of the right size for `pack`. It is not read.
pub fn has_pack(home: &Home, space: SpaceId, pack: Pack) -> bool {
    fs::metadata(Folder::of(home, space).pack(pack.id))
        .is_ok_and(|file| file.is_file() && file.len() == pack.size)
}

/// The bytes of a pack, or [`BlobError::Lost`] if the home has none with that hash.
pub fn read_pack(home: &Home, space: SpaceId, id: PackId) -> Result<Vec<u8>> {
    let file = PackFile::open(Folder::of(home, space).pack(id), id)?;
    let mut bytes = vec![0; file.size()?.min(MAX_PACK + 1) as usize];
    file.read_at(&mut bytes, 0)?;
    if PackId::of(&bytes) == id { Ok(bytes) } else { Err(file.damaged()) }
}

/// Puts a copy of a pack into the home durably, in place of any other. It waits for a prune to
/// end. Bytes with another hash are refused as [`BlobError::Lost`].
pub fn adopt_pack(home: &Home, space: SpaceId, id: PackId, bytes: &[u8]) -> Result<()> {
    if PackId::of(bytes) != id {
        return Err(BlobError::Lost { pack: Some(id) });
    }
    let folder = Folder::of(home, space);
    let _no_sweep = folder.lock_shared(&Progress::default())?;
    let (mut file, draft) = folder.draft()?.into_parts();
    file.write_all(bytes).map_err(BlobError::io("write", &draft))?;
    file.sync_all().map_err(BlobError::io("sync", &draft))?;
    folder.place(draft, id)?;
    folder.sync()
}
