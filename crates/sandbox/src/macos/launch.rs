//! Starts the command under `sandbox-exec`.

use std::fs::{self, DirBuilder};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener};
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::UNIX_EPOCH;
use std::{env, io, thread};

use rustix::process::{Signal, kill_process_group};
use rustix::stdio::{stderr, stdin, stdout};
use rustix::termios::ttyname;

use super::profile;
use crate::error::Step;
use crate::plan::{Kind, Plan, Report};
use crate::{Doors, SandboxError, View, channel, process};

pub(crate) const FIXED_SITE: Option<&str> = None;
pub(crate) const HAS_OWN_NETWORK: bool = false;

const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

/// Where the sandbox keeps its own files: a new folder with a path short enough for a socket.
pub(crate) struct Site(PathBuf);

impl Site {
    pub(crate) fn new(view: &mut View) -> Result<Self, SandboxError> {
        fs::metadata(SANDBOX_EXEC).needs("there is no sandbox-exec", "Use Linux or macOS.")?;
        let moment = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        let path =
            PathBuf::from(format!("/private/tmp/tacita-wrap-{}-{moment}", std::process::id()));
        DirBuilder::new().mode(0o700).create(&path).to("make its folder")?;
        let site = Self(path);
        for folder in [site.home(view), site.temporary(view)] {
            fs::create_dir(folder).to("make its folder")?;
        }
        view.make_private(site.path());
        Ok(site)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn home(&self, _: &View) -> PathBuf {
        self.0.join("home")
    }

    pub(crate) fn temporary(&self, _: &View) -> PathBuf {
        self.0.join("tmp")
    }

    /// Should another program take the port before the sandbox does, the sandbox does not start.
    pub(crate) fn free_port(_: &[SocketAddrV4]) -> io::Result<u16> {
        Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port())
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.0);
    }
}

pub(crate) fn own_program() -> io::Result<PathBuf> {
    env::current_exe()
}

pub(crate) fn enter(channel: &UnixStream) -> Result<u8, SandboxError> {
    process::hold_signals();
    let plan = Plan::receive(channel).to("read its plan")?;
    let site = plan.socket.parent().unwrap_or(&plan.socket);
    for entry in plan.layout.iter().filter(|entry| entry.path.starts_with(site)) {
        if let Kind::Made(bytes) = &entry.kind {
            fs::write(&entry.path, bytes).to("write its files")?;
        }
    }
    let doors = Doors {
        socket: UnixListener::bind(&plan.socket).to("make its socket")?,
        proxy: TcpListener::bind(plan.proxy).to("open its port")?,
        ports: Vec::new(),
    };
    channel::send(channel, &Report::Listening)
        .and_then(|()| doors.send(channel))
        .to("hand over its sockets")?;
    drop(doors);

    let terminal =
        [stdin(), stdout(), stderr()].into_iter().find_map(|it| ttyname(it, Vec::new()).ok());
    let profile = profile::of(&plan, site, terminal.as_ref().and_then(|name| name.to_str().ok()))?;
    let mut command = Command::new(SANDBOX_EXEC);
    command.args(["-p", &profile, "--"]).arg(&plan.program).args(&plan.arguments);
    command.env_clear().envs(plan.variables.iter().cloned()).current_dir(&plan.folder);
    let command = process::start(command, channel)?;

    let lifeline = channel.try_clone().to("keep its channel")?;
    thread::spawn(move || {
        process::await_hang_up(&lifeline);
        kill_process_group(command, Signal::KILL)
    });
    let status = process::supervise(command, channel);
    _ = kill_process_group(command, Signal::KILL);
    Ok(status)
}
