//! Spreading a sequence of jobs over the cores, in order and in bounded memory.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::{LazyLock, Mutex};
use std::thread;

use crossbeam_channel::{Sender, bounded, unbounded};

use crate::error::Result;

/// Each thread holds a few MiB, and no disk keeps more than these busy.
const MOST_THREADS: usize = 16;

static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS));

/// Leave to use every core. One caller at a time has it; the others work alone until it is free.
#[derive(Default)]
pub(crate) struct Workers(Mutex<()>);

impl Workers {
    /// Does `work` on each of `jobs`, and gives the results to `done` in order. Only `work` leaves
    /// the calling thread, and at most `backlog` jobs wait beside those being worked on.
    pub(crate) fn run<J: Send, R: Send>(
        &self,
        jobs: impl Iterator<Item = Result<J>>,
        backlog: usize,
        work: impl Fn(J) -> Result<R> + Sync,
        mut done: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let mut jobs = jobs.peekable();
        while let Some(job) = jobs.next() {
            let job = job?;
            if *THREADS > 1
                && jobs.peek().is_some()
                && let Ok(_leave) = self.0.try_lock()
            {
                return spread([Ok(job)].into_iter().chain(jobs), backlog, work, done);
            }
            done(work(job)?)?;
        }
        Ok(())
    }
}

fn spread<J: Send, R: Send>(
    mut jobs: impl Iterator<Item = Result<J>>,
    backlog: usize,
    work: impl Fn(J) -> Result<R> + Sync,
    mut done: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    thread::scope(|scope| {
        let (queue, queued) = unbounded::<(J, Sender<Result<R>>)>();
        for _ in 0..*THREADS {
            let (queued, work) = (queued.clone(), &work);
            // Once the caller has failed, nobody takes the result.
            scope.spawn(move || {
                queued.iter().try_for_each(|(job, reply)| reply.send(work(job)).ok())
            });
        }
        drop(queued);
        let mut replies = VecDeque::new();
        loop {
            for job in jobs.by_ref().take(*THREADS + backlog - replies.len()) {
                let (reply, replied) = bounded(1);
                queue.send((job?, reply)).expect("a worker ends early only by a panic");
                replies.push_back(replied);
            }
            let Some(replied) = replies.pop_front() else { return Ok(()) };
            done(replied.recv().expect("a worker drops a job only by a panic")?)?;
        }
    })
}
