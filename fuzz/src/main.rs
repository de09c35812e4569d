//! Hands libFuzzer's inputs to the target that `TARGET` names, or else lists the targets. `cargo xtask fuzz` runs this.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, process};

use tacita_fuzz::{TARGETS, Target};

static CHOSEN: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(2)
    })
});

libfuzzer_sys::fuzz_target!(init: sow(&CHOSEN), |input: &[u8]| (CHOSEN.check)(input));

/// Puts the target's seeds into the folder `CORPUS`, before libFuzzer reads it.
fn sow(target: &Target) {
    let Some(corpus) = env::var_os("CORPUS") else { return };
    for (number, seed) in (target.seeds)().iter().enumerate() {
        let path = Path::new(&corpus).join(format!("seed-{number}"));
        fs::write(path, seed).expect("CORPUS should be a folder");
    }
}
