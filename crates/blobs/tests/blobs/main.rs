//! Content in real homes: stored, damaged, interrupted and pruned.

#![allow(clippy::unwrap_used)]

mod damage;
mod faults;
mod pruning;
mod streams;
mod support;
