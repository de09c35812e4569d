//! Decrypting records and indexing them by turns, since a browser's worker has one thread.

use std::mem;

use crate::error::Result;

const BATCH: usize = 512;

/// Gives `consume` all that `produce` makes, in order.
pub(crate) fn run<T>(
    produce: impl FnOnce(&mut dyn FnMut(T)) -> Result<()>,
    mut consume: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    let (mut batch, mut consumed) = (Vec::new(), Ok(()));
    produce(&mut |item| {
        if consumed.is_ok() {
            batch.push(item);
            if batch.len() == BATCH {
                consumed = consume(mem::take(&mut batch));
            }
        }
    })?;
    consumed.and_then(|()| consume(batch))
}
