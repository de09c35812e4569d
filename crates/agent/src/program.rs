//! The running binary, for the hooks, services and sandboxes that must call it.

use std::env;
use std::path::PathBuf;

use crate::Failure;

/// Its path.
pub fn this_program() -> Result<PathBuf, Failure> {
    env::current_exe().map_err(|error| Failure::io("find this program", &error))
}
