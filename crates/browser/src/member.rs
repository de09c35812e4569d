//! The open home.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use tacita_core::Identity;
use tacita_drive::Drives;
use tacita_memory::Memory;
use tacita_scrub::Detector;
use tacita_store::{Progress, Store};
use tacita_sync::{Caller, Connection, Remote, Remotes};
use wasm_bindgen::prelude::*;

use crate::approval::Approval;
use crate::disk;
use crate::failure::Result;
use crate::secrets::Values;
use crate::shelf::Packs;
use crate::standing::Contact;

/// What stands for the owner where an agent's name would.
pub(crate) const OWNER: &str = "(owner)";

/// This browser, unlocked. Its files must be [mounted](crate::mount) for as long as it lives.
#[wasm_bindgen]
pub struct Member {
    pub(crate) store: Arc<Store>,
    pub(crate) remote: Remote,
    pub(crate) shelf: Rc<Packs>,
    pub(crate) drives: Drives,
    pub(crate) memory: RefCell<Memory>,
    /// Folded at the first need, and again after a sync that brought anything.
    pub(crate) values: RefCell<Option<Values>>,
    pub(crate) detector: LazyLock<Arc<Detector>>,
    pub(crate) contact: RefCell<Contact>,
    pub(crate) approval: RefCell<Option<Approval>>,
}

#[wasm_bindgen]
impl Member {
    /// Opens the home that `keys` belong to. Only an empty one needs the server to answer.
    #[wasm_bindgen(constructor)]
    pub fn open(server: &str, keys: &[u8]) -> Result<Self> {
        let (remote, identity) = (Remote::at(server)?, Identity::from_bytes(keys)?);
        let caller = Caller::member(identity.owner, Arc::new(identity.seed.keys()));
        let store = Store::attach(&disk::home(), identity, || -> Result<_> {
            Ok(tacita_sync::control_records(&remote.server(&caller)?, &Progress::default())?)
        })?;
        if Remotes::list(&store)?.is_empty() {
            Remotes::add(&store, remote.clone())?;
        }
        let shelf = Rc::new(Packs::open(remote.server(&Caller::device(&store))?)?);
        tacita_blobs::keep_packs_on(Some(shelf.clone()));
        let (drives, memory, values, contact, approval) = Default::default();
        let (store, detector) = (Arc::new(store), LazyLock::new(Arc::default as fn() -> _));
        Ok(Self { store, remote, shelf, drives, memory, values, detector, contact, approval })
    }
}

impl Member {
    pub(crate) fn connection(&self) -> Result<Connection> {
        Ok(self.remote.open(&Caller::device(&self.store))?)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        tacita_blobs::keep_packs_on(None);
    }
}
