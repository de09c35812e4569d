//! `cargo xtask bench`

use crate::process::{build_folder, cargo, run};
use crate::{Result, tools};

pub(crate) fn measure(names: &[&str]) -> Result {
    tools::install_programs(&[("borg", "borgbackup"), ("time", "time")])?;
    let restic = tools::conda_program("restic", "restic=0.18.1")?;
    tools::PEERS.install()?;
    run(&mut cargo(&["build", "--release", "--locked", "--package", "tacita"]))?;
    run(&mut cargo(&["build", "--locked", "--workspace", "--example", "corpus"]))?;
    let mut benchmarks = tools::PEERS.python(&["-u", "benches/main.py"]);
    benchmarks.env("RESTIC_BIN", restic);
    run(benchmarks.args(names).env("TACITA_BIN", build_folder()?.join("release/tacita")))
}
