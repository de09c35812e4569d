//! Runs the project's checks and benchmarks.

mod bench;
mod fuzz;
mod model;
mod node;
mod pages;
mod process;
mod release;
mod shipping;
mod stamp;
mod systems;
mod test;
mod toolchain;
mod tools;
mod wasm;

use std::env;
use std::process::ExitCode;

/// A failure is a message for whoever ran the task.
type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "\
Usage:
  cargo xtask install         Build the pages, then `cargo install` a binary that has them
  cargo xtask pages           Only build the pages
  cargo xtask test            Install what the tests need, then run every check
  cargo xtask test --quick    Only the checks that need nothing installed
  cargo xtask test --portable Only the tests that are fit for macOS and Windows too
  cargo xtask systems         Only lint the code for macOS and Windows
  cargo xtask pin             Promise what is new in the commands, JSON, tools and routes
  cargo xtask fixture NAME    Keep what this build stores, for every later build to open
  cargo xtask tools           Install what the tests need
  cargo xtask wasm            Build the WebAssembly that a server's pages load
  cargo xtask release-key FILE
                              Make a key for signing releases
  cargo xtask release KEY_FILE [TARGET[=BINARY]...]
                              Build the archives and wheels for $TACITA_RELEASE_URL, and sign their manifest
  cargo xtask shipping [BINARY]
                              Install from an archive, a wheel and through Hermes, and try each
  cargo xtask shipping --git [CARGO_FLAG...]
                              The same for `cargo install --git`
  cargo xtask fuzz [NAME] [SECONDS]
                              Fuzz one parser or each, for ten minutes unless told otherwise
  cargo xtask bench [NAME...] Measure a release build beside its peers";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["install", ref further @ ..] => pages::install(further),
        ["pages"] => pages::build(wasm::Purpose::Use),
        ["test"] => test::everything(),
        ["test", "--quick"] => test::quick(),
        ["test", "--portable"] => systems::test(),
        ["systems"] => {
            systems::lints().and_then(|mut all| all.iter_mut().try_for_each(process::run))
        }
        ["bench", ref names @ ..] => bench::measure(names),
        ["fuzz", ref choice @ ..] => fuzz::search(choice),
        ["release", key, ref targets @ ..] => release::build(key, targets),
        ["release-key", key] => release::new_key(key),
        ["shipping"] => shipping::check(None),
        ["shipping", "--git", ref further @ ..] => shipping::check_git(further),
        ["shipping", binary] => shipping::check(Some(binary)),
        ["pin"] => test::promises("TACITA_PIN", "1"),
        ["fixture", name] => test::promises("TACITA_NEW_FIXTURE", name),
        ["tools"] => tools::install(),
        ["wasm"] => wasm::build(wasm::Purpose::Use),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
