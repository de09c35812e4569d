//! The daemon's side of one `tacita wrap`.
//!
//! The client's connection is the wrap's lifeline. Over it come the sockets that listen inside the sandbox, and this
//! connection's thread accepts on them. When it closes, for whatever reason, all that was served for the wrap ends.

mod messages;
mod restricted;

use std::collections::BTreeMap;
use std::io;
use std::net::TcpListener;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;
use tacita_audit::{Event, Receipt};
use tacita_sandbox::Doors;
use tokio::sync::Semaphore;

use self::restricted::Restricted;
use super::Shared;
use super::connection::reply;
use crate::Failure;
use crate::broker::{Broker, BrokerRequest};
use crate::drive::Sight;
use crate::protocol::{Caller, ListRoutes, OpenWrap, RawPath, WrapNews, WrapSetup, frame};
use crate::routes::Served;
use crate::service::Session;

/// To the broker and the routes together. Each holds one of the daemon's descriptors, even while it waits.
const MAX_CONNECTIONS: usize = 1024;

/// What a sandbox can reach through the daemon.
struct Outlets {
    sight: Sight,
    broker: Broker,
    routes: BTreeMap<u16, Served>,
    places: Arc<Semaphore>,
}

/// Returns when the wrap has ended.
pub(super) fn serve(
    client: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    request: OpenWrap,
) -> io::Result<()> {
    let (outlets, setup, start) =
        match shared.with_session(caller, |session| open(session, request)) {
            Ok(opened) => opened,
            Err(failure) => return reply::<()>(client, Err(failure)),
        };
    let ended = reply(client, Ok(setup)).and_then(|()| attend(client, shared, caller, outlets));
    // A wrap that was killed has no status.
    let end = Receipt {
        programs: start.programs,
        path: start.path,
        exit: ended.as_ref().ok().copied(),
        ..Receipt::new(Event::WrapEnded)
    };
    let recorded = shared.with_session(caller, |session| session.record(end));
    ended.and_then(|_| reply(client, recorded))
}

fn open(
    session: &Session<'_>,
    request: OpenWrap,
) -> Result<(Outlets, WrapSetup, Receipt), Failure> {
    let OpenWrap {
        program,
        inherited,
        secret_files,
        other_files,
        broker,
        passed,
        openings,
        mut sight,
    } = request;
    if session.agent().is_none() {
        return Err(Failure::usage("a wrap is for one agent", "Name it with `--agent`."));
    }
    let listening =
        session.list_routes(ListRoutes)?.into_iter().filter(|route| route.problem.is_none());
    let routes = listening.map(|route| Ok((route.port, session.route(route.port)?)));
    let routes = routes.collect::<Result<BTreeMap<_, _>, Failure>>()?;
    let ports = Vec::from_iter(routes.keys().copied());
    let broker = Broker::start(session, BrokerRequest { routes: ports.clone(), ..broker })?;

    let variables = session.stand_in_variables(&inherited)?;
    let setup = WrapSetup {
        unstored: session.unstored_among(&variables)?,
        variables,
        covers: session.covers(&secret_files, &other_files)?,
        ca_bundle: broker.ca_bundle().to_owned(),
        routes: ports,
    };
    let covered = setup.covers.iter().filter_map(|cover| cover.path.canonicalize().ok());
    sight.guarded.extend(covered.map(RawPath));
    let scrubber = session.scrubber()?;
    let scrubbed = |text: &str| scrubber.scrub_text(text);
    let start = Receipt {
        programs: vec![scrubbed(&program)],
        path: Some(scrubbed(&session.folder().to_string_lossy())),
        secrets: passed,
        rule: (!openings.is_empty()).then(|| scrubbed(&openings.join(" "))),
        ..Receipt::new(Event::WrapStarted)
    };
    session.record(start.clone())?;
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    Ok((Outlets { sight, broker, routes, places }, setup, start))
}

/// Returns the command's status.
fn attend(
    mut client: &UnixStream,
    shared: &Shared,
    caller: &Caller,
    outlets: Outlets,
) -> io::Result<i32> {
    let mut news = Vec::new();
    loop {
        frame::read(&mut client, &mut news)?;
        match serde_json::from_slice(&news)? {
            WrapNews::Listening => {
                admit(client, &Doors::receive(client)?, shared, caller, &outlets)?
            }
            WrapNews::Ended(exit) => return Ok(exit),
        }
    }
}

/// Accepts connections until the client has more to say, or is gone.
fn admit(
    client: &UnixStream,
    doors: &Doors,
    shared: &Shared,
    caller: &Caller,
    outlets: &Outlets,
) -> io::Result<()> {
    let listeners: Vec<&TcpListener> = [&doors.proxy].into_iter().chain(&doors.ports).collect();
    listeners.iter().try_for_each(|listener| listener.set_nonblocking(true))?;
    doors.socket.set_nonblocking(true)?;
    let path =
        doors.socket.local_addr()?.as_pathname().ok_or(io::ErrorKind::InvalidInput)?.to_owned();
    let restricted = Restricted::new(shared, caller, &outlets.sight, path);

    thread::scope(|scope| {
        let sources = [client.as_fd(), doors.socket.as_fd()]
            .into_iter()
            .chain(listeners.iter().map(AsFd::as_fd));
        let mut watched =
            Vec::from_iter(sources.map(|source| PollFd::from_borrowed_fd(source, PollFlags::IN)));
        while retry_on_intr(|| poll(&mut watched, None)).is_ok() && watched[0].revents().is_empty()
        {
            let mut ready = watched[1..].iter().map(|source| !source.revents().is_empty());
            if ready.next() == Some(true) {
                ease(doors.socket.accept().and_then(|(socket, _)| restricted.admit(socket, scope)));
            }
            for (index, _) in ready.enumerate().filter(|(_, is_ready)| *is_ready) {
                ease(outlets.accept(listeners[index], index == 0));
            }
        }
        restricted.hang_up();
    });
    Ok(())
}

impl Outlets {
    fn accept(&self, listener: &TcpListener, is_broker: bool) -> io::Result<()> {
        let (stream, _) = listener.accept()?;
        let Ok(place) = Arc::clone(&self.places).try_acquire_owned() else { return Ok(()) };
        if is_broker {
            self.broker.serve_tcp(stream, place);
        } else if let Some(route) = self.routes.get(&listener.local_addr()?.port()) {
            route.serve_tcp(stream, place);
        }
        Ok(())
    }
}

/// Out of descriptors or threads: that connection is lost, and others get time to finish.
fn ease(admitted: io::Result<()>) {
    if admitted.is_err_and(|error| error.kind() != io::ErrorKind::WouldBlock) {
        thread::sleep(Duration::from_millis(50));
    }
}
