//! Places that keep named bytes, and know nothing else.

#[cfg(not(target_family = "wasm"))]
mod folder;
#[cfg(not(target_family = "wasm"))]
mod http;
#[cfg(not(target_family = "wasm"))]
mod s3;

use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;

#[cfg(not(target_family = "wasm"))]
pub use folder::Folder;
#[cfg(not(target_family = "wasm"))]
pub use http::{busy_http_agent, http_agent, unanswered};
#[cfg(not(target_family = "wasm"))]
pub use s3::S3;

/// A listing of more objects than this is refused.
const MOST_OBJECTS: usize = 500_000;

type Result<T> = std::result::Result<T, ObjectError>;

/// A remote's storage. Names are paths with `/`. Nothing that it answers is trusted.
pub trait Objects: Send + Sync {
    /// Makes the folder or bucket, if it is not there.
    fn prepare(&self) -> Result<()>;

    /// Every object under `folder`, which is empty or ends in `/`.
    fn list(&self, folder: &str) -> Result<Vec<Entry>>;

    /// An object, cut off after `limit` bytes. `None` if there is none.
    fn get(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>>;

    /// Stores or replaces an object: durably and whole, or not at all.
    fn put(&self, name: &str, bytes: &[u8]) -> Result<()>;

    /// Removes an object, if it is there.
    fn delete(&self, name: &str) -> Result<()>;

    /// Clears away what a killed writer left.
    fn tidy(&self) {}
}

/// Storage whose objects need not pass through memory whole.
pub trait Streams: Objects {
    /// Like [`Objects::put`], with the content of `file`, which is at its start.
    fn put_file(&self, name: &str, file: &File) -> Result<()>;

    /// Starts to read `range`, which is not empty. `None` if there is no such object. The reader
    /// ends early if the object does.
    fn read(&self, name: &str, range: Range<u64>) -> Result<Option<Box<dyn Read + Send>>>;
}

/// An object in a listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its whole name.
    pub name: String,
    /// Its length.
    pub size: u64,
    /// Changes when the object is written. It is a hint, and no proof of content.
    pub stamp: String,
}

/// Why storage did not do what was asked. It never holds a signed URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct ObjectError {
    /// What can be done about it.
    pub obstacle: Obstacle,
    /// What happened.
    pub cause: String,
    detail: Option<Arc<dyn Error + Send + Sync>>,
}

impl ObjectError {
    /// The storage's own error behind this one, if there is one of that type.
    pub fn detail<E: Error + 'static>(&self) -> Option<&E> {
        self.detail.as_deref()?.downcast_ref()
    }
}

/// The families of [`ObjectError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The network or the server failed, and may not next time.
    Passing,
    /// The folder or bucket is not there.
    Absent,
    /// The credentials or permissions do not suffice.
    Denied,
    /// There is no room.
    Full,
    /// Anything else that trying again would not change.
    Lasting,
}

impl Obstacle {
    /// An error of this family.
    pub fn because(self, cause: impl ToString) -> ObjectError {
        ObjectError { obstacle: self, cause: cause.to_string(), detail: None }
    }

    /// An error of this family, from which a caller can take `detail` again.
    pub fn with_detail(self, detail: impl Error + Send + Sync + 'static) -> ObjectError {
        ObjectError { obstacle: self, cause: detail.to_string(), detail: Some(Arc::new(detail)) }
    }
}

/// Refuses a listing that has grown past the limit.
pub fn check_count(entries: &[Entry]) -> Result<()> {
    if entries.len() > MOST_OBJECTS {
        return Err(Obstacle::Lasting.because(format!("it holds over {MOST_OBJECTS} objects")));
    }
    Ok(())
}
