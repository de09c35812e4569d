//! Bounds the bytes of all the requests that this process holds at once.

use bytes::Bytes;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Refusal;

/// The largest body, once decompressed.
pub(super) const MAX_BODY: usize = 128 << 20;
/// The first bytes of each body come out of a pool of their own, so that huge ones cannot crowd out the usual.
const USUAL_BODY: usize = 1 << 20;

static USUAL: Semaphore = Semaphore::const_new(64 << 20);
static LARGE: Semaphore = Semaphore::const_new(160 << 20);

/// The right to hold some bytes, given back on drop.
#[derive(Default)]
pub(super) struct Share {
    usual: Option<SemaphorePermit<'static>>,
    large: Option<SemaphorePermit<'static>>,
}

impl Share {
    /// Grows or shrinks to `bytes`. It does not wait: bodies that are half read would wait for each other.
    pub(super) fn resize(&mut self, bytes: usize) -> Result<(), Refusal> {
        resize(&mut self.usual, &USUAL, bytes.min(USUAL_BODY))?;
        resize(&mut self.large, &LARGE, bytes.saturating_sub(USUAL_BODY))
    }

    /// Ties the share to `bytes`, for as long as any part of them is in use.
    pub(super) fn holding(self, bytes: Vec<u8>) -> Bytes {
        Bytes::from_owner(Held { bytes, _share: self })
    }
}

fn resize(
    held: &mut Option<SemaphorePermit<'static>>,
    pool: &'static Semaphore,
    wanted: usize,
) -> Result<(), Refusal> {
    let has = held.as_ref().map_or(0, SemaphorePermit::num_permits);
    if wanted <= has {
        drop(held.as_mut().and_then(|held| held.split(has - wanted)));
        return Ok(());
    }
    let more = u32::try_from(wanted - has).ok().and_then(|more| pool.try_acquire_many(more).ok());
    match (held, more.ok_or(Refusal::Busy)?) {
        (Some(held), more) => held.merge(more),
        (none, more) => *none = Some(more),
    }
    Ok(())
}

struct Held {
    bytes: Vec<u8>,
    _share: Share,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
