//! This process, and those that it starts.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{env, io};

use rustix::fs::{Access, Mode};
use rustix::process::{self, Resource, Rlimit};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

/// The variables that a keychain and git need.
pub const ESSENTIAL_VARIABLES: &[&str] =
    &["HOME", "PATH", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"];

/// Whether [`replace`] can work.
pub const CAN_BE_REPLACED: bool = true;

/// Runs `command` as this very process. It returns only if that fails.
pub fn replace(command: &mut Command) -> io::Error {
    command.exec()
}

/// What the starter does for a child that will [`become_daemon`].
pub fn as_daemon(command: &mut Command) -> &mut Command {
    command
}

/// Keeps Ctrl-C in this terminal from the child.
pub fn apart(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Makes this process fit to hold keys and to outlive the command that started it.
///
/// Must run before the process opens anything or starts a thread.
pub fn become_daemon() -> io::Result<()> {
    // Whoever waits on a pipe that the starting command inherited would otherwise wait as long as the daemon lives.
    // SAFETY: nothing in this process owns a descriptor above standard error yet.
    #[allow(unsafe_code)]
    unsafe {
        close_fds::close_open_fds(3, &[]);
    }
    // This fails only for a process that already leads its group, as under a service manager.
    let _ = process::setsid();
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    limit_heaps();
    process::umask(Mode::from_raw_mode(0o077));

    // Each stream is a connection.
    raise_file_limit(u64::MAX);

    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    #[cfg(target_os = "linux")]
    process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

/// glibc keeps eight heaps for each core, and lets the free end of each grow to twice the largest buffer that it
/// has seen. Not even [`release_free_memory`] takes that end back.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the standard library has no such call")]
fn limit_heaps() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: these set numbers, before any other thread runs.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, cores.try_into().unwrap_or(i32::MAX));
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
        // That call freezes this limit, at a size that would map each chunk of a file anew.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}

/// Gives the system back the free pages that lie between those in use. glibc would keep them for good.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: it takes the heaps' own locks, and touches nothing that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// The requests to end that people and supervisors send.
pub struct Stops(Signals);

impl Stops {
    /// From now on they do not end the process.
    pub fn catch() -> io::Result<Self> {
        Signals::new([SIGTERM, SIGINT, SIGHUP]).map(Self)
    }

    /// Blocks until one has come.
    pub fn wait(&mut self) {
        self.0.forever().next();
    }
}

/// How many files this process may have open, if that is limited.
pub fn file_limit() -> Option<u64> {
    process::getrlimit(Resource::Nofile).current
}

/// Raises that limit to `wanted`, or as near as the system lets it.
pub fn raise_file_limit(wanted: u64) {
    // macOS calls its maximum unlimited, and refuses more than `OPEN_MAX` all the same.
    let wanted = if cfg!(target_os = "macos") { wanted.min(10_240) } else { wanted };
    let Rlimit { current, maximum } = process::getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let current = Some(wanted.min(maximum.unwrap_or(wanted)));
        let _ = process::setrlimit(Resource::Nofile, Rlimit { current, maximum });
    }
}

/// Bash, or else `sh`. Relative folders in `PATH` are passed over: the working folder must not supply the shell.
pub fn shell() -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders =
        env::split_paths(&path).filter(|folder| folder.is_absolute()).chain(["/bin".into()]);
    let mut candidates = folders.map(|folder| folder.join("bash"));
    match candidates.find(|bash| rustix::fs::access(bash, Access::EXEC_OK).is_ok()) {
        Some(bash) => {
            let mut command = Command::new(bash);
            // Bash reads ~/.bashrc when its input is a socket.
            command.arg("--norc");
            command
        }
        None => Command::new("/bin/sh"),
    }
}

/// The program that `name` means to a person at a prompt. Here the system finds it by itself.
pub fn program(name: OsString) -> Command {
    Command::new(name)
}

/// The machine's name.
pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
