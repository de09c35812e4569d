//! Two instances on one database and one object store, and requests to them.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use http::{HeaderMap, Method};
use rusty_s3::{Bucket, Credentials, UrlStyle};
use serde::de::DeserializeOwned;
use tacita_api::address::ServerUrl;
use tacita_api::{Code, Refusal};
use tacita_core::{Fingerprint, PublicKeys};
use tacita_objects::{Folder, Objects, S3};
use tacita_server::{
    Admin, Caps, Clock, Database, ObjectStore, Service, Settings, Storage, SystemClock,
};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::services::{Minio, Postgres};

pub(crate) const DAY: i64 = 24 * 60 * 60;
pub(crate) type Headers = Vec<(&'static str, String)>;

pub(crate) struct Cluster {
    _runtime: Runtime,
    pub(crate) services: [Service; 2],
    pub(crate) urls: [ServerUrl; 2],
    pub(crate) admin: Admin,
    pub(crate) clock: Arc<TestClock>,
    /// The fingerprint of the key that both instances have.
    pub(crate) server: Fingerprint,
    /// The object store, as its operator sees it.
    store: Box<dyn Objects>,
    client: ureq::Agent,
    turn: AtomicUsize,
    _folder: TempDir,
}

pub(crate) struct TestClock {
    now: AtomicI64,
    /// The reading at which the server's thread dies, counted from 1. 0 is never.
    pub(crate) dies_at: AtomicUsize,
}

impl Clock for TestClock {
    fn now(&self) -> i64 {
        if self.dies_at.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) == Ok(1) {
            std::panic::resume_unwind(Box::new(()));
        }
        self.now.load(SeqCst)
    }
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
}

impl Cluster {
    pub(crate) fn on_sqlite(caps: Caps) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (file, objects) = (folder.path().join("tacita.db"), folder.path().join("objects"));
        Self::start(folder, caps, &|| Database::Sqlite(file.clone()), &|| {
            ObjectStore::Folder(objects.clone())
        })
    }

    pub(crate) fn on(postgres: &Postgres, minio: &Minio, caps: Caps) -> Self {
        let (url, name) = (postgres.new_database(), format!("test-{}", fastrand::u64(..)));
        let endpoint = format!("http://127.0.0.1:{}", minio.port);
        let bucket =
            Bucket::new(endpoint.parse().unwrap(), UrlStyle::Path, name, "us-east-1").unwrap();
        let objects = || {
            ObjectStore::S3(Box::new(S3 {
                agent: tacita_objects::busy_http_agent(&Default::default(), &endpoint).unwrap(),
                bucket: bucket.clone(),
                prefix: "tacita/".to_owned(),
                credentials: Credentials::new(Minio::USER, &minio.password),
            }))
        };
        Self::start(tempfile::tempdir().unwrap(), caps, &|| url.parse().unwrap(), &objects)
    }

    fn start(
        folder: TempDir,
        caps: Caps,
        database: &dyn Fn() -> Database,
        objects: &dyn Fn() -> ObjectStore,
    ) -> Self {
        let clock = Arc::new(TestClock { now: SystemClock.now().into(), dies_at: 0.into() });
        let runtime = Runtime::new().unwrap();
        let services = [(); 2].map(|()| {
            let spool = folder.path().join("spool");
            let storage = Storage { database: database(), objects: objects(), spool };
            Service::open(storage, Settings { caps, ..Settings::default() }, clock.clone()).unwrap()
        });
        let urls = services.each_ref().map(|service| {
            let port = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
            let url = format!("http://{}", port.local_addr().unwrap());
            let port = axum::serve::ListenerExt::tap_io(port, |it| it.set_nodelay(true).unwrap());
            runtime.spawn(axum::serve(port, service.router()).into_future());
            url.parse().unwrap()
        });
        let admin = Admin::open(&database(), clock.clone()).unwrap();
        let server =
            PublicKeys::from_bundle(&admin.log_key().unwrap().key.0).unwrap().fingerprint();
        let store: Box<dyn Objects> = match objects() {
            ObjectStore::Folder(path) => Box::new(Folder(path)),
            ObjectStore::S3(bucket) => bucket,
        };
        let client = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let client = client.timeout_global(Some(Duration::from_secs(120))).build().into();
        let turn = 0.into();
        Self {
            _runtime: runtime,
            services,
            urls,
            admin,
            clock,
            server,
            store,
            client,
            turn,
            _folder: folder,
        }
    }

    pub(crate) fn now(&self) -> i64 {
        self.clock.now.load(SeqCst)
    }

    pub(crate) fn wait(&self, seconds: i64) {
        self.clock.now.fetch_add(seconds, SeqCst);
    }

    pub(crate) fn invite(&self, quota: Option<u64>) -> String {
        self.admin.invite(quota, Duration::from_secs(3600), None).unwrap().code
    }

    pub(crate) fn sweep(&self) {
        std::thread::scope(|scope| {
            for service in &self.services {
                scope.spawn(|| service.sweep().unwrap());
            }
        });
    }

    /// The names in the object store. A folder's listing does not enter folders by itself.
    pub(crate) fn stored(&self) -> Vec<String> {
        let names = |folder: &str| self.store.list(folder).unwrap().into_iter().map(|it| it.name);
        let inside = |name: String| match name.contains('/') {
            true => vec![name],
            false => names(&format!("{name}/")).collect(),
        };
        names("").flat_map(inside).collect()
    }

    pub(crate) fn store(&self) -> &dyn Objects {
        &*self.store
    }

    pub(crate) fn unsigned(&self, method: Method, target: &str, body: &[u8]) -> Answer {
        self.send(method, target, &Headers::new(), body)
    }

    /// Sends a request to each instance in turn, as a load balancer would.
    pub(crate) fn send(
        &self,
        method: Method,
        target: &str,
        headers: &Headers,
        body: &[u8],
    ) -> Answer {
        self.try_send(method, target, headers, body).unwrap()
    }

    pub(crate) fn try_send(
        &self,
        method: Method,
        target: &str,
        headers: &Headers,
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let url = self.urls[self.turn.fetch_add(1, SeqCst) % 2].join(target);
        let request = http::Request::builder().method(method).uri(url);
        // A refused body may be left unread, which ends the connection.
        let request = if body.is_empty() { request } else { request.header("connection", "close") };
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let (head, mut body) = self.client.run(request.body(body).unwrap())?.into_parts();
        let body = body.with_config().limit(u64::MAX).read_to_vec()?;
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, body })
    }
}

impl Answer {
    /// `None` for a success.
    pub(crate) fn code(&self) -> Option<Code> {
        (self.status >= 300).then(|| {
            let refusal: Refusal = serde_json::from_slice(&self.body).unwrap();
            assert_eq!(refusal.code.status(), self.status);
            refusal.code
        })
    }

    #[track_caller]
    pub(crate) fn ok(self) -> Vec<u8> {
        assert_eq!(self.code(), None);
        self.body
    }

    #[track_caller]
    pub(crate) fn json<T: DeserializeOwned>(self) -> T {
        serde_json::from_slice(&self.ok()).unwrap()
    }

    #[track_caller]
    pub(crate) fn refused(self, code: Code) {
        assert_eq!(self.code(), Some(code));
    }
}

/// Does `work` for each of `0..count` at the same moment.
pub(crate) fn race<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let run = |index| scope.spawn(move || (start.wait(), work(index)).1);
        let runners: Vec<_> = (0..count).map(run).collect();
        runners.into_iter().map(|runner| runner.join().unwrap()).collect()
    })
}
