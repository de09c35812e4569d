//! Real services on loopback, for the server's tests and the binary's. `cargo xtask test` installs them.

#![allow(dead_code, reason = "each suite uses its own part")]

mod minio;
mod postgres;

use std::net::TcpListener;
use std::path::Path;
use std::process::Child;
use std::time::{Duration, Instant};
use std::{fs, thread};

pub(crate) use self::minio::Minio;
pub(crate) use self::postgres::Postgres;

pub(crate) fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Waits until the log of `service` says that it is ready. The limit only keeps a broken test from hanging.
pub(crate) fn await_ready(service: &mut Child, log: &Path, is_ready: impl Fn(&str) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let said = fs::read_to_string(log).unwrap();
        if is_ready(&said) {
            return;
        }
        assert!(service.try_wait().unwrap().is_none(), "it ended: {said}");
        if Instant::now() > deadline {
            service.kill().unwrap();
            panic!("it did not get ready: {said}");
        }
        thread::sleep(Duration::from_millis(10));
    }
}
