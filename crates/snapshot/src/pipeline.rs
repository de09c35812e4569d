//! Work on every core, with its results in order.

use std::collections::VecDeque;
use std::num::NonZero;
use std::thread;

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

/// More threads than this only wait for the disk, and each holds buffers and folders.
const MOST_WORKERS: usize = 8;
/// Waking a thread costs as much as a small file does, so jobs travel together.
const BATCH_JOBS: usize = 32;
const BATCH_BYTES: u64 = 1 << 20;

/// Gives `take` what `work` makes of each of `jobs`, and stops at its first error. Only a few
/// batches are under way at a time.
pub(crate) fn in_order<Job: Send, Done: Send, E>(
    jobs: impl Iterator<Item = Job>,
    size: impl Fn(&Job) -> u64,
    work: impl Fn(Job) -> Done + Sync,
    mut take: impl FnMut(Done) -> Result<(), E>,
) -> Result<(), E> {
    let workers = thread::available_parallelism().map_or(1, NonZero::get).min(MOST_WORKERS);
    let window = 2 * workers + 4;
    // Each job may keep a folder open.
    let batch_jobs = (crate::disk::descriptors() / 4 / window).clamp(1, BATCH_JOBS);
    let (queue, waiting) = unbounded::<(Vec<Job>, Sender<Vec<Done>>)>();
    let mut jobs = jobs.fuse();
    thread::scope(|scope| {
        // Moved in, so that a panic here also ends the workers.
        let queue = queue;
        for _ in 0..workers {
            scope.spawn(|| {
                for (batch, reply) in &waiting {
                    // Nobody listens after an error.
                    let _ = reply.send(batch.into_iter().map(&work).collect());
                }
            });
        }
        let mut replies = VecDeque::<Receiver<Vec<Done>>>::new();
        let outcome = loop {
            let batch = next_batch(&mut jobs.by_ref().take(batch_jobs), &size);
            if !batch.is_empty() {
                let (reply, replied) = bounded(1);
                queue.send((batch, reply)).expect("this thread holds a receiver");
                replies.push_back(replied);
                if replies.len() < window {
                    continue;
                }
            }
            let Some(oldest) = replies.pop_front() else { break Ok(()) };
            let done = oldest.recv().expect("a worker replies unless it panics");
            if let Err(error) = done.into_iter().try_for_each(&mut take) {
                break Err(error);
            }
        };
        drop(queue);
        waiting.try_iter().for_each(drop);
        outcome
    })
}

fn next_batch<Job>(jobs: &mut impl Iterator<Item = Job>, size: impl Fn(&Job) -> u64) -> Vec<Job> {
    let (mut batch, mut bytes) = (Vec::new(), 0_u64);
    while bytes < BATCH_BYTES
        && let Some(job) = jobs.next()
    {
        bytes = bytes.saturating_add(size(&job));
        batch.push(job);
    }
    batch
}
