//! Measures `tacita server` under load, on loopback. `docs/performance.md` gives the method.
//!
//! `BENCH_CLUSTER=1` takes PostgreSQL and MinIO in place of SQLite and a folder. `BENCH_CLIENTS` sets how many
//! clients there are, and every other size with it. Arguments name the parts to run.

#![allow(clippy::unwrap_used, reason = "a benchmark that cannot run should stop")]
#![allow(dead_code, reason = "it uses a part of the tests' helpers")]

mod cost;
mod crowd;
mod growth;
#[path = "../../tests/cli/serving/owner.rs"]
mod owner;
mod rig;
#[path = "../../tests/cli/server.rs"]
mod server;
#[path = "../../../server/tests/services/mod.rs"]
mod services;
#[path = "../../tests/cli/support.rs"]
mod support;

use std::env;

use crate::rig::Rig;

const PARTS: [&str; 3] = ["growth", "cost", "crowd"];

fn main() {
    let clients = env::var("BENCH_CLIENTS").map_or(500, |number| number.parse().unwrap());
    let on_cluster = env::var_os("BENCH_CLUSTER").is_some();
    println!("server on {}", if on_cluster { "PostgreSQL and S3" } else { "SQLite and a folder" });

    let parts: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    assert!(parts.iter().all(|part| PARTS.contains(&part.as_str())), "the parts are {PARTS:?}");
    let is_wanted = |part: &str| parts.is_empty() || parts.iter().any(|named| named == part);

    let rig = Rig::new(on_cluster, clients);
    println!("its process, for `perf record -g -p`: {}", rig.server.pid());
    if is_wanted("growth") {
        growth::measure(&Rig::new(on_cluster, clients.div_ceil(10)), &rig);
    }
    if is_wanted("cost") {
        cost::measure(&rig);
    }
    if is_wanted("crowd") {
        crowd::measure(&rig);
    }
}
