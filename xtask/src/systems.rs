//! macOS and Windows: the tests that are fit for them, and linting their code from here.

use std::process::Command;

use crate::Result;
use crate::process::{build_folder, cargo, root, run, through_clippy};
use crate::toolchain::Toolchain;

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

/// The crates whose tests assume nothing of Linux.
const PORTABLE: [&str; 11] = [
    "api", "audit", "core", "guide", "memory", "pack", "platform", "recall", "recovery", "release",
    "vault",
];

/// `cargo xtask test --portable`
pub(crate) fn test() -> Result {
    run(cargo(&["test", "--locked", "--no-fail-fast"]).args(portable_packages()))
}

/// For the program, and for the portable tests with what starts them.
pub(crate) fn lints() -> Result<[Command; 2]> {
    let (mut program, mut tests) = (lint()?, lint()?);
    program.arg("--package=tacita");
    tests.args(["--tests", "--package=xtask"]).args(portable_packages());
    Ok([program, tests])
}

fn lint() -> Result<Command> {
    let toolchain = Toolchain::with(&TARGETS)?;
    let mut check = toolchain.cargo(&["check", "--locked", "--keep-going"])?;
    through_clippy(&mut check, toolchain.program("clippy-driver"));
    check.arg("--target-dir").arg(build_folder()?.join("systems"));
    for target in TARGETS {
        check.args(["--target", target]);
        for tool in ["CC", "CC_MASM_ASM", "AR"] {
            check.env(format!("{tool}_{target}"), root().join("xtask/no-c-compiler"));
        }
    }
    Ok(check)
}

fn portable_packages() -> [String; PORTABLE.len()] {
    PORTABLE.map(|name| format!("--package=tacita-{name}"))
}
