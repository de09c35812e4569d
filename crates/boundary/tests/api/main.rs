//! The crate against real shells, a real git and real keys.
#![cfg(test)]

mod captured;
mod git;
mod guard;
mod placeholders;
mod programs;
mod support;
