//! Sync, through the library.
