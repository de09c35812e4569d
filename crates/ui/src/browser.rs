//! Opening a link in this machine's browser without showing other users a way in.
//!
//! Every user can read a process's arguments. macOS takes the link through a pipe. Elsewhere a browser takes only an
//! argument, so it gets a link that works for this user's connections alone.

use std::io::{self, Write};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tacita_agent::Failure;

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

/// Whether the socket that connects from `peer` to `port` is this user's. Where Linux does not say, it is not.
pub(crate) fn is_this_user(peer: SocketAddr, port: u16) -> bool {
    let table = if peer.is_ipv4() { "/proc/net/tcp" } else { "/proc/net/tcp6" };
    let own = rustix::process::getuid().as_raw();
    fs::read_to_string(table).is_ok_and(|table| user_of(&table, peer, port) == Some(own))
}

fn user_of(table: &str, peer: SocketAddr, port: u16) -> Option<u32> {
    const ESTABLISHED: &str = "01";
    let (from, to) = (spelled(peer.ip(), peer.port()), spelled(peer.ip(), port));
    table.lines().find_map(|row| match Vec::from_iter(row.split_whitespace())[..] {
        [_, local, remote, ESTABLISHED, _, _, _, user, ..] if local == from && remote == to => {
            user.parse().ok()
        }
        _ => None,
    })
}

/// The kernel prints an address as words in the processor's byte order.
fn spelled(address: IpAddr, port: u16) -> String {
    let octets = match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    let words =
        octets.as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_ne_bytes(*word)));
    format!("{}:{port:04X}", String::from_iter(words))
}

fn is_set(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// In a group of its own, so that Ctrl-C here does not end the browser.
fn start(opener: &mut Command) -> io::Result<Child> {
    opener.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_connection_belongs_to_the_user_of_its_own_end() {
        let peer = SocketAddr::from(([127, 0, 0, 1], 50_000));
        let (client, server) = (spelled(peer.ip(), peer.port()), spelled(peer.ip(), 8080));
        let row =
            |from, to, state, user| format!(" 0: {from} {to} {state} 0:0 00:0 0 {user} 0 1\n");
        let closed = row(&client, &server, "06", 0) + &row(&server, &client, "01", 1000);
        assert_eq!(user_of(&closed, peer, 8080), None);
        let open = closed + &row(&client, &server, "01", 1001);
        assert_eq!(user_of(&open, peer, 8080), Some(1001));
        assert_eq!(user_of(&open, peer, 8081), None);
    }
}
