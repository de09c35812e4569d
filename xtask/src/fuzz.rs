//! Running the targets of `crates/fuzz` under libFuzzer.

use std::fs;
use std::path::Path;

use crate::Result;
use crate::process::{build_folder, cargo, command, root, run};

const TEN_MINUTES: u32 = 600;

/// `choice` may hold a target's name, and the seconds for each target.
pub(crate) fn search(choice: &[&str]) -> Result {
    let (chosen, seconds) = match *choice {
        [] => (None, TEN_MINUTES),
        [one] => one.parse().map_or((Some(one), TEN_MINUTES), |seconds| (None, seconds)),
        [name, seconds] => (Some(name), seconds.parse().map_err(|_| "SECONDS is a whole number")?),
        _ => return Err("give at most a name and a number of seconds".into()),
    };
    let folder = build_folder()?.join("fuzz");
    // Starting from the product's lock file gives the fuzzer the product's versions.
    fs::copy(root().join("Cargo.lock"), root().join("fuzz/Cargo.lock"))?;
    run(cargo(&["build", "--release", "--manifest-path", "fuzz/Cargo.toml"])
        .env("CARGO_TARGET_DIR", &folder)
        .env("RUSTC_WRAPPER", root().join("fuzz/instrument")))?;

    let fuzzer = folder.join("release/tacita-fuzzer");
    let listing = String::from_utf8(command(&fuzzer, &[]).env_remove("TARGET").output()?.stdout)?;
    let names: Vec<_> = listing.lines().collect();
    match chosen {
        None => names.iter().try_for_each(|name| search_one(&fuzzer, &folder, name, seconds)),
        Some(name) if names.contains(&name) => search_one(&fuzzer, &folder, name, seconds),
        Some(name) => Err(format!("there is no target {name}, only {}", names.join(", ")).into()),
    }
}

/// The corpus stays, so that a later run goes on from it.
fn search_one(fuzzer: &Path, folder: &Path, name: &str, seconds: u32) -> Result {
    let corpus = folder.join("corpus").join(name);
    fs::create_dir_all(&corpus)?;
    run(command(fuzzer, &["-max_len=4096", "-timeout=60", "-malloc_limit_mb=256"])
        .arg(format!("-max_total_time={}", seconds.max(1)))
        .arg(format!("-artifact_prefix={}-", folder.join(name).display()))
        .arg(&corpus)
        .env("TARGET", name)
        .env("CORPUS", &corpus))
}
