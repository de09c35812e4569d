//! Keeps each route's port open.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;

use tacita_proxy::model::Proxy;
use tokio::net::TcpSocket;
use tokio::task::JoinHandle;

use super::Table;
use super::gate::RouteGate;
use crate::Failure;
use crate::daemon::Handle;
use crate::daemon::runtime::runtime;
use crate::protocol::RouteSpec;

/// Below the ports that systems give to outgoing connections, which could take one while the daemon is down.
const PORTS: Range<u16> = 20_000..30_000;
const BACKLOG: u32 = 1024;

/// The routes that are being served.
#[derive(Default)]
pub(crate) struct Listeners(BTreeMap<u16, Listener>);

struct Listener {
    route: RouteSpec,
    proxy: Proxy,
    accepting: Result<JoinHandle<Infallible>, String>,
}

impl Listeners {
    /// Closes what is no longer in `table`, and opens what is not yet open. A port that is taken is tried again at
    /// the next call.
    pub(crate) fn follow(&mut self, table: &Table, daemon: &Handle) {
        let outdated =
            self.0.extract_if(.., |port, listener| table.get(port) != Some(&listener.route));
        for accepting in outdated.flat_map(|(_, listener)| listener.accepting) {
            accepting.abort();
            // The port is free once the task has ended.
            let _ = runtime().map(|runtime| runtime.block_on(accepting));
        }
        for (&port, route) in table {
            let listener = self.0.entry(port).or_insert_with(|| {
                let gate = RouteGate { daemon: daemon.clone(), port, route: route.clone() };
                let proxy = Proxy::new(route.settings(), gate);
                Listener { route: route.clone(), proxy, accepting: Err(String::new()) }
            });
            if listener.accepting.is_err() {
                listener.accepting =
                    accept(port, &listener.proxy).map_err(|failure| failure.message);
            }
        }
    }

    pub(crate) fn proxy(&self, port: u16) -> Option<Proxy> {
        self.0.get(&port).map(|listener| listener.proxy.clone())
    }

    /// Why `port` is not open.
    pub(crate) fn problem(&self, port: u16) -> Option<String> {
        self.0.get(&port)?.accepting.as_ref().err().cloned()
    }
}

fn accept(port: u16, proxy: &Proxy) -> Result<JoinHandle<Infallible>, Failure> {
    let runtime = runtime()?;
    let _entered = runtime.enter();
    let listener = TcpSocket::new_v4().and_then(|socket| {
        socket.set_reuseaddr(true)?;
        socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
        socket.listen(BACKLOG)
    });
    let listener = listener.map_err(|error| cannot_listen(port, &error))?;
    Ok(runtime.spawn(proxy.clone().listen(listener)))
}

/// `wanted` if it is free, or without a wish any port that is.
pub(crate) fn free_port(wanted: Option<u16>, table: &Table) -> Result<u16, Failure> {
    let try_port = |port: u16| match table.contains_key(&port) {
        true => Err(io::ErrorKind::AddrInUse.into()),
        false => TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(|_| port),
    };
    if let Some(port) = wanted.filter(|&port| port != 0) {
        return try_port(port).map_err(|error| cannot_listen(port, &error));
    }
    // At random, so that two homes whose daemons are not both running seldom choose the same.
    let first = getrandom::u32().unwrap_or_default() as usize % PORTS.len();
    let mut ports = PORTS.cycle().skip(first).take(PORTS.len());
    ports.find_map(|port| try_port(port).ok()).ok_or_else(|| {
        Failure::denied("no port on 127.0.0.1 is free", "Check that the loopback interface is up.")
    })
}

fn cannot_listen(port: u16, error: &io::Error) -> Failure {
    Failure::denied(format!("cannot listen on port {port}: {error}"), "Choose another port.")
}
