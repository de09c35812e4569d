//! The open home, and what callers can do with it. Nothing here knows of sockets.

mod captured;
mod config;
mod environment;
mod project_rules;
mod receipts;
mod routes;
mod scrubbing;
mod secrets;
mod session;
mod stand_ins;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use tacita_audit::Audit;
use tacita_proxy::model::Memo;
use tacita_scrub::Detector;
use tacita_store::{Home, SpaceKind, Store};
use tacita_vault::{Captures, GLOBAL, Vault};
use zeroize::Zeroizing;

pub(crate) use self::scrubbing::Tally;
pub(crate) use self::session::Session;
use crate::Failure;
use crate::daemon::Handle;
use crate::hermes::install::{self, HermesHome};
use crate::routes::Listeners;
use crate::settings::{self, Settings};

/// An unlocked home with its views in memory.
pub(crate) struct Service {
    home: Home,
    store: Arc<Store>,
    audit: Audit,
    hash_key: Zeroizing<[u8; 32]>,
    views: RwLock<Views>,
    generation: AtomicU64,
    handle: Handle,
    listeners: Mutex<Listeners>,
    memo: Memo,
}

struct Views {
    vault: Vault,
    /// By [`Session::keeper`].
    captures: BTreeMap<String, Captures>,
    settings: Settings,
    detector: Arc<Detector>,
}

impl Service {
    pub(crate) fn open(home: &Home, store: Store) -> Result<Self, Failure> {
        let store = Arc::new(store);
        let settings = Settings::load(&store)?;
        let views = Views {
            vault: Vault::load(&store)?,
            captures: Captures::load_all(&store)?,
            detector: Arc::new(settings::detector(&settings.detector_config()?)?),
            settings,
        };
        Ok(Self {
            home: home.clone(),
            audit: Audit::open(Arc::clone(&store))?,
            // The global secrets' space lasts as long as the owner does, and so placeholders do.
            hash_key: store
                .space_key(store.space(SpaceKind::Secrets, GLOBAL)?, "placeholder hash")?,
            store,
            views: RwLock::new(views),
            generation: AtomicU64::new(0),
            handle: Handle::default(),
            listeners: Mutex::default(),
            memo: Memo::default(),
        })
    }

    /// Tells sessions how work that outlives them gets back here.
    pub(crate) fn reached_by(self, handle: Handle) -> Self {
        Self { handle, ..self }
    }

    pub(crate) fn sign_heads(&self) -> Result<(), Failure> {
        Ok(self.store.sign_heads()?)
    }

    pub(crate) fn handover(&self) -> Result<Zeroizing<Vec<u8>>, Failure> {
        Ok(self.store.handover()?)
    }

    /// Brings each installed plugin up to this binary's. One that cannot be written shows in `doctor`.
    pub(crate) fn refresh_plugins(&self) -> Result<(), Failure> {
        for path in &self.views()?.settings.hermes_homes {
            let _ = install::refresh(&HermesHome::at(path.clone()), self.home.path());
        }
        Ok(())
    }

    /// Changes whenever the stored secrets do, so that a long stream can tell when its scrubber is stale.
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    fn views(&self) -> Result<RwLockReadGuard<'_, Views>, Failure> {
        self.views.read().map_err(|_| half_changed())
    }

    fn views_mut(&self) -> Result<RwLockWriteGuard<'_, Views>, Failure> {
        self.views.write().map_err(|_| half_changed())
    }
}

fn half_changed() -> Failure {
    Failure::denied(
        "the daemon failed during an earlier change",
        "Run `tacita daemon stop`, then try again.",
    )
}
