//! Hermes Agent: the installer, and the answers to its plugin's hooks.

pub(crate) mod backup;
pub mod hooks;
pub mod install;
