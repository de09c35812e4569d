//! Makes this process fit to hold keys and to outlive the command that started it.

use std::io;

use rustix::process::{self, Resource, Rlimit};

/// Must run before the process opens anything or starts a thread.
pub(super) fn prepare() -> io::Result<()> {
    // Whoever waits on a pipe that the starting command inherited would otherwise wait as long as the daemon lives.
    // SAFETY: nothing in this process owns a descriptor above standard error yet.
    #[allow(unsafe_code)]
    unsafe {
        close_fds::close_open_fds(3, &[]);
    }
    // This fails only for a process that already leads its group, as under a service manager.
    let _ = process::setsid();
    process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    let files = process::getrlimit(Resource::Nofile);
    // Each stream is a connection. Where the system refuses the full number, the usual one does.
    let _ = process::setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });

    process::setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    #[cfg(target_os = "linux")]
    process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)?;
    Ok(())
}
