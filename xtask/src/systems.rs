//! Lints the code for macOS and Windows, which no test here can run.

use std::process::Command;

use crate::Result;
use crate::process::{build_folder, root, through_clippy};
use crate::toolchain::Toolchain;

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub(crate) fn type_check() -> Result<Command> {
    let toolchain = Toolchain::with(&TARGETS)?;
    let mut check = toolchain.cargo(&["check", "--locked", "--keep-going", "-p", "tacita"])?;
    through_clippy(&mut check, toolchain.program("clippy-driver"));
    check.arg("--target-dir").arg(build_folder()?.join("systems"));
    for target in TARGETS {
        check.args(["--target", target]);
        for tool in ["CC", "AR"] {
            check.env(format!("{tool}_{target}"), root().join("xtask/no-c-compiler"));
        }
    }
    Ok(check)
}
