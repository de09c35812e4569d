//! The runtime on which the model proxy and the broker run.

use std::io;
use std::sync::OnceLock;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::Failure;

/// These threads only move bytes: scrubbing and writing receipts happen on the blocking pool.
const WORKERS: usize = 2;

/// Starts the runtime at the first call, so that a daemon with no route and no sandbox has none.
pub(crate) fn runtime() -> Result<&'static Handle, Failure> {
    static RUNTIME: OnceLock<io::Result<Runtime>> = OnceLock::new();
    let start = || Builder::new_multi_thread().worker_threads(WORKERS).enable_all().build();
    RUNTIME.get_or_init(start).as_ref().map(Runtime::handle).map_err(|error| {
        let message = format!("cannot start the proxy's threads: {error}");
        Failure::denied(message, "Run `tacita daemon stop`, then try again.")
    })
}
