//! One instance of the server. All that it knows is in the database and the object store.

use std::path::PathBuf;
use std::sync::Arc;

use tacita_api::address::ServerUrl;
use tacita_api::routes::MOST_GRANTS;
use tacita_core::{Authority, Fingerprint, PublicKeys};
use tacita_objects::{Folder, S3, Streams};

use crate::cache::Cache;
use crate::database::{Database, Pool};
use crate::key_log::KeyLog;
use crate::membership::Membership;
use crate::routes::Traffic;
use crate::{Clock, ServerError};

/// Each takes about 70 KiB once it has verified something.
const CACHED_KEYS: usize = 1024;
/// Each takes about 20 KiB.
const CACHED_RECORDS: usize = 512;

/// Where a server keeps things.
pub struct Storage {
    /// Accounts, members, listings, small objects and the key log.
    pub database: Database,
    /// Packs and other large objects.
    pub objects: ObjectStore,
    /// A folder for uploads while they arrive. The files have no names.
    pub spool: PathBuf,
}

/// Where large objects are kept.
pub enum ObjectStore {
    /// For one instance, or for several on one machine.
    Folder(PathBuf),
    /// For any number of instances.
    S3(Box<S3>),
}

/// What an operator decides.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The addresses that requests may be signed for. With none, any will do.
    pub public_urls: Vec<ServerUrl>,
    /// What one account may ask of the server, whatever its quota.
    pub caps: Caps,
}

/// Bounds on the work, memory and disk that one account can cause.
#[derive(Clone, Copy, Debug)]
pub struct Caps {
    /// Grants and revocations, which are all verified and held in memory when one is added.
    /// Revocations may go on to twice as many, so that the cap never keeps a member in.
    pub grants: usize,
    /// Segments in a log of a member without the delete right, which each check may have to read.
    pub segments: u64,
    /// Bytes in the spool folder of one instance.
    pub spool: u64,
    /// Drops that are still to be opened.
    pub drops: u64,
}

impl Default for Caps {
    fn default() -> Self {
        Self { grants: MOST_GRANTS, segments: 20_000, spool: 512 << 20, drops: 256 }
    }
}

/// How much a server holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Totals {
    /// Accounts.
    pub accounts: u64,
    /// Their objects.
    pub objects: u64,
    /// What those and the uploads under way are charged.
    pub bytes: u64,
    /// Entries in the key log.
    pub log_size: u64,
}

/// An open server. Its methods block, so call them outside the async runtime.
#[derive(Clone)]
pub struct Service(pub(crate) Arc<Instance>);

pub(crate) struct Instance {
    pub(crate) database: Pool,
    pub(crate) store: Box<dyn Streams>,
    /// Whether the store answers as quickly as the database does.
    pub(crate) store_is_local: bool,
    pub(crate) settings: Settings,
    pub(crate) clock: Arc<dyn Clock>,
    pub(crate) key_log: KeyLog,
    pub(crate) traffic: Traffic,
    /// Who holds a key is asked of the database each time. This only saves expanding it.
    pub(crate) keys: Cache<Fingerprint, PublicKeys>,
    /// Only a change of control records needs one.
    pub(crate) authorities: Cache<Membership, Authority>,
}

impl Service {
    /// Migrates the database, and makes the folder or bucket if it is not there.
    pub fn open(
        storage: Storage,
        settings: Settings,
        clock: Arc<dyn Clock>,
    ) -> Result<Self, ServerError> {
        let database = Pool::open(&storage.database)?;
        let store_is_local = matches!(storage.objects, ObjectStore::Folder(_));
        let store: Box<dyn Streams> = match storage.objects {
            ObjectStore::Folder(path) => Box::new(Folder(path)),
            ObjectStore::S3(bucket) => bucket,
        };
        // Instances that start together race to make the bucket, and the loser then finds it.
        store.prepare().or_else(|_| store.prepare())?;
        Ok(Self(Arc::new(Instance {
            key_log: KeyLog::open(&database)?,
            traffic: Traffic::new(storage.spool, settings.caps.spool)?,
            keys: Cache::new(CACHED_KEYS),
            authorities: Cache::new(CACHED_RECORDS),
            database,
            store,
            store_is_local,
            settings,
            clock,
        })))
    }

    /// Whether the database and the object store answer.
    pub fn health(&self) -> Result<(), ServerError> {
        self.0.database.read(KeyLog::size)?;
        // No object is in this folder, but listing it fails if the bucket or the disk is gone.
        self.0.store.list("health/")?;
        Ok(())
    }

    /// How much the server holds.
    pub fn totals(&self) -> Result<Totals, ServerError> {
        self.0.database.read(|sql| {
            let (accounts, objects, bytes) = sql.one(
                "SELECT COUNT(*), CAST(COALESCE(SUM(objects), 0) AS BIGINT),
                        CAST(COALESCE(SUM(used), 0) AS BIGINT) FROM accounts",
                &[],
            )?;
            Ok(Totals { accounts, objects, bytes, log_size: KeyLog::size(sql)? })
        })
    }
}
