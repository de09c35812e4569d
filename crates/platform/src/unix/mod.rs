//! Linux and macOS.

pub mod access;
pub mod at;
pub mod file;
pub mod folder;
pub mod name;
pub mod peer;
pub mod pipe;
pub mod process;
pub mod socket;
