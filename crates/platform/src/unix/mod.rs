//! Linux and macOS.

pub mod access;
pub mod at;
pub mod file;
pub mod folder;
pub mod name;
pub mod peer;
pub mod pipe;
pub mod poll;
pub mod process;
pub mod signal;
pub mod socket;
