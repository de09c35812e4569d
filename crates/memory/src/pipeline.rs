//! Overlaps decrypting records with indexing them, which cost about the same.

use std::sync::mpsc;
use std::{mem, panic, thread};

use crate::error::Result;

const BATCH: usize = 512;
const BATCHES_AHEAD: usize = 8;

/// Gives `consume` all that `produce` makes, in order. A second thread starts only if that is more than one batch.
pub(crate) fn run<T: Send>(
    produce: impl FnOnce(&mut dyn FnMut(T)) -> Result<()>,
    consume: impl FnMut(Vec<T>) -> Result<()> + Send,
) -> Result<()> {
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let mut unstarted = Some(move || batches.into_iter().try_for_each(consume));
        let (mut started, mut batch) = (None, Vec::new());
        // Sending fails only once the consumer has, and its error is returned below.
        let produced = produce(&mut |item| {
            batch.push(item);
            if batch.len() == BATCH {
                started = started.take().or_else(|| unstarted.take().map(|it| scope.spawn(it)));
                let _ = sender.send(mem::take(&mut batch));
            }
        });
        let _ = sender.send(batch);
        drop(sender);
        let consumed = match started {
            Some(thread) => thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            None => unstarted.map_or(Ok(()), |consumer| consumer()),
        };
        produced.and(consumed)
    })
}
