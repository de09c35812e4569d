//! Finding, starting and stopping a home's daemon.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use tacita_platform::process;
use tacita_platform::socket::UnixStream;
use tacita_store::Home;
use zeroize::Zeroizing;

use super::{Client, lost, receive, send};
use crate::Failure;
use crate::daemon::address::{Lock, socket_path};
use crate::daemon::{Build, Startup};
use crate::protocol::{Call, Caller, Hello, Offer, Stop};
use crate::wrap::socket_inside;

/// How long a daemon may take to greet a client, to open its home or to end.
const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(5);

impl Client {
    /// Connects, starting the daemon if none runs. `passphrase` is asked only if that needs one.
    pub fn connect(
        home: &Home,
        caller: Caller,
        passphrase: impl Fn() -> Result<Zeroizing<String>, Failure>,
    ) -> Result<Self, Failure> {
        if let Some(socket) = socket_inside() {
            return Self::from_inside(&socket, home, &caller);
        }
        let needs_passphrase = home.keystore()?.asks();
        let mut deadline = Instant::now() + PATIENCE;
        let (mut secret, mut offered) = (None, false);
        loop {
            if let Some(client) = Self::greet(home, &caller)?
                && (std::mem::replace(&mut offered, true) || !client.is_replaced())
            {
                return Ok(client);
            }
            if Instant::now() > deadline {
                return Err(stuck());
            }
            if is_served(home)? {
                thread::sleep(PAUSE);
                continue;
            }
            if needs_passphrase && secret.is_none() {
                secret = Some(passphrase()?);
                deadline = Instant::now() + PATIENCE;
            }
            match spawn(home, secret.as_ref().map_or("", |secret| secret.as_str()))? {
                Startup::Ready | Startup::Taken => {}
                Startup::Failed(failure) => return Err(failure),
            }
        }
    }

    /// Offers this binary to an older daemon, and waits for that to go if it accepts.
    fn is_replaced(&self) -> bool {
        let Ok((build, binary)) = Build::own() else { return false };
        if !build.is_newer_than(&self.daemon.build) {
            return false;
        }
        let socket = self.socket();
        let reply = send(&socket, &self.caller, Offer::NAME, &Offer(binary))
            .and_then(|()| receive(&socket));
        // The daemon sends nothing more, so this read ends when its program does.
        reply.unwrap_or(true) && (&*socket).read(&mut [0]).is_ok()
    }

    /// A new connection to the daemon, or to the one that is taking over from it.
    pub(super) fn redial(&self) -> Result<UnixStream, Failure> {
        let client = Self::connect_if_running(&self.home, &self.caller)?;
        let client = client.ok_or_else(|| lost(&io::ErrorKind::UnexpectedEof.into()))?;
        Ok(client.socket.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Connects only if a daemon runs, or is about to.
    pub fn connect_if_running(home: &Home, caller: &Caller) -> Result<Option<Self>, Failure> {
        if let Some(socket) = socket_inside() {
            return Self::from_inside(&socket, home, caller).map(Some);
        }
        let deadline = Instant::now() + PATIENCE;
        while home.is_initialised() {
            match Self::greet(home, caller)? {
                None if is_served(home)? => pause_until(deadline)?,
                outcome => return Ok(outcome),
            }
        }
        Ok(None)
    }

    /// `None` if nobody listens, or the daemon hangs up because it is ending.
    fn greet(home: &Home, caller: &Caller) -> Result<Option<Self>, Failure> {
        let socket = match UnixStream::connect(socket_path(home)?) {
            Ok(socket) => socket,
            Err(error)
                if matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused
                ) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(lost(&error)),
        };
        let asked = Instant::now();
        socket.set_read_timeout(Some(PATIENCE)).map_err(|error| lost(&error))?;
        match send(&socket, caller, Hello::NAME, &Hello).and_then(|()| receive(&socket)) {
            Ok(daemon) => {
                socket.set_read_timeout(None).map_err(|error| lost(&error))?;
                Ok(Some(Self {
                    socket: Mutex::new(socket),
                    home: home.clone(),
                    caller: caller.clone(),
                    daemon,
                }))
            }
            Err(_) if asked.elapsed() >= PATIENCE => Err(stuck()),
            Err(_) => Ok(None),
        }
    }
}

/// Ends the home's daemon and waits for it. False if none ran.
pub fn stop(home: &Home) -> Result<bool, Failure> {
    if socket_inside().is_some() {
        return Err(Failure::inside_wrap());
    }
    let Some(client) = Client::connect_if_running(home, &Caller::default())? else {
        return Ok(false);
    };
    // A daemon that is already ending may not answer. The lock tells.
    let _ = client.call(&Stop);
    let deadline = Instant::now() + PATIENCE;
    while is_served(home)? {
        // Another command may have started the next daemon already.
        if Client::greet(home, client.caller())?
            .is_some_and(|next| next.daemon.pid != client.daemon.pid)
        {
            break;
        }
        pause_until(deadline)?;
    }
    Ok(true)
}

fn is_served(home: &Home) -> Result<bool, Failure> {
    Ok(Lock::try_take(home)?.is_none())
}

fn pause_until(deadline: Instant) -> Result<(), Failure> {
    if Instant::now() > deadline {
        return Err(stuck());
    }
    thread::sleep(PAUSE);
    Ok(())
}

fn stuck() -> Failure {
    Failure::denied(
        "the daemon does not answer",
        "End the process `tacita daemon serve`; the next command starts a new one.",
    )
}

/// The passphrase travels through a pipe, and the outcome comes back through another.
fn spawn(home: &Home, passphrase: &str) -> Result<Startup, Failure> {
    let failed = |error: io::Error| {
        Failure::denied(
            format!("cannot start the daemon: {error}"),
            "`tacita daemon serve` runs it in the foreground.",
        )
    };
    // The starting command may hold secrets in its other variables.
    let inherited =
        process::ESSENTIAL_VARIABLES.iter().copied().chain(tacita_release::DEBUG_KEY_VARIABLE);
    let mut child = process::as_daemon(&mut Command::new(env::current_exe().map_err(failed)?))
        .args(["daemon", "serve", "--on-demand"])
        .env_clear()
        .envs(inherited.filter_map(|name| Some((name, env::var_os(name)?))))
        .envs(crate::keystore::module_variables())
        .env("TACITA_HOME", home.path())
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .map_err(failed)?;
    if let Some(mut input) = child.stdin.take() {
        // A daemon that ends before reading says why below.
        let _ = input.write_all(passphrase.as_bytes());
    }
    let mut line = String::new();
    if let Some(output) = child.stdout.take() {
        BufReader::new(output).read_line(&mut line).map_err(failed)?;
    }
    match serde_json::from_str(&line) {
        Ok(Startup::Ready) => Ok(Startup::Ready),
        Ok(ended) => child.wait().map(|_| ended).map_err(failed),
        Err(_) => Err(failed(io::Error::other(format!(
            "it ended with {}",
            child.wait().map_err(failed)?
        )))),
    }
}
