//! Shares a list of jobs among the cores.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Runs `work` on each job, with one `start`ed state for each thread. Results keep the jobs' order.
pub(crate) fn map<Job: Sync, State, Output: Send>(
    jobs: &[Job],
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Job) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let (mut state, mut outputs) = (start(), Vec::new());
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let Some(job) = jobs.get(number) else { return outputs };
            outputs.push((number, work(&mut state, job)));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let mut outputs: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores.min(jobs.len())).map(|_| scope.spawn(worker)).collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .flat_map(|outputs| outputs.unwrap_or_else(|cause| panic::resume_unwind(cause)))
            .collect()
    });
    outputs.sort_by_key(|(number, _)| *number);
    outputs.into_iter().map(|(_, output)| output).collect()
}
