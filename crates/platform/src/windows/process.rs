//! This process, and those that it starts.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use std::{env, thread};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

pub use super::job::Job;
use super::{checked, name};

/// The variables that sockets, the keychain and git need.
pub const ESSENTIAL_VARIABLES: &[&str] = &[
    "APPDATA",
    "HOME",
    "LOCALAPPDATA",
    "PATH",
    "ProgramData",
    "SystemDrive",
    "SystemRoot",
    "TEMP",
    "TMP",
    "USERPROFILE",
];

/// A process keeps its program.
pub const CAN_BE_REPLACED: bool = false;

/// Always fails.
pub fn replace(_command: &mut Command) -> io::Error {
    io::Error::new(ErrorKind::Unsupported, "a process on Windows cannot change its program")
}

/// Gives the child a hidden console, which outlives this one, and none of this process's streams:
/// whoever waits for their end would wait as long as the daemon lives.
pub fn as_daemon(command: &mut Command) -> &mut Command {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for stream in streams {
        // SAFETY: this changes a flag, or fails. A child that is to have a stream gets a copy.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP)
}

/// Keeps Ctrl-C in this console from the child.
pub fn apart(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// Keeps a crash from being reported, with a dump of the memory.
pub fn become_daemon() -> io::Result<()> {
    // SAFETY: this changes a flag of the process.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    Ok(())
}

/// The system does that by itself.
pub fn release_free_memory() {}

static ASKED_TO_STOP: Once = Once::new();

/// Ctrl-C, Ctrl-Break, and the closing of the console.
pub struct Stops(());

impl Stops {
    /// From now on they do not end the process at once.
    pub fn catch() -> io::Result<Self> {
        // It has a thread of its own. Were it to return, a closing console would end the process.
        extern "system" fn heard(_event: u32) -> i32 {
            ASKED_TO_STOP.call_once(|| ());
            loop {
                thread::park();
            }
        }
        // SAFETY: the function lasts as long as the process.
        checked(unsafe { SetConsoleCtrlHandler(Some(heard), 1) }).and(Ok(Self(())))
    }

    /// Blocks until one has come.
    pub fn wait(&mut self) {
        ASKED_TO_STOP.wait();
    }
}

/// There is none.
pub fn file_limit() -> Option<u64> {
    None
}

/// There is none to raise.
pub fn raise_file_limit(_wanted: u64) {}

/// The bash of Git for Windows, or one on `PATH`. Windows's own leads into WSL, where the
/// variables would not follow.
pub fn shell() -> Command {
    let beside = |git: PathBuf| Some(git.parent()?.parent()?.join(r"bin\bash.exe"));
    let of_git = on_path("git".as_ref(), &["exe"]).filter_map(beside).filter(|it| it.is_file());
    let system = PathBuf::from(env::var_os("SystemRoot").unwrap_or(r"C:\Windows".into()));
    let is_wsl = |bash: &Path| {
        name::lies_in(bash, &system) || bash.parent().is_some_and(|it| it.ends_with("WindowsApps"))
    };
    match of_git.chain(on_path("bash".as_ref(), &["exe"])).find(|bash| !is_wsl(bash)) {
        Some(bash) => {
            let mut command = Command::new(bash);
            command.arg("--norc");
            command
        }
        None => Command::new("sh"),
    }
}

/// The program that `name` means to a person at a prompt, such as `npm.cmd` for `npm`.
pub fn program(name: OsString) -> Command {
    let is_bare = Path::new(&name).file_name() == Some(&name);
    let found = on_path(&name, &["exe", "com", "cmd", "bat"]).next().filter(|_| is_bare);
    Command::new(found.map_or(name, PathBuf::into_os_string))
}

/// Relative folders are passed over: the working folder must not supply a program.
fn on_path(name: &OsStr, endings: &[&str]) -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let folders = folders.into_iter().filter(|folder| folder.is_absolute());
    let candidates = folders.flat_map(move |folder| {
        endings.iter().map(move |ending| folder.join(name).with_added_extension(ending))
    });
    candidates.filter(|program| program.is_file())
}

/// The machine's name.
pub fn host_name() -> String {
    env::var("COMPUTERNAME").unwrap_or_else(|_| "windows".to_owned())
}
