//! The one process of a home that holds its keys and its compiled scrubber.
//!
//! Each connection has a thread. The main thread signs the heads of the logs, and ends the daemon when it is asked to
//! or when its home is gone. The daemon keeps no log of its own, so there is none for a value to leak into.

pub(crate) mod address;
pub(crate) mod chores;
mod connection;
mod handle;
mod model;
pub(crate) mod runtime;
mod stream;
mod succession;
mod task;
mod transfer;
#[cfg(unix)]
mod wrap;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, PoisonError, RwLock};
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tacita_platform::process::{self, Stops};
use tacita_platform::socket::UnixListener;
use tacita_store::{Home, Passphrase, Progress, Store};
use zeroize::Zeroizing;

use self::address::{Anchor, Lock};
use self::chores::Chores;
pub(crate) use self::handle::Handle;
pub use self::succession::Build;
use self::succession::Succession;
use crate::Failure;
use crate::protocol::{Caller, Daemon};
use crate::service::{Service, Session};

/// Heads are signed within a second of their records.
const TICK: Duration = Duration::from_millis(500);

/// What a starting daemon tells the command that started it, as one line of JSON.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Startup {
    /// It is listening.
    Ready,
    /// Another daemon has the home.
    Taken,
    /// The home did not open.
    Failed(Failure),
}

/// How a starting daemon gets its keys.
pub enum Unlock<'a> {
    /// From the keystore. The function is called only if that needs a passphrase.
    Keystore(&'a dyn Fn() -> Result<Passphrase, Failure>),
    /// From the daemon that this process was before an upgrade.
    Handover(Zeroizing<Vec<u8>>),
}

/// Why the daemon ends.
enum Ending {
    Stopped,
    SucceededBy(PathBuf),
    /// The token has gone, and the keys that it unwrapped must go too.
    Unplugged(Failure),
}

/// Keeps an upgrade waiting while it lives, because a stream, a model call or a sandbox would not survive one.
#[derive(Clone, Default)]
pub(crate) struct Busy(Arc<()>);

/// What the connections share.
struct Shared {
    /// `None` once the daemon is ending. Each request holds the read lock, so none is cut off midway.
    service: RwLock<Option<Service>>,
    identity: Daemon,
    socket: Anchor,
    database: Anchor,
    stop: Sender<Ending>,
    succession: Succession,
    busy: Busy,
    chores: Chores,
    /// Set when the daemon begins to end, which cancels all long work.
    ending: Arc<AtomicBool>,
}

/// Serves `home` until the daemon is stopped. Call it first thing in a new process.
///
/// `announce` is called once, as soon as the outcome is known.
pub fn serve(
    home: &Home,
    unlock: Unlock<'_>,
    announce: impl FnOnce(Startup),
) -> Result<(), Failure> {
    let (stop, stopped) = mpsc::channel();
    let (lock, shared) = match start(home, unlock, stop) {
        Ok(Some(started)) => started,
        Ok(None) => {
            announce(Startup::Taken);
            return Err(Failure::denied(
                "a daemon already serves this home",
                "`tacita daemon stop` ends it.",
            ));
        }
        Err(failure) => {
            announce(Startup::Failed(failure.clone()));
            return Err(failure);
        }
    };
    announce(Startup::Ready);

    let ending = loop {
        match stopped.recv_timeout(TICK) {
            Ok(ending) => break ending,
            Err(_) if !shared.has_its_home() => break Ending::Stopped,
            Err(_) if shared.end_if_unplugged() => {}
            Err(_) => shared.tick(),
        }
    };
    let handover = shared.with_service(Service::handover);
    let closed = shared.close();
    match ending {
        Ending::SucceededBy(binary) => {
            Err(cannot("hand over", &succession::become_heir(&binary, &handover?, lock)))
        }
        Ending::Unplugged(failure) => Err(failure),
        Ending::Stopped => {
            // The kernel releases the lock at exit, which is what `stop` waits for.
            std::mem::forget(lock);
            closed
        }
    }
}

