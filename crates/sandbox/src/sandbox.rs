//! The caller's side: planning a sandbox, and attending to it while it runs.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, SocketAddrV4};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs, io};

use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Signal, getpgrp, kill_current_process_group};
use rustix::termios::tcgetpgrp;

use crate::error::Step;
use crate::plan::{Plan, Report};
use crate::platform::Site;
use crate::{Doors, SandboxError, Tunnel, View, channel, platform};

const MAX_TUNNELS: usize = 64;
const SOCKET: &str = "daemon.sock";
/// Set in every sandbox.
const SOCKET_VARIABLE: &str = "TACITA_SOCKET";

/// Where the socket among the [`Doors`] is, if this process runs in a sandbox.
pub fn socket_inside() -> Option<PathBuf> {
    // Hosts give their hooks and servers a short environment, so a fixed place is tried too.
    let fixed = || Some(Path::new(platform::FIXED_SITE?).join(SOCKET)).filter(|it| it.exists());
    env::var_os(SOCKET_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from).or_else(fixed)
}

/// What to run.
pub struct Command {
    /// Looked up inside, on the `PATH` among the variables.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// Its whole environment, but for the home and the temporary folder, which the sandbox names.
    pub variables: Vec<(OsString, OsString)>,
}

/// A sandbox that has not started.
pub struct Sandbox {
    view: View,
    site: Site,
    proxy: SocketAddrV4,
    ports: Vec<SocketAddrV4>,
    tunnels: Vec<(SocketAddrV4, Tunnel)>,
}

impl Sandbox {
    /// `ports` are further loopback ports, to listen on under the numbers that they have outside.
    pub fn new(mut view: View, ports: &[u16], tunnels: &[Tunnel]) -> Result<Self, SandboxError> {
        let site = Site::new(&mut view)?;
        let ports = BTreeSet::from_iter(ports.iter().map(|&port| on_loopback(port)));
        let tunnels = place(tunnels, &ports, &mut view)?;
        let entrances = tunnels.iter().map(|(entrance, _)| *entrance);
        let ports = Vec::from_iter(ports.into_iter().chain(entrances));
        let proxy = on_loopback(Site::free_port(&ports).to("choose a port")?);
        Ok(Self { view, site, proxy, ports, tunnels })
    }

    /// The address of [`Doors::proxy`] inside.
    pub fn proxy(&self) -> SocketAddr {
        self.proxy.into()
    }

    /// The path of [`Doors::socket`] inside.
    pub fn socket(&self) -> PathBuf {
        self.site.path().join(SOCKET)
    }

    /// Gives the command a read-only file, and returns its path inside.
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) -> PathBuf {
        let path = self.site.path().join(name);
        self.view.make(&path, bytes);
        path
    }

    /// Settles the plan. The caller then starts [`Monitor::arguments`], and calls [`Monitor::attend`] meanwhile.
    pub fn plan(self, mut command: Command) -> Result<Monitor, SandboxError> {
        let socket = self.socket();
        let own = [
            (SOCKET_VARIABLE, socket.clone()),
            ("HOME", self.site.home(&self.view)),
            ("TMPDIR", self.site.temporary(&self.view)),
        ];
        command.variables.extend(own.map(|(name, path)| (name.into(), path.into())));
        let Command { program, arguments, variables } = command;
        let plan = Plan {
            program,
            arguments,
            variables,
            folder: self.view.folder().to_owned(),
            layout: self.view.layout(),
            socket,
            proxy: self.proxy,
            ports: self.ports,
        };
        let (near, far) = UnixStream::pair().to("make a channel")?;
        fcntl_setfd(&far, FdFlags::empty()).to("make a channel")?;
        Ok(Monitor {
            near,
            far,
            plan: Mutex::new(Some(plan)),
            tunnels: self.tunnels,
            _site: self.site,
        })
    }
}

fn on_loopback(port: u16) -> SocketAddrV4 {
    SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)
}

