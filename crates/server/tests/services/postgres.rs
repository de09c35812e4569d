//! A PostgreSQL server.

use std::fs::{self, File};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use super::{await_ready, free_port};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;
/// The user `tester` is trusted, and any other gives a password.
const ACCESS: &str =
    "host all tester 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";

pub(crate) struct Postgres {
    server: Child,
    pub(crate) port: u16,
    folder: TempDir,
}

impl Postgres {
    pub(crate) fn start() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        if geteuid().is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        succeed(program("initdb", folder.path()).args([
            "--pgdata=data",
            "--username=tester",
            "--encoding=UTF8",
            "--no-sync",
        ]));
        fs::write(folder.path().join("data/pg_hba.conf"), ACCESS).unwrap();
        let log = folder.path().join("log");
        let mut server = program("postgres", folder.path())
            .args(["-D", "data", "-h", "127.0.0.1", "-p", &port.to_string(), "-k", ""])
            .args(["-c", "fsync=off", "-c", "max_connections=200"])
            .stdout(Stdio::null())
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        await_ready(&mut server, &log, |said| said.contains("ready to accept connections"));
        Self { server, port, folder }
    }

    /// Makes an empty database, and returns its URL.
    pub(crate) fn new_database(&self) -> String {
        let name = format!("test_{}", fastrand::u64(..));
        self.sql("postgres", &format!("CREATE DATABASE {name}"));
        format!("postgres://tester@127.0.0.1:{}/{name}", self.port)
    }

    /// Runs one statement, and returns its rows as text.
    pub(crate) fn sql(&self, database: &str, statement: &str) -> String {
        let url = format!("postgres://tester@127.0.0.1:{}/{database}", self.port);
        succeed(program("psql", self.folder.path()).args(["-XAtc", statement, &url]))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // Unlike a kill, this also ends its children and frees its shared memory.
        let _ = kill_process(Pid::from_child(&self.server), Signal::QUIT);
        let _ = self.server.wait();
    }
}

/// Debian keeps the programs off the `PATH`, in a folder for each version.
fn program(name: &str, folder: &Path) -> Command {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debians = versions.map(|version| version.path().join("bin"));
    let programs = debians.filter(|programs| programs.join("initdb").exists()).max();
    let mut command = Command::new(programs.map_or(PathBuf::from(name), |it| it.join(name)));
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("LC_ALL", "C").current_dir(folder);
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().expect("PostgreSQL is missing: run `cargo xtask test` once");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
}
