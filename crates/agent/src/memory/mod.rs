//! The daemon's side of memory cards: the warm view, and who may do what with it.

mod browse;
mod files;
mod meaning;
mod model;
mod reading;
mod venue;
mod writing;

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use jiff::Timestamp;
use tacita_memory::{Actor, Audience, Memory, MemoryError, Scope, Screen, Trust};
use tacita_store::Progress;

pub(crate) use self::meaning::CHORE as EMBEDDING;
use self::meaning::Meaning;
pub(crate) use self::venue::Venue;
use crate::daemon::chores::Chore;
use crate::service::Session;
use crate::{Failure, Kind};

/// Erases the cards whose time has come.
pub(crate) const CHORE: Chore =
    Chore { name: "memory", every: Duration::from_secs(60), run: erase_due };

/// The note that says when that is, so that the cards need not be read to find out.
const NEXT_ERASURE: &str = "memory/next erasure";

/// The view, once something has asked for it.
#[derive(Default)]
pub(crate) struct Cards {
    view: Mutex<Option<Memory>>,
    meaning: Meaning,
    pub(crate) guide: crate::guide::Shelved,
}

impl Cards {
    /// After a panic the view is read again from the store.
    fn locked(&self) -> MutexGuard<'_, Option<Memory>> {
        self.view.lock().unwrap_or_else(|poisoned| {
            self.view.clear_poison();
            let mut view = poisoned.into_inner();
            *view = None;
            view
        })
    }
}

impl Session<'_> {
    /// Lends out the view, brought up to date. Other callers wait meanwhile.
    pub(crate) fn with_memory<T>(
        &self,
        work: impl FnOnce(&mut Memory) -> Result<T, MemoryError>,
    ) -> Result<T, Failure> {
        let mut view = self.cards().locked();
        let memory = view.get_or_insert_default();
        memory.catch_up_with(self.store(), self.received().memories())?;
        self.tend_embeddings(memory);
        let done = work(memory);
        self.tend_embeddings(memory);
        Ok(done?)
    }

    /// The caller of a command: the owner in person, or an agent that talks to nobody.
    pub(crate) fn card_actor(&self) -> Result<Actor, Failure> {
        match self.agent() {
            None if self.enrolled().is_none() => Ok(Actor::owner()),
            // Whoever types at an agent's machine sees all of its cards, and is still not the owner.
            None => Ok(Actor { audience: Audience::Owner, ..self.agent_in(Vec::new())? }),
            Some(_) => self.agent_in(Vec::new()),
        }
    }

    /// The caller as an agent that recalls `scopes` and its folder's project.
    fn agent_in(&self, mut scopes: Vec<Scope>) -> Result<Actor, Failure> {
        scopes.extend(self.project_scope()?);
        let agent = self.holder().map(ToString::to_string);
        Ok(Actor { agent, trust: Trust::Agent, audience: Audience::Within(scopes) })
    }

    pub(crate) fn project_scope(&self) -> Result<Option<Scope>, Failure> {
        self.with_scope(|_, scope| scope.project.as_ref().map(|it| Scope::Project(it.to_string())))
    }

    pub(crate) fn screen(&self) -> Result<Screen, Failure> {
        Ok(Screen::new(self.scrubber()?, tacita_recovery::find_seed))
    }
}

/// The budget that the words of the setting `recall_tokens` give.
pub(crate) fn recall_tokens(words: Option<&[String]>) -> Result<usize, Failure> {
    match words {
        None => Some(1_000),
        Some([word]) => word.parse().ok(),
        Some(_) => None,
    }
    .ok_or_else(|| Failure::usage("that is no value for recall_tokens", "Give one whole number."))
}

fn erase_due(session: &Session<'_>, _: &Progress) -> Result<(), Failure> {
    let (store, now) = (session.store(), Timestamp::now());
    let noted: Option<Timestamp> = store.note(NEXT_ERASURE)?;
    if noted.is_none_or(|due| due > now) && session.cards().locked().is_none() {
        return Ok(());
    }
    match session.with_memory(|memory| memory.erase_due(store, now))? {
        next if next == noted => {}
        Some(next) => store.set_note(NEXT_ERASURE, &next)?,
        None => store.remove_note(NEXT_ERASURE)?,
    }
    Ok(())
}

impl From<MemoryError> for Failure {
    fn from(error: MemoryError) -> Self {
        let kind = if error.is_refusal() { Kind::No } else { error.class().into() };
        Self::new(kind, &error, error.next_step())
    }
}
