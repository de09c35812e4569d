//! Devices and two remotes, through random writes, syncs, prunes, revocations, power cuts and damage.
//!
//! The stores, packs and remotes are the real ones. Only `fsync` is replaced, by a [model of a disk](disk).
//! A seed fixes the steps and the mishaps, but not keys and ids, so a failure may take a few runs to show again.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod device;
mod disk;
mod promises;
mod shelf;
mod world;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::world::World;

const STEPS: usize = 80;

/// `SIMULATION_SEEDS=100..300` makes a long run.
fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SIMULATION_SEEDS") else { return 0..2 };
    let (first, end) = range.split_once("..").expect("SIMULATION_SEEDS is a range, as in 0..9");
    first.parse().unwrap()..end.parse().unwrap()
}

/// One test, since the process has one disk.
#[test]
fn devices_converge_and_nothing_acknowledged_is_lost() {
    disk::allow_many_open_files();
    disk::check_that_it_forgets();
    let mut tally = BTreeMap::<_, usize>::new();
    for seed in seeds() {
        let mut world = World::new(seed);
        (0..STEPS).for_each(|_| world.step());
        world.conclude();
        world.history.iter().for_each(|(event, _)| *tally.entry(*event).or_default() += 1);
    }
    println!("{tally:#?}");
}
