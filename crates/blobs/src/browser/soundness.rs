//! Whether a pack on the shelf can be relied on.
//!
//! One that this member wrote, or has read in full before, need only still be there. Any other is
//! read in full, and then listed again, which is how the next writer knows.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::error::Result;
use crate::index::{Index, IndexedPack};
use crate::pack_file::PackFile;
use crate::{BlobError, Blobs, Pack};

/// The verdicts of one writer. Each pack is judged once, when it is first needed.
pub(crate) struct Soundness<'a> {
    blobs: &'a Blobs<'a>,
    index: Arc<Index>,
    verdicts: Vec<OnceCell<bool>>,
}

impl<'a> Soundness<'a> {
    pub(crate) fn new(blobs: &'a Blobs<'a>, index: Arc<Index>) -> Self {
        Self { blobs, verdicts: vec![OnceCell::new(); index.packs.len()], index }
    }

    /// A pack that cannot be read, for whatever reason, is not sound.
    pub(crate) fn is_sound(&self, slot: usize) -> bool {
        *self.verdicts[slot].get_or_init(|| self.judge(&self.index.packs[slot]).is_ok())
    }

    /// The packs that this writer was the first here to find sound.
    pub(crate) fn newly_relied_on(&self) -> impl Iterator<Item = Pack> {
        (self.index.packs.iter().zip(&self.verdicts))
            .filter(|(pack, verdict)| verdict.get() == Some(&true) && !pack.listing.is_vouched_for)
            .map(|(pack, _)| pack.listing.pack)
    }

    fn judge(&self, pack: &IndexedPack) -> Result<()> {
        let Pack { id, size } = pack.listing.pack;
        let file = PackFile::open(self.blobs.folder.pack(id), id)?;
        let is_sound = if pack.listing.is_vouched_for {
            file.size()? == size
        } else {
            file.check_hash()?;
            // Another member could have sealed anything under a chunk's id.
            self.blobs.undecodable(pack, &file)?.is_empty()
        };
        if is_sound { Ok(()) } else { Err(BlobError::Lost { pack: Some(id) }) }
    }
}
