//! `cargo xtask test`

use std::process::Command;

use crate::process::{build_folder, cargo, root, run};
use crate::{Result, node, tools};

/// Tests that need another program are marked `#[ignore]`, so that plain `cargo test` works anywhere.
pub(crate) fn everything() -> Result {
    install_and_build()?;
    let mut tests = rust_tests();
    tests.args(["--", "--include-ignored"]);
    let mut hermes_tests = in_plugin(&["pytest"]);
    let mut client_tests = tools::CLIENTS.python(&["-m", "pytest", "tests"]);
    for python_tests in [&mut hermes_tests, &mut client_tests] {
        python_tests.env("TACITA_BIN", build_folder()?.join("debug/tacita"));
    }
    run_all([
        rustfmt(),
        clippy(),
        tests,
        tools::HERMES.python(&["-m", "ruff", "check"]),
        tools::HERMES.python(&["-m", "ruff", "format", "--check"]),
        in_plugin(&["mypy"]),
        tools::HERMES.python(&["-m", "mypy", "--strict", "benches"]),
        node::lint("eslint")?,
        node::lint("tsc")?,
        client_tests,
        hermes_tests,
    ])
}

pub(crate) fn quick() -> Result {
    run_all([rustfmt(), clippy(), rust_tests()])
}

/// Installing mostly waits for the network, and building for the processor.
fn install_and_build() -> Result {
    let mut building = rust_tests().arg("--no-run").spawn()?;
    let installed = tools::install().and_then(|()| node::install());
    if installed.is_err() {
        building.kill()?;
    }
    // The run that follows reports a failed build.
    building.wait()?;
    installed
}

fn rustfmt() -> Command {
    cargo(&["fmt", "--all", "--check"])
}

fn clippy() -> Command {
    cargo(&["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"])
}

fn rust_tests() -> Command {
    cargo(&["test", "--workspace", "--locked", "--no-fail-fast"])
}

/// A Python module, run where it finds the plugin's settings.
fn in_plugin(module_and_arguments: &[&str]) -> Command {
    let mut command = tools::HERMES.python(&["-m"]);
    command.args(module_and_arguments).current_dir(root().join("integrations/hermes"));
    command
}

/// Goes on after a failure, so that one run shows them all.
fn run_all(checks: impl IntoIterator<Item = Command>) -> Result {
    let failures = checks.into_iter().filter_map(|mut check| run(&mut check).err());
    let failures: String = failures.map(|failure| format!("\n  {failure}")).collect();
    if !failures.is_empty() {
        return Err(format!("these checks failed:{failures}").into());
    }
    eprintln!("All checks passed.");
    Ok(())
}
