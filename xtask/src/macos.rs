//! Type-checks the Secure Enclave's code, which no test here can run.

use std::process::Command;

use crate::process::{build_folder, cargo, command, run};
use crate::{Result, tools};

const TARGET: &str = "aarch64-apple-darwin";
/// Of the release that `wasm` installs.
const CONDA_PACKAGE: &str = "rust-std-aarch64-apple-darwin=1.96.0";

/// Call it once the pages are built, which may install the compiler.
pub(crate) fn type_check() -> Result<Command> {
    let mut check =
        cargo(&["check", "--locked", "--package", "tacita-hardware", "--target", TARGET]);
    check.arg("--target-dir").arg(build_folder()?.join("macos"));
    let conda = tools::folder().join("wasm");
    if !conda.exists() {
        // The compiler has the browser's target already, so it is one that can be given more.
        run(&mut command("rustup", &["target", "add", TARGET]))?;
        return Ok(check);
    }
    if !conda.join("lib/rustlib").join(TARGET).is_dir() {
        let mut add = command("micromamba", &["install", "-yq", "--no-deps", "-c", "conda-forge"]);
        run(add.arg(CONDA_PACKAGE).arg("-p").arg(&conda))?;
    }
    check.env("RUSTC", conda.join("bin/rustc"));
    Ok(check)
}
