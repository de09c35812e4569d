//! Runs each target on its seeds, and on every input that once broke it.

use std::panic::catch_unwind;

use tacita_fuzz::{TARGETS, Target};

fn holds(target: &Target, input: &[u8]) -> bool {
    catch_unwind(|| (target.check)(input)).is_ok()
}

#[test]
fn every_target_holds_for_its_seeds() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty());
        for (number, seed) in seeds.iter().enumerate() {
            assert!(holds(target, seed), "{}, seed {number}", target.name);
        }
    }
}

#[test]
fn what_fuzzing_found_stays_mended() {
    let lines = include_str!("found.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (name, input) = line.split_once(' ').expect("a name, then the input");
        let target = TARGETS.iter().find(|target| target.name == name).expect("a target's name");
        assert!(holds(target, &hex::decode(input).expect("the input is hex")), "{line}");
    }
}
