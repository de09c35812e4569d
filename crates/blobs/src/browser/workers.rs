//! A browser's worker has one thread, so jobs take turns.

use crate::error::Result;

#[derive(Default)]
pub(crate) struct Workers;

impl Workers {
    /// Does `work` on each of `jobs`, and gives the results to `done` in order.
    pub(crate) fn run<J, R>(
        &self,
        mut jobs: impl Iterator<Item = Result<J>>,
        _backlog: usize,
        work: impl Fn(J) -> Result<R>,
        mut done: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        jobs.try_for_each(|job| done(work(job?)?))
    }
}
