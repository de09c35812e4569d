//! An S3 server.

use std::fs::File;
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{await_ready, free_port};

pub(crate) struct Minio {
    server: Child,
    pub(crate) port: u16,
    pub(crate) password: String,
    _folder: TempDir,
}

impl Minio {
    pub(crate) const USER: &str = "tester";

    pub(crate) fn start() -> Self {
        let program =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/minio/bin/minio");
        let folder = tempfile::tempdir().unwrap();
        let password: String = std::iter::repeat_with(fastrand::alphanumeric).take(24).collect();
        let (port, console) = (free_port(), free_port());
        let log = folder.path().join("log");
        let mut server = Command::new(program)
            .env_clear()
            .env("HOME", folder.path())
            .envs([("MINIO_ROOT_USER", Self::USER), ("MINIO_ROOT_PASSWORD", &password)])
            .envs([("MINIO_BROWSER", "off"), ("MINIO_UPDATE", "off")])
            .args(["server", "--address", &format!("127.0.0.1:{port}")])
            .args(["--console-address", &format!("127.0.0.1:{console}")])
            .arg(folder.path().join("data"))
            .stdout(Stdio::null())
            .stderr(File::create(&log).unwrap())
            .spawn()
            .expect("MinIO is missing: run `cargo xtask test` once");
        await_ready(&mut server, &log, |said| {
            said.contains("API:") && TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        Self { server, port, password, _folder: folder }
    }

    /// What a command needs in its environment to reach it.
    pub(crate) fn variables(&self) -> [(&'static str, String); 3] {
        [
            ("AWS_ACCESS_KEY_ID", Self::USER.to_owned()),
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
