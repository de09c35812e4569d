//! The guide, without a home.

#![allow(clippy::unwrap_used, reason = "a test may panic")]

mod questions;
