//! The open home, and what callers can do with it. Nothing here knows of sockets.

mod browse;
mod captured;
mod config;
mod environment;
mod head_start;
mod invitations;
mod members;
mod passkey;
mod project_rules;
mod receipts;
mod routes;
mod scrubbing;
mod secrets;
mod session;
mod shared_secrets;
mod stand_ins;
mod terms;
mod views;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, RwLock};

use tacita_audit::Audit;
use tacita_drive::Drives;
use tacita_proxy::model::Memo;
use tacita_store::{Home, Store};
use zeroize::Zeroizing;

pub(crate) use self::scrubbing::Tally;
pub(crate) use self::session::Session;
use self::views::Views;
use crate::daemon::Handle;
use crate::hermes::install::{self, HermesHome};
use crate::routes::Listeners;
use crate::sharing::Received;
use crate::snapshots::Watching;
use crate::sync::Syncing;
use crate::{AgentName, Failure};

/// An unlocked home with its views in memory.
pub(crate) struct Service {
    home: Home,
    store: Arc<Store>,
    /// The agent whose own machine this is, if it is one's.
    enrolled: Option<AgentName>,
    audit: Audit,
    hash_key: Zeroizing<[u8; 32]>,
    views: RwLock<Views>,
    generation: AtomicU64,
    handle: Handle,
    listeners: Mutex<Listeners>,
    memo: Memo,
    cards: crate::memory::Cards,
    drives: Drives,
    watching: Watching,
    syncing: Syncing,
    received: Received,
}

impl Service {
    pub(crate) fn open(home: &Home, store: Store) -> Result<Self, Failure> {
        crate::keystore::inherit_settings(&store)?;
        let store = Arc::new(store);
        // These can wait: a full disk, damage or a revocation must not keep the daemon down.
        let _ = store.finish_move();
        let _ = store.introduce();
        let received = Received::default();
        let views = Views::load(&store, &received)?;
        Ok(Self {
            home: home.clone(),
            audit: Audit::open(Arc::clone(&store))?,
            enrolled: store.agent_name().map(|name| name.parse()).transpose()?,
            // That space lasts as long as the owner does, and so placeholders do.
            hash_key: store.space_key(store.first_space()?, "placeholder hash")?,
            store,
            views: RwLock::new(views),
            generation: AtomicU64::new(0),
            handle: Handle::default(),
            listeners: Mutex::default(),
            memo: Memo::default(),
            cards: Default::default(),
            drives: Drives::default(),
            watching: Watching::default(),
            syncing: Syncing::default(),
            received,
        })
    }

    /// Tells sessions how work that outlives them gets back here.
    pub(crate) fn reached_by(self, handle: Handle) -> Self {
        Self { handle, ..self }
    }

    pub(crate) fn sign_heads(&self) -> Result<(), Failure> {
        Ok(self.store.sign_heads()?)
    }

    pub(crate) fn check_token(&self) -> Result<(), Failure> {
        Ok(self.store.check_token()?)
    }

    pub(crate) fn handover(&self) -> Result<Zeroizing<Vec<u8>>, Failure> {
        Ok(self.store.handover()?)
    }

    /// Brings each installed plugin up to this binary's. One that cannot be written shows in `doctor`.
    pub(crate) fn refresh_plugins(&self) -> Result<(), Failure> {
        for path in &self.last_views()?.settings.hermes_homes {
            let _ = install::refresh(&HermesHome::at(path.clone()), self.home.path());
        }
        Ok(())
    }

    /// Changes whenever the stored secrets do, so that a long stream can tell when its scrubber is stale.
    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }
}
