//! Starting programs in the repository.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::Mutex;
use std::time::Instant;
use std::{env, iter, thread};

use crate::Result;

/// The top of the repository.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the repository")
}

/// Where cargo builds, wherever it has been told to. This program is in its `debug` folder.
pub(crate) fn build_folder() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program.ancestors().nth(2).ok_or("run this as `cargo xtask`")?.to_owned())
}

/// A command that starts at the top of the repository.
pub(crate) fn command(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(root());
    command
}

pub(crate) fn cargo(arguments: &[&str]) -> Command {
    cargo_at(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

pub(crate) fn cargo_at(program: impl AsRef<OsStr>, arguments: &[&str]) -> Command {
    let mut cargo = command(program, arguments);
    // These describe xtask's own package, and build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let describes_xtask =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        if name.to_str().is_some_and(describes_xtask) {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// Makes clippy the compiler of our own crates, with warnings denied. As a pass of its own it would
/// go through every dependency a second time.
pub(crate) fn through_clippy(cargo: &mut Command, driver: impl AsRef<OsStr>) {
    cargo.env("RUSTC_WORKSPACE_WRAPPER", driver).env("CLIPPY_ARGS", "-Dwarnings");
}

/// Shows a command, runs it, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result {
    eprintln!("$ {}", shown(command));
    let status = command.status();
    Ok(judged(&shown(command), status)?)
}

/// Runs the commands, as many at once as there are cores, and names each that failed.
///
/// A command's output is shown when it ends, so that none is mixed with another's.
pub(crate) fn run_side_by_side(commands: Vec<Command>) -> Vec<String> {
    let queue = Mutex::new(commands.into_iter());
    let lane = || -> Vec<_> {
        let next = || queue.lock().ok()?.next();
        iter::from_fn(next).filter_map(|command| run_apart(command).err()).collect()
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let lanes: Vec<_> = (0..cores).map(|_| scope.spawn(lane)).collect();
        lanes.into_iter().flat_map(|lane| lane.join().expect("a lane does not panic")).collect()
    })
}

fn run_apart(mut command: Command) -> Result<(), String> {
    let (shown, start) = (shown(&command), Instant::now());
    eprintln!("$ {shown}");
    let status = command.output().and_then(|output| {
        let mut terminal = io::stdout().lock();
        writeln!(terminal, "\n`{shown}` took {} s:", start.elapsed().as_secs())?;
        terminal.write_all(&[output.stderr, output.stdout].concat())?;
        Ok(output.status)
    });
    judged(&shown, status)
}

fn shown(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [program].into_iter().chain(command.get_args()).map(OsStr::to_string_lossy);
    words.collect::<Vec<_>>().join(" ")
}

fn judged(shown: &str, status: io::Result<ExitStatus>) -> Result<(), String> {
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{shown}` ended with {status}")),
        Err(error) => Err(format!("`{shown}` did not start: {error}")),
    }
}
