//! A real S3 server on loopback. `cargo xtask test` installs it.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::support::{eventually, letters};

pub(crate) struct Minio {
    server: Child,
    pub(crate) port: u16,
    pub(crate) password: String,
    _folder: TempDir,
}

impl Minio {
    pub(crate) fn start() -> Self {
        let program =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/minio/bin/minio");
        let (folder, password) = (tempfile::tempdir().unwrap(), letters(24));
        let (port, console) = (free_port(), free_port());
        let log = folder.path().join("log");
        let server = Command::new(program)
            .env_clear()
            .env("HOME", folder.path())
            .envs([("MINIO_ROOT_USER", "tester"), ("MINIO_ROOT_PASSWORD", &password)])
            .envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off")])
            .args(["server", "--address", &format!("127.0.0.1:{port}")])
            .args(["--console-address", &format!("127.0.0.1:{console}")])
            .arg(folder.path().join("data"))
            .stdout(Stdio::null())
            .stderr(fs::File::create(&log).unwrap())
            .spawn()
            .expect("MinIO is missing: run `cargo xtask test` once");
        let mut minio = Self { server, port, password, _folder: folder };
        eventually("MinIO is ready", || {
            let said = fs::read_to_string(&log).unwrap();
            assert!(minio.server.try_wait().unwrap().is_none(), "MinIO ended: {said}");
            said.contains("API:") && TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        minio
    }

    /// What a command needs in its environment to reach it.
    pub(crate) fn variables(&self) -> [(&'static str, String); 3] {
        [
            ("AWS_ACCESS_KEY_ID", "tester".to_owned()),
            ("AWS_SECRET_ACCESS_KEY", self.password.clone()),
            ("AWS_ENDPOINT_URL", format!("http://127.0.0.1:{}", self.port)),
        ]
    }
}

impl Drop for Minio {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
