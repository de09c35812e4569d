//! What every system must do alike.

#![allow(clippy::unwrap_used)]

mod files;
mod folders;
mod processes;
mod sockets;
