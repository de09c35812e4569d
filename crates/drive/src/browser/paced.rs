//! Saving and reading with pauses, in which a browser's worker answers other calls.

use tacita_blobs::{BlobError, Blobs, Content, Writer};
use tacita_store::Progress;

use crate::mount::store_of;
use crate::{Drive, DriveError, DrivePath, Entry, Revision};

impl Drive<'_> {
    /// Like [`save_from`](Self::save_from). Nothing is recorded before `stored` says that every
    /// pack is. See [`Writer::put_paced`] for the rest.
    pub async fn save_paced<E: From<DriveError> + From<BlobError>>(
        &self,
        path: DrivePath,
        next: impl AsyncFnMut() -> Result<Option<Vec<u8>>, E>,
        pause: impl AsyncFn(u64) -> Result<(), E>,
        stored: impl Future<Output = Result<(), E>>,
    ) -> Result<Entry, E> {
        let (part, progress) = (self.room_for(&path)?, Progress::default());
        let blobs = Blobs::open(part.store(self.store), part.space)?;
        let writer = blobs.writer(&progress)?;
        let content = writer.put_paced(next, pause).await?;
        stored.await?;
        Ok(self.publish_one(&part, &writer, path, content)?)
    }

    /// Gives `take` each checked piece of `file` in turn, for as long as it answers `true`.
    pub async fn read_paced<E: From<BlobError>>(
        &self,
        file: &Revision,
        take: impl AsyncFnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<(), E> {
        let blobs = Blobs::open(store_of(file.mount.as_deref(), self.store), file.space)?;
        blobs.read_paced(&file.state.content, take).await
    }

    pub(crate) fn copy_content(&self, file: &Revision, to: &Writer) -> Result<Content, DriveError> {
        let blobs = Blobs::open(store_of(file.mount.as_deref(), self.store), file.space)?;
        Ok(blobs.copy(&file.state.content, to)?)
    }
}
