//! What the daemon does unasked. Each chore has a thread, so that a slow remote delays no other.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, Weak};
use std::thread;
use std::time::Duration;

use tacita_store::Progress;

use super::Shared;
use crate::Failure;
use crate::lock::locked;
use crate::protocol::Caller;
use crate::service::Session;

/// Work that is done as the owner, now and then or when it is woken.
pub(crate) struct Chore {
    pub(crate) name: &'static str,
    /// How often `run` looks whether anything is due.
    pub(crate) every: Duration,
    pub(crate) run: fn(&Session<'_>, &Progress) -> Result<(), Failure>,
}

const CHORES: &[Chore] = &[
    crate::sync::CHORE,
    crate::sync::ANCHOR,
    crate::sharing::CHORE,
    crate::memory::CHORE,
    crate::memory::EMBEDDING,
    crate::drive::CHORE,
    crate::standing::heartbeat::CHORE,
    crate::snapshots::CHORE,
    Chore {
        name: "Hermes snapshots",
        every: Duration::from_secs(60),
        run: crate::hermes::backup::keep_schedules,
    },
    RELEASE_MEMORY,
];

/// The end of long work wakes it too.
pub(super) const RELEASE_MEMORY: Chore = Chore {
    name: "releasing memory",
    every: Duration::from_secs(30),
    run: |_, _| {
        tacita_platform::process::release_free_memory();
        Ok(())
    },
};

/// The running chores. Their threads end when this is dropped.
#[derive(Default)]
pub(super) struct Chores {
    bells: Mutex<BTreeMap<&'static str, SyncSender<()>>>,
    /// Those whose current run has found that only being woken can give them work.
    idle: Mutex<BTreeSet<&'static str>>,
    failed: Mutex<BTreeMap<&'static str, Failure>>,
}

impl Chores {
    pub(super) fn start(&self, shared: &Weak<Shared>) -> io::Result<()> {
        CHORES.iter().try_for_each(|chore| {
            // Rings during a run come to one more run.
            let (bell, rung) = mpsc::sync_channel(1);
            locked(&self.bells).insert(chore.name, bell);
            let shared = shared.clone();
            thread::Builder::new().spawn(move || chore.repeat(&rung, &shared)).map(drop)
        })
    }

    pub(super) fn wake(&self, name: &str) {
        if let Some(bell) = locked(&self.bells).get(name) {
            let _ = bell.try_send(());
        }
    }

    pub(super) fn idle(&self, name: &'static str) {
        locked(&self.idle).insert(name);
    }

    /// Those whose last run failed, and why.
    pub(super) fn failed(&self) -> Vec<(&'static str, Failure)> {
        locked(&self.failed).clone().into_iter().collect()
    }
}

impl Chore {
    fn repeat(&self, rung: &Receiver<()>, shared: &Weak<Shared>) {
        let mut pause = self.every;
        while rung.recv_timeout(pause) != Err(RecvTimeoutError::Disconnected) {
            let Some(shared) = shared.upgrade().filter(|shared| shared.has_its_home()) else {
                return;
            };
            let _busy = shared.busy.clone();
            let run = |session: &Session<'_>| (self.run)(session, &shared.progress());
            match shared.with_session(&Caller::default(), run) {
                Ok(()) => locked(&shared.chores.failed).remove(self.name),
                Err(failure) => locked(&shared.chores.failed).insert(self.name, failure),
            };
            let is_idle = locked(&shared.chores.idle).remove(self.name);
            pause = if is_idle { Duration::MAX } else { self.every };
        }
    }
}
