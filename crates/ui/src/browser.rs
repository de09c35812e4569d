//! Opening a link in this machine's browser without showing other users a way in.
//!
//! Every user can read a process's arguments. macOS takes the link through a pipe. Elsewhere a browser takes only an
//! argument, so it gets a link that works for this user's connections alone.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tacita_agent::Failure;
use tacita_platform::{peer, process};

use crate::door::{Door, For};

/// An opener that still runs after this has become the browser.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) fn open(door: &Door, section: Option<&str>) -> Result<(), Failure> {
    let opener = if cfg!(target_os = "macos") {
        let link = door.link(For::Anyone, section)?;
        start(Command::new("osascript").stdin(Stdio::piped())).and_then(|mut child| {
            let mut script = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
            writeln!(script, "open location \"{}\"", *link).and(Ok(child))
        })
    } else if cfg!(windows) {
        let link = door.link(For::ThisUser, section)?;
        start(
            Command::new("rundll32")
                .args(["url.dll,FileProtocolHandler", &link])
                .stdin(Stdio::null()),
        )
    } else if ["DISPLAY", "WAYLAND_DISPLAY"].into_iter().any(is_set) {
        let link = door.link(For::ThisUser, section)?;
        start(Command::new("xdg-open").arg(&*link).stdin(Stdio::null()))
    } else {
        Err(io::Error::other("this session has no display"))
    };
    opener.and_then(succeeds).map_err(|error| {
        let next_step = "Open the link that `tacita ui --no-open` prints.";
        Failure::denied(format!("cannot open a browser: {error}"), next_step)
    })
}

/// Whether the socket that connects from `client` to `port` is this user's.
pub(crate) fn is_this_user(client: SocketAddr, port: u16) -> bool {
    peer::is_this_user(client, SocketAddr::new(client.ip(), port))
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// In a group of its own, so that Ctrl-C here does not end the browser.
fn start(opener: &mut Command) -> io::Result<Child> {
    process::apart(opener).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}

fn succeeds(mut opener: Child) -> io::Result<()> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        match opener.try_wait()? {
            Some(status) if status.success() => break,
            Some(status) => {
                return Err(io::Error::other(format!("its opener ended with {status}")));
            }
            None => thread::sleep(Duration::from_millis(10)),
        }
    }
    Ok(())
}
