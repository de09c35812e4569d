//! What the daemon keeps folded in memory, and what it does while that cannot be read.
//!
//! Damage does not keep the daemon from starting, since the daemon does the repair. Until then
//! every use of a view tries to load it again, and fails with the cause.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard};

use tacita_scrub::Detector;
use tacita_store::{LogId, SpaceId, SpaceKind, Store};
use tacita_vault::{Captures, ProjectName, Vault};

use super::{Service, Session};
use crate::settings::{self, Settings};
use crate::sharing::Received;
use crate::{Failure, Kind};

pub(super) struct Views {
    pub(super) vault: Vault,
    /// By [`Session::keeper`].
    pub(super) captures: BTreeMap<String, Captures>,
    pub(super) settings: Settings,
    pub(super) detector: Arc<Detector>,
    has_settings: bool,
    /// What the vault and the captures were folded from; `None` while they stand empty.
    folded: Option<Folded>,
}

/// How many records count in each log of values that is written elsewhere. This home's own logs
/// change only through the views. With them, what each project of another owner's is called and allows.
type Folded = (Vec<(LogId, u64)>, Vec<(ProjectName, SpaceId, bool, bool)>);

impl Views {
    pub(super) fn load(store: &Store, received: &Received) -> Result<Self, Failure> {
        let (has_settings, settings) = match Settings::load(store) {
            Err(failure) if failure.kind == Kind::No => (false, Settings::default()),
            loaded => (true, loaded?),
        };
        let mut views = Self {
            vault: Vault::default(),
            captures: BTreeMap::new(),
            detector: detector(&settings)?,
            settings,
            has_settings,
            folded: None,
        };
        match views.load_values(store, received) {
            Err(failure) if failure.kind != Kind::No => Err(failure),
            _ => Ok(views),
        }
    }

    fn load_settings(&mut self, store: &Store) -> Result<(), Failure> {
        if !self.has_settings {
            let settings = Settings::load(store)?;
            (self.detector, self.settings, self.has_settings) =
                (detector(&settings)?, settings, true);
        }
        Ok(())
    }

    /// A value that cannot be read cannot be masked, so after a failure the earlier ones are no use.
    fn load_values(&mut self, store: &Store, received: &Received) -> Result<(), Failure> {
        self.folded = None;
        let folded = to_fold(store, received)?;
        let vault = Vault::load_with(store, received.projects()?)?;
        (self.vault, self.captures) = (vault, Captures::load_all(store)?);
        self.folded = Some(folded);
        Ok(())
    }

    fn is_whole(&self) -> bool {
        self.has_settings && self.folded.is_some()
    }
}

impl Service {
    pub(super) fn views(&self) -> Result<RwLockReadGuard<'_, Views>, Failure> {
        let views = self.last_views()?;
        if views.is_whole() {
            return Ok(views);
        }
        drop(views);
        self.views_mut().map(RwLockWriteGuard::downgrade)
    }

    pub(super) fn views_mut(&self) -> Result<RwLockWriteGuard<'_, Views>, Failure> {
        let mut views = self.views.write().map_err(|_| half_changed())?;
        views.load_settings(&self.store)?;
        if views.folded.is_none() {
            views.load_values(&self.store, &self.received)?;
        }
        Ok(views)
    }

    /// Like [`Self::views`] for the settings alone, which damage among the secrets leaves usable.
    pub(super) fn settings(&self) -> Result<RwLockReadGuard<'_, Views>, Failure> {
        if !self.last_views()?.has_settings {
            self.views.write().map_err(|_| half_changed())?.load_settings(&self.store)?;
        }
        self.last_views()
    }

    /// The views as they stand. One that could not be read is empty.
    pub(super) fn last_views(&self) -> Result<RwLockReadGuard<'_, Views>, Failure> {
        self.views.read().map_err(|_| half_changed())
    }
}

impl Session<'_> {
    /// Brings the views up to the store after a sync, a repair or a revocation. If that brought no
    /// secret and took none away, it reads no record.
    pub(crate) fn reload(&self) -> Result<(), Failure> {
        let service = self.service;
        let to_fold = to_fold(self.store(), self.received()).ok();
        let mut views = service.views.write().map_err(|_| half_changed())?;
        if views.is_whole() && views.folded == to_fold {
            return Ok(());
        }
        let before = views.vault.shared_states();
        let loaded = (views.load_values(self.store(), self.received()))
            .and_then(|()| views.load_settings(self.store()));
        service.generation.fetch_add(1, Ordering::Release);
        let after = views.vault.shared_states();
        drop(views);
        loaded.and_then(|()| service.serve_routes())?;
        self.note_shared_changes(&before, &after)
    }
}

fn detector(settings: &Settings) -> Result<Arc<Detector>, Failure> {
    Ok(Arc::new(settings::detector(&settings.detector_config()?)?))
}

fn to_fold(own: &Store, received: &Received) -> Result<Folded, Failure> {
    received.refresh(own)?;
    let (projects, mut logs) = (received.projects()?, Vec::new());
    for store in projects.iter().map(|project| &*project.store).chain([own]) {
        let spaces = [SpaceKind::Secrets, SpaceKind::Captured].map(|kind| store.spaces(kind));
        for log in spaces.iter().flatten().flat_map(|space| store.logs(space.id)) {
            if !log.is_own {
                logs.push((log.id, store.count(log.id)?));
            }
        }
    }
    let projects =
        projects.into_iter().map(|it| (it.project, it.space, it.is_writable, it.is_ended));
    Ok((logs, projects.collect()))
}

fn half_changed() -> Failure {
    Failure::denied(
        "the daemon failed during an earlier change",
        "Run `tacita daemon stop`, then try again.",
    )
}
