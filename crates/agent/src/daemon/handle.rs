//! The way back to the open home, for work that outlives the request that began it.

use std::sync::Weak;

use tacita_store::Progress;

use super::Shared;
use crate::Failure;
use crate::protocol::Caller;
use crate::service::Session;

/// Does not keep the home open: once the daemon is ending, every use fails.
#[derive(Clone, Default)]
pub(crate) struct Handle(pub(super) Weak<Shared>);

impl Handle {
    /// Keeps an upgrade waiting for a model call.
    pub(crate) fn in_flight(&self) -> Option<super::Busy> {
        self.0.upgrade().map(|shared| shared.busy.clone())
    }

    /// This blocks, so async code calls it through `spawn_blocking`.
    pub(crate) fn with_session<T>(
        &self,
        caller: &Caller,
        act: impl FnOnce(&Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let stopped = || Failure::denied("the daemon was stopped", "Try again.");
        self.0.upgrade().ok_or_else(stopped)?.with_session(caller, act)
    }
}

impl Session<'_> {
    /// For long work that nobody watches. It is cancelled when the daemon ends.
    pub(crate) fn progress(&self) -> Progress {
        self.handle().0.upgrade().map(|shared| shared.progress()).unwrap_or_default()
    }

    /// Has a chore run now, and does not wait for it.
    pub(crate) fn wake(&self, chore: &str) {
        if let Some(shared) = self.handle().0.upgrade() {
            shared.chores.wake(chore);
        }
    }

    /// Has the chore that calls this run next when it is woken, and no sooner.
    pub(crate) fn idle(&self, chore: &'static str) {
        if let Some(shared) = self.handle().0.upgrade() {
            shared.chores.idle(chore);
        }
    }

    /// The chores whose last run failed, and why.
    pub(crate) fn failed_chores(&self) -> Vec<(&'static str, Failure)> {
        self.handle().0.upgrade().map(|shared| shared.chores.failed()).unwrap_or_default()
    }
}
