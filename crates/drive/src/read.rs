//! Reading a file's content.

use std::io::Write;

use tacita_blobs::{BlobError, Blobs};
use tacita_store::Progress;

use crate::error::{DriveError, Result};
use crate::mount::store_of;
use crate::{Drive, Revision};

impl Drive<'_> {
    /// Gives one version's bytes to `sink`. Only `Ok` says that they were whole.
    pub fn read(&self, file: &Revision, sink: &mut dyn Write, progress: &Progress) -> Result<()> {
        let blobs = Blobs::open(store_of(file.mount.as_deref(), self.store), file.space)?;
        blobs.read(&file.state.content, sink, progress).map_err(unreadable(file))
    }
}

pub(crate) fn unreadable(file: &Revision) -> impl Fn(BlobError) -> DriveError {
    |cause| DriveError::Unreadable { path: file.state.path.clone(), cause }
}