/// Gives each tunnel its entrance, and makes its name resolve to that.
fn place(
    tunnels: &[Tunnel],
    taken: &BTreeSet<SocketAddrV4>,
    view: &mut View,
) -> Result<Vec<(SocketAddrV4, Tunnel)>, SandboxError> {
    if let Some(extra) = tunnels.get(MAX_TUNNELS) {
        return Err(extra.refusal(format_args!("the limit is {MAX_TUNNELS} tunnels")));
    }
    let names = BTreeSet::from_iter(tunnels.iter().filter_map(Tunnel::name));
    let mut placed: Vec<(SocketAddrV4, Tunnel)> = Vec::new();
    let mut hosts = String::new();
    for tunnel in tunnels {
        let place = (0..).zip(&names).find(|(_, name)| Some(**name) == tunnel.name());
        let entrance = tunnel.entrance(place.map_or(0, |(place, _)| place));
        if !platform::HAS_OWN_NETWORK && *entrance.ip() != Ipv4Addr::LOCALHOST {
            return Err(tunnel.refusal("this system's sandbox can open ports of localhost only"));
        }
        if !taken.contains(&entrance) && placed.iter().all(|(other, _)| *other != entrance) {
            hosts.extend(tunnel.name().map(|name| format!("{} {name}\n", entrance.ip())));
            placed.push((entrance, tunnel.clone()));
        }
    }
    if !hosts.is_empty() {
        let path = fs::canonicalize("/etc/hosts").to("find /etc/hosts")?;
        let usual = fs::read_to_string(&path).to("read /etc/hosts")?;
        // A resolver would offer the real addresses too, which lead nowhere.
        let is_other = |line: &&str| !line.split_whitespace().any(|word| names.contains(word));
        hosts.extend(usual.split_inclusive('\n').filter(is_other));
        view.make(&path, hosts.into_bytes());
    }
    Ok(placed)
}

/// The caller's hold on a sandbox. Everything inside ends when this is dropped, or its process dies.
pub struct Monitor {
    near: UnixStream,
    /// Inherited by the process that builds the sandbox.
    far: UnixStream,
    plan: Mutex<Option<Plan>>,
    tunnels: Vec<(SocketAddrV4, Tunnel)>,
    _site: Site,
}

impl Monitor {
    /// The command line to start. `subcommand` must pass its one argument to [`enter`](crate::enter).
    ///
    /// The process needs no environment, and takes SIGTSTP as a request to stop the command.
    pub fn arguments(&self, subcommand: &str) -> Result<Vec<OsString>, SandboxError> {
        let program = platform::own_program().to("find its own program")?;
        Ok(vec![program.into(), subcommand.into(), self.far.as_raw_fd().to_string().into()])
    }

    /// Sends the plan, hands the doors to `serve`, and listens to the sandbox until [`Self::end`].
    pub fn attend(&self, serve: impl Fn(Doors) -> io::Result<()>) -> Result<(), SandboxError> {
        if let Some(plan) = self.plan.lock().unwrap_or_else(PoisonError::into_inner).take() {
            // A process that fails before it has read the plan says why below.
            _ = plan.send(&self.near);
        }
        while let Ok(report) = channel::receive(&self.near) {
            match report {
                Report::Listening => {
                    self.open(&serve).inspect_err(|_| self.end()).to("hand over its sockets")?;
                }
                Report::Suspended => suspend_job(),
                Report::Failed(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Kills all that still runs inside.
    pub fn end(&self) {
        _ = self.near.shutdown(Shutdown::Both);
    }

    fn open(&self, serve: impl Fn(Doors) -> io::Result<()>) -> io::Result<()> {
        let mut doors = Doors::receive(&self.near)?;
        for listener in std::mem::take(&mut doors.ports) {
            let address = listener.local_addr()?;
            match self.tunnels.iter().find(|(entrance, _)| address == (*entrance).into()) {
                Some((_, tunnel)) => tunnel.clone().serve(listener),
                None => doors.ports.push(listener),
            }
        }
        serve(doors)
    }
}

/// Ctrl-Z went to the command's terminal. The user's shell knows only of this process's job.
fn suspend_job() {
    let terminal = fs::File::open("/dev/tty");
    if terminal.is_ok_and(|terminal| tcgetpgrp(terminal) == Ok(getpgrp())) {
        _ = kill_current_process_group(Signal::TSTP);
    }
}