fn start(
    home: &Home,
    unlock: Unlock<'_>,
    stop: Sender<Ending>,
) -> Result<Option<(Lock, Arc<Shared>)>, Failure> {
    process::become_daemon().map_err(|error| cannot("protect its memory", &error))?;
    let Some((lock, store)) = open(home, unlock)? else { return Ok(None) };
    let service = Service::open(home, store)?;
    service.refresh_plugins()?;
    let (build, binary) = Build::own().map_err(|error| cannot("find its program", &error))?;

    let socket = address::socket_path(home)?;
    let listener = listen(&socket, &lock)?;
    let mut stops = Stops::catch().map_err(|error| cannot("handle signals", &error))?;
    let shared = Arc::new_cyclic(|shared| Shared {
        service: RwLock::new(Some(service.reached_by(Handle(shared.clone())))),
        succession: Succession::new(&build, binary),
        busy: Busy::default(),
        chores: Chores::default(),
        ending: Arc::default(),
        identity: Daemon { pid: std::process::id(), socket: socket.clone(), build },
        socket: Anchor::at(socket),
        database: Anchor::at(home.database_path()),
        stop: stop.clone(),
    });
    shared.with_service(Service::serve_routes)?;
    shared
        .chores
        .start(&Arc::downgrade(&shared))
        .map_err(|error| cannot("start its timers", &error))?;
    thread::spawn(move || {
        stops.wait();
        stop.send(Ending::Stopped)
    });
    let accepting = Arc::clone(&shared);
    thread::spawn(move || accept(&listener, &accepting));
    Ok(Some((lock, shared)))
}

/// `None` if another daemon has the home.
fn open(home: &Home, unlock: Unlock<'_>) -> Result<Option<(Lock, Store)>, Failure> {
    match unlock {
        Unlock::Keystore(ask) => {
            let passphrase = home.keystore()?.asks().then(ask).transpose()?;
            let Some(lock) = Lock::try_take(home)? else { return Ok(None) };
            Ok(Some((lock, Store::open(home, passphrase.as_ref())?)))
        }
        Unlock::Handover(handover) => {
            let lock = Lock::inherited().map_err(|error| cannot("keep its lock", &error))?;
            Ok(Some((lock, Store::resume(home, &handover)?)))
        }
    }
}

/// Takes the lock as proof that a socket found at `path` was left by a daemon that is dead.
fn listen(path: &Path, _: &Lock) -> Result<UnixListener, Failure> {
    let _ = fs::remove_file(path);
    UnixListener::bind(path)
        .map_err(|error| cannot(&format!("listen on {}", path.display()), &error))
}

fn accept(listener: &UnixListener, shared: &Arc<Shared>) {
    for socket in listener.incoming() {
        let shared = Arc::clone(shared);
        if socket
            .and_then(|socket| {
                thread::Builder::new().spawn(move || connection::serve(&socket, &shared))
            })
            .is_err()
        {
            // Out of descriptors or threads: that client sees a closed connection, and others get time to finish.
            thread::sleep(Duration::from_millis(50));
        }
    }
}

fn cannot(doing: &str, error: &std::io::Error) -> Failure {
    Failure::denied(
        format!("the daemon cannot {doing}: {error}"),
        "Mend that, then run `tacita daemon start`.",
    )
}

impl Shared {
    fn tick(&self) {
        // Records are already durable under a MAC. A head that cannot be written now is tried at the next tick.
        let _ = self.with_service(Service::sign_heads);
        let _ = self.with_service(Service::serve_routes);
        self.hand_over_if_idle();
    }

    /// Whether the home's token has gone, in which case the daemon now ends.
    fn end_if_unplugged(&self) -> bool {
        let Ok(Err(failure)) = self.with_service(|service| Ok(service.check_token())) else {
            return false;
        };
        let _ = self.stop.send(Ending::Unplugged(failure));
        true
    }

    /// Whether a newer binary now takes over.
    fn hand_over_if_idle(&self) -> bool {
        let is_idle = Arc::strong_count(&self.busy.0) == 1;
        let heir = is_idle.then(|| self.succession.take_heir()).flatten();
        heir.is_some_and(|binary| self.stop.send(Ending::SucceededBy(binary)).is_ok())
    }

    /// False once the home was removed, or replaced by a copy: what is in memory no longer describes it.
    fn has_its_home(&self) -> bool {
        self.socket.holds() && self.database.holds()
    }

    fn with_service<T>(
        &self,
        act: impl FnOnce(&Service) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let service = self.service.read().unwrap_or_else(PoisonError::into_inner);
        act(service
            .as_ref()
            .ok_or_else(|| Failure::denied("the daemon was stopped", "Try again."))?)
    }

    fn with_session<T>(
        &self,
        caller: &Caller,
        act: impl FnOnce(&Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.with_service(|service| {
            let session = Session::new(service, caller.clone());
            act(&session).map_err(|failure| session.scrub_failure(failure))
        })
    }

    fn progress(&self) -> Progress {
        Progress::until(Arc::clone(&self.ending))
    }

    fn close(&self) -> Result<(), Failure> {
        self.ending.store(true, Ordering::Relaxed);
        if self.socket.holds() {
            let _ = fs::remove_file(&self.identity.socket);
        }
        let service = self.service.write().unwrap_or_else(PoisonError::into_inner).take();
        if self.database.holds() {
            return service.map_or(Ok(()), |service| service.sign_heads());
        }
        // Closing the database would delete journal files that now belong to its replacement.
        std::mem::forget(service);
        Ok(())
    }
}
