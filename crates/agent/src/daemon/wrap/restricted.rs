//! The socket inside a sandbox.
//!
//! It speaks the usual protocol, for the wrap's agent and folder whatever a request claims, and answers only what
//! [`is_allowed`] lists. Its sessions are marked as wrapped, and such a session resolves no placeholder and commits no
//! change, should a listed operation ever come to ask.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread::{self, Scope};

use tacita_audit::{Decision, Event, Receipt};
use zeroize::Zeroizing;

use super::messages::Messages;
use crate::Failure;
use crate::budget::{Budget, CALL};
use crate::daemon::Shared;
use crate::daemon::connection::{not_understood, reply, streamed};
use crate::drive::Sight;
use crate::lock::locked;
use crate::protocol::{Caller, Daemon, Op, Request, frame};
use crate::service::Session;

const MAX_CONNECTIONS: usize = 64;
const MAX_REQUEST: usize = 32 << 20;

/// Nothing listed may return a value, read a file that the request names, start a process, or change a secret or a
/// setting. Tools and hosts' events have lists of their own.
fn is_allowed(op: &Op) -> bool {
    matches!(
        op,
        Op::status(_)
            | Op::doctor(_)
            | Op::list_secrets(_)
            | Op::find_secret(_)
            | Op::list_captured(_)
            | Op::list_projects(_)
            | Op::list_routes(_)
            | Op::environment(_)
            | Op::finish_command(_)
            | Op::show_audit(_)
            | Op::add_card(_)
            | Op::edit_card(_)
            | Op::recall_cards(_)
            | Op::list_cards(_)
            | Op::forget_cards(_)
            | Op::ask_guide(_)
            | Op::list_tools(_)
            | Op::call_tool(_)
            | Op::finish_tool(_)
            | Op::hermes(_)
            | Op::hook(_)
    )
}

pub(super) struct Restricted<'a> {
    shared: &'a Shared,
    caller: &'a Caller,
    sight: &'a Sight,
    /// The daemon as it is known inside.
    identity: Daemon,
    pub(super) budget: Budget,
    connections: Mutex<Vec<Weak<UnixStream>>>,
}

impl<'a> Restricted<'a> {
    pub(super) fn new(
        shared: &'a Shared,
        caller: &'a Caller,
        sight: &'a Sight,
        socket: PathBuf,
    ) -> Self {
        let identity = Daemon { socket, ..shared.identity.clone() };
        Self {
            shared,
            caller,
            sight,
            identity,
            budget: Budget::new(),
            connections: Mutex::default(),
        }
    }

    /// Serves a connection on a thread of its own.
    pub(super) fn admit<'s>(
        &'s self,
        socket: UnixStream,
        scope: &'s Scope<'s, '_>,
    ) -> io::Result<()> {
        let mut connections = self.connections();
        connections.retain(|connection| connection.strong_count() > 0);
        if connections.len() >= MAX_CONNECTIONS {
            let message = format!("a wrap may have {MAX_CONNECTIONS} connections to the daemon");
            return reply::<()>(
                &socket,
                Err(Failure::denied(message, "Try again when some have ended.")),
            );
        }
        socket.set_nonblocking(false)?;
        let socket = Arc::new(socket);
        connections.push(Arc::downgrade(&socket));
        thread::Builder::new().spawn_scoped(scope, move || self.serve(&socket)).map(drop)
    }

    /// Ends every connection, and so its thread.
    pub(super) fn hang_up(&self) {
        for connection in self.connections().iter().filter_map(Weak::upgrade) {
            _ = connection.shutdown(Shutdown::Both);
        }
    }

    pub(super) fn with_session<T>(
        &self,
        act: impl FnOnce(&Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.shared.with_service(|service| {
            let session = Session::wrapped(service, self.caller.clone(), self.sight);
            act(&session).map_err(|failure| session.scrub_failure(failure))
        })
    }

    fn serve(&self, mut socket: &UnixStream) -> io::Result<()> {
        loop {
            let mut header = [0; 4];
            socket.read_exact(&mut header)?;
            let length = u32::from_be_bytes(header) as usize;
            if length > MAX_REQUEST {
                let message = format!(
                    "the request is over the limit of {} MiB inside a wrap",
                    MAX_REQUEST >> 20
                );
                return reply::<()>(socket, Err(Failure::usage(message, "Split it.")));
            }
            self.budget.spend(length, socket)?;
            let mut payload = Zeroizing::new(Vec::new());
            frame::read(&mut header.chain(socket), &mut payload)?;
            match serde_json::from_slice::<Request<Op>>(&payload).map(|request| request.op) {
                Ok(Op::hello(_)) => reply(socket, Ok(&self.identity))?,
                Ok(Op::scrub(request)) => {
                    self.budget.spend(CALL, socket)?;
                    return streamed(socket, || Messages::new(self, socket, request).run());
                }
                Ok(op) => {
                    self.budget.spend(CALL, socket)?;
                    let answer = |session: &Session<'_>| {
                        if is_allowed(&op) { op.answer(session) } else { refuse(session) }
                    };
                    reply(socket, self.with_session(answer))?;
                }
                Err(error) => reply::<()>(socket, Err(not_understood(&error)))?,
            }
        }
    }

    fn connections(&self) -> MutexGuard<'_, Vec<Weak<UnixStream>>> {
        locked(&self.connections)
    }
}

fn refuse<T>(session: &Session<'_>) -> Result<T, Failure> {
    let (decision, rule) = (Some(Decision::Refused), Some("restricted_socket".to_owned()));
    session.record(Receipt { decision, rule, ..Receipt::new(Event::Refusal) })?;
    Err(Failure::inside_wrap())
}
