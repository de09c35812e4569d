//! The web app: building it, checking it, and installing a binary that has it.

use std::process::Command;

use crate::process::{build_folder, cargo, root, run};
use crate::stamp::unless_installed;
use crate::wasm::Purpose;
use crate::{Result, node, wasm};

/// `cargo xtask install`. The arguments are for `cargo install`.
pub(crate) fn install(arguments: &[&str]) -> Result {
    build(Purpose::Use)?;
    run(cargo(&["install", "--locked", "--path", "crates/tacita"]).args(arguments))
}

/// Leaves the app where the next release build embeds it, and where a debug build reads it.
pub(crate) fn build(purpose: Purpose) -> Result {
    node::install_for_pages()?;
    install_packages()?;
    wasm::build(purpose)?;
    let mode = match purpose {
        Purpose::Use => "production",
        Purpose::Tests => "tests",
    };
    run(&mut npm(&["run", "build", "--", "--mode", mode])?)
}

pub(crate) fn lint() -> Result<Command> {
    npm(&["run", "lint"])
}

/// The walks in Chromium, against the debug build.
pub(crate) fn tests() -> Result<Command> {
    let mut tests = npm(&["test"])?;
    tests.env("TACITA_BIN", build_folder()?.join("debug/tacita"));
    Ok(tests)
}

/// Against the release build.
pub(crate) fn measure() -> Result {
    run(npm(&["run", "bench"])?.env("TACITA_BIN", build_folder()?.join("release/tacita")))
}

pub(crate) fn install_packages() -> Result {
    let stamp = root().join("web/node_modules/installed-lock.json");
    unless_installed(&root().join("web/package-lock.json"), &stamp, || {
        run(&mut npm(&["ci", "--ignore-scripts", "--no-audit", "--no-fund"])?)
    })
}

fn npm(arguments: &[&str]) -> Result<Command> {
    let mut npm = node::with_node("npm")?;
    npm.args(arguments).current_dir(root().join("web"));
    Ok(npm)
}
