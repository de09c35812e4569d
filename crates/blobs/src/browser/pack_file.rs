//! One pack on the shelf.

use tacita_pack::PackId;

use crate::BlobError;
use crate::error::Result;
use crate::folder::Folder;

pub(crate) struct PackFile {
    pub(crate) id: PackId,
    folder: Folder,
}

impl PackFile {
    pub(crate) fn open(folder: Folder, id: PackId) -> Result<Self> {
        Ok(Self { id, folder })
    }

    pub(crate) fn size(&self) -> Result<u64> {
        self.folder.shelf.size(self.folder.space, self.id)
    }

    pub(crate) fn read_outline_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.folder.shelf.read_outline_at(self.folder.space, self.id, buffer, offset)
    }

    pub(crate) fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.folder.shelf.read_at(self.folder.space, self.id, buffer, offset)
    }

    pub(crate) fn damaged(&self) -> BlobError {
        self.folder.shelf.forget(self.id);
        BlobError::Lost { pack: Some(self.id) }
    }
}
