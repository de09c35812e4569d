//! `tacita server` on loopback, run as an operator would run it: with no home.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::services::{Minio, Postgres};
use crate::support::{Ran, Sandbox, TACITA, finish};

pub(crate) struct Server {
    /// Such as `http://127.0.0.1:40123`. It stays the same over restarts.
    pub(crate) url: String,
    process: Option<Child>,
    folder: TempDir,
    /// The flags that `server admin` takes too.
    storage: Vec<String>,
    flags: Vec<String>,
    variables: Vec<(&'static str, String)>,
}

/// What several instances share.
pub(crate) struct Cluster {
    pub(crate) postgres: Postgres,
    pub(crate) minio: Minio,
    pub(crate) database: String,
}

impl Cluster {
    pub(crate) fn start() -> Self {
        let minio = thread::spawn(Minio::start);
        let postgres = Postgres::start();
        Self { database: postgres.new_database(), postgres, minio: minio.join().unwrap() }
    }
}

impl Server {
    /// On SQLite and a folder.
    pub(crate) fn start() -> Self {
        Self::with(&[])
    }

    /// The same, with further flags.
    pub(crate) fn with(flags: &[&str]) -> Self {
        Self::launch(&[], flags, Vec::new())
    }

    /// One more instance on the cluster's PostgreSQL and S3.
    pub(crate) fn on(cluster: &Cluster) -> Self {
        let storage = ["--database", &cluster.database, "--objects", "s3://tacita/objects"];
        Self::launch(&storage, &[], cluster.minio.variables().into())
    }

    pub(crate) fn launch(
        storage: &[&str],
        flags: &[&str],
        variables: Vec<(&'static str, String)>,
    ) -> Self {
        let owned = |words: &[&str]| words.iter().map(ToString::to_string).collect();
        let mut server = Self {
            url: "http://127.0.0.1:0".to_owned(),
            process: None,
            folder: tempfile::tempdir().unwrap(),
            storage: owned(storage),
            flags: owned(flags),
            variables,
        };
        server.restart();
        server
    }

    /// Such as `127.0.0.1:40123`.
    pub(crate) fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    /// The folder of `--data`.
    pub(crate) fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// All that it has written to standard error.
    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_child(self.process.as_ref().unwrap())
    }

    pub(crate) fn admin<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Ran {
        finish(self.command(["admin"].into_iter().chain(arguments)).stdin(Stdio::null()), "")
    }

    pub(crate) fn invite(&self) -> String {
        self.admin(["invite", "--json"]).ok().json()["code"].as_str().unwrap().to_owned()
    }

    /// Gives the owner of `home` an account, and the remote `origin`.
    pub(crate) fn login(&self, home: &Sandbox) {
        home.tacita(["login", &self.url, "--invite", &self.invite()]).ok();
    }

    /// Kills it, as a crash would.
    pub(crate) fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// Asks it to end, calls `meanwhile`, and waits for the end.
    pub(crate) fn terminate(&mut self, meanwhile: impl FnOnce(&Self)) -> ExitStatus {
        kill_process(self.pid(), Signal::TERM).unwrap();
        meanwhile(self);
        self.process.take().unwrap().wait().unwrap()
    }

    /// Stops it if it runs, and starts it on the same port and data.
    pub(crate) fn restart(&mut self) {
        self.stop();
        let log = File::options().create(true).append(true).open(self.folder.path().join("log"));
        let mut command = self.command(["--listen", self.address()]);
        command.args(&self.flags).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log.unwrap());
        let stdout = self.process.insert(command.spawn().unwrap()).stdout.take().unwrap();
        let url = BufReader::new(stdout).lines().next();
        self.url = url.unwrap_or_else(|| panic!("the server ended: {}", self.log())).unwrap();
    }

    fn command<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut command = Command::new(TACITA);
        command.env_clear().envs(self.variables.clone()).current_dir(self.folder.path());
        command.arg("server").args(arguments).arg("--data").arg(self.data()).args(&self.storage);
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}
