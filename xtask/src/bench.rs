//! `cargo xtask bench`

use std::{env, fs};

use crate::process::{build_folder, cargo, run};
use crate::wasm::Purpose;
use crate::{Result, pages, tools};

/// These two are not in `benches/`: one drives a browser, and the other signs requests.
const PAGES: &str = "pages";
const SERVER: &str = "server";
/// The crates' examples that `benches/` runs.
const EXAMPLES: [&str; 3] = ["corpus", "receipts", "stages"];

/// With no names, `benches/main.py` runs the headline benchmarks and draws their chart.
pub(crate) fn measure(names: &[&str]) -> Result {
    tools::install_programs(&[("borg", "borgbackup"), ("time", "time")])?;
    let restic = tools::conda_program("restic", "restic=0.18.1")?;
    tools::PEERS.install()?;
    let others = Vec::from_iter(names.iter().filter(|name| ![PAGES, SERVER].contains(name)));
    let with_pages = names.contains(&PAGES);
    if with_pages {
        pages::build(Purpose::Use)?;
    }
    let mut build = cargo(&["build", "--release", "--locked", "--workspace", "--bin", "tacita"]);
    run(build.args(EXAMPLES.iter().flat_map(|name| ["--example", name])))?;
    if with_pages {
        pages::measure()?;
    }
    if names.contains(&SERVER) {
        load()?;
    }
    if !names.is_empty() && others.is_empty() {
        return Ok(());
    }
    let mut benchmarks = tools::PEERS.python(&["-u", "benches/main.py"]);
    benchmarks.env("RESTIC_BIN", restic);
    run(benchmarks.args(others).env("TACITA_BIN", build_folder()?.join("release/tacita")))
}

fn load() -> Result {
    if env::var_os("BENCH_CLUSTER").is_some() {
        tools::minio()?;
    }
    // On the build's disk and not in /tmp, which may be memory, where a durable write costs nothing.
    let scratch = build_folder()?.join("bench");
    fs::create_dir_all(&scratch)?;
    run(cargo(&["bench", "--locked", "--package", "tacita", "--bench", "load"])
        .env("TMPDIR", scratch))
}
