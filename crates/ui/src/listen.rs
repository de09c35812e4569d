//! The sockets behind `localhost`.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

use axum::Router;
use tacita_agent::Failure;
use tokio::task::JoinSet;

/// A port that is free for IPv4 is rarely taken for IPv6.
const TRIES: usize = 8;

pub(crate) fn on_localhost(port: u16) -> Result<(u16, Vec<TcpListener>), Failure> {
    let bound = (0..TRIES).find_map(|_| on_both(port).ok()).map_or_else(|| on_both(port), Ok);
    bound.map_err(|error| {
        let next_step = "Leave out `--port`, and a free one is chosen.";
        Failure::denied(format!("cannot listen on port {port}: {error}"), next_step)
    })
}

/// A browser may try either address for the name. Whoever held the other would be served the link.
fn on_both(port: u16) -> io::Result<(u16, Vec<TcpListener>)> {
    let four = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    let port = four.local_addr()?.port();
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)) {
        Ok(six) => Ok((port, vec![four, six])),
        Err(error) if error.kind() == ErrorKind::AddrInUse => Err(error),
        Err(_without_ipv6) => Ok((port, vec![four])),
    }
}

pub(crate) async fn serve(listeners: Vec<TcpListener>, router: Router) -> io::Result<()> {
    let mut serving = JoinSet::new();
    for listener in listeners {
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let service = router.clone().into_make_service_with_connect_info::<SocketAddr>();
        serving.spawn(axum::serve(listener, service).into_future());
    }
    serving.join_next().await.transpose()?.unwrap_or(Ok(()))
}
