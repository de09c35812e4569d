//! `cargo xtask test`

use std::process::Command;

use crate::process::{build_folder, cargo, command, root, run, run_side_by_side, through_clippy};
use crate::wasm::Purpose;
use crate::{Result, node, pages, systems, tools};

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
    let [other_systems, other_systems_tests] = systems::lints()?;
    // The longest come first, so that the cores finish together.
    run_all(vec![
        tests,
        hermes_tests,
        pages::tests()?,
        client_tests,
        pages::lint()?,
        other_systems,
        rustfmt(),
        dependency_rules()?,
        command(tools::conda_program("actionlint", "actionlint=1.7")?, &[]),
        tools::HERMES.python(&["-m", "ruff", "check"]),
        tools::HERMES.python(&["-m", "ruff", "format", "--check"]),
        in_plugin(&["mypy"]),
        tools::HERMES.python(&["-m", "mypy", "--strict", "benches"]),
        node::check_contract()?,
        node::lint("openclaw", "eslint")?,
        node::lint("openclaw", "tsc")?,
        node::lint("hermes", "eslint")?,
        node::lint("hermes", "tsc")?,
        other_systems_tests,
    ])
}

pub(crate) fn quick() -> Result {
    run(&mut rustfmt())?;
    run(&mut rust_tests())
}

/// The tests of docs/compatibility.md, with a variable that lets them add to what is promised.
pub(crate) fn promises(variable: &str, value: &str) -> Result {
    tools::install()?;
    run(rust_tests().args(["--test", "promises", "--", "--include-ignored"]).env(variable, value))
}

/// Installing mostly waits for the network, and building for the processor.
fn install_and_build() -> Result {
    let mut building = rust_tests().args(["--no-run", "--tests", "--bench", "load"]).spawn()?;
    let installed =
        tools::install().and_then(|()| node::install()).and_then(|()| pages::build(Purpose::Tests));
    if installed.is_err() {
        building.kill()?;
    }
    let built = building.wait()?;
    installed?;
    built.success().then_some(()).ok_or("the build failed, or clippy found a fault".into())
}

/// Licences, duplicates and sources, by `deny.toml`.
fn dependency_rules() -> Result<Command> {
    let mut deny = command(tools::conda_program("cargo-deny", "cargo-deny=0.19")?, &["--locked"]);
    deny.args(["check", "--hide-inclusion-graph", "bans", "licenses", "sources"]);
    Ok(deny)
}

fn rustfmt() -> Command {
    cargo(&["fmt", "--all", "--check"])
}

fn rust_tests() -> Command {
    let mut tests = cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]);
    through_clippy(&mut tests, "clippy-driver");
    tests
}

/// A Python module, run where it finds the plugin's settings.
pub(crate) fn in_plugin(module_and_arguments: &[&str]) -> Command {
    let mut command = tools::HERMES.python(&["-m"]);
    command.args(module_and_arguments).current_dir(root().join("integrations/hermes"));
    command
}

/// Goes on after a failure, so that one run shows them all.
fn run_all(checks: Vec<Command>) -> Result {
    let failures = run_side_by_side(checks).into_iter();
    let failures: String = failures.map(|failure| format!("\n  {failure}")).collect();
    if !failures.is_empty() {
        return Err(format!("these checks failed:{failures}").into());
    }
    eprintln!("All checks passed.");
    Ok(())
}
