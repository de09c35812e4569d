//! The sandbox on macOS: a Seatbelt profile. It has never been run on a Mac.
//!
//! Seatbelt can only allow and deny. So a file that would be replaced is unreadable, the command has its home and its
//! temporary files in a new folder, and it shares the machine's loopback, of which it may reach the planned ports.

#[cfg(not(target_os = "linux"))]
mod launch;
mod profile;

#[cfg(not(target_os = "linux"))]
pub(crate) use self::launch::*;
