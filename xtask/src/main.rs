//! Runs the project's checks and benchmarks.
fn main() {}
