//! The daemon's side of the credential broker: one for each `wrap`, acting for that caller.

mod authority;
mod keeper;
pub(crate) mod outer_proxy;

use std::net::TcpStream;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tacita_audit::{Decision, Event, Receipt};
use tacita_net::Egress;
pub use tacita_proxy::broker::variables;
use tacita_proxy::broker::{HostRule, Reachable};
use tokio::sync::{OwnedSemaphorePermit, watch};

use self::keeper::SessionKeeper;
use crate::Failure;
use crate::daemon::runtime::runtime;
use crate::service::Session;

/// What the person who runs `wrap` decided, and what their environment says.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BrokerRequest {
    /// Each `--allow-host`.
    pub allowed_hosts: Vec<String>,
    /// The labels of the `--ask` secrets that the person approved.
    pub approved: Vec<String>,
    /// The loopback ports of the model proxy, which judges and scrubs for itself.
    pub routes: Vec<u16>,
    /// The caller's own proxy and authorities.
    pub egress: Egress,
}

/// Dropping it ends every connection that it serves.
pub(crate) struct Broker {
    broker: tacita_proxy::broker::Broker,
    runtime: &'static tokio::runtime::Handle,
    alive: watch::Sender<()>,
}

impl Broker {
    pub(crate) fn start(session: &Session<'_>, request: BrokerRequest) -> Result<Self, Failure> {
        let BrokerRequest { allowed_hosts, approved, routes, egress } = request;
        let allowed = allowed_hosts.iter().map(|host| host_rule(host)).collect::<Result<_, _>>()?;
        let egress = outer_proxy::apply(session, egress)?;
        let keeper = Arc::new(SessionKeeper::new(session, approved.clone()));
        let broker = tacita_proxy::broker::Broker::new(
            keeper,
            Reachable { allowed, routes },
            authority::open(session)?,
            &egress,
        )
        .map_err(|error| Failure::usage(&error, error.next_step()))?;
        if !approved.is_empty() {
            let (decision, tool) = (Some(Decision::Allowed), Some(keeper::TOOL.to_owned()));
            session.record(Receipt {
                decision,
                tool,
                secrets: approved,
                ..Receipt::new(Event::Approval)
            })?;
        }
        Ok(Self { broker, runtime: runtime()?, alive: watch::Sender::new(()) })
    }

    /// The certificates for the child to trust, as PEM.
    pub(crate) fn ca_bundle(&self) -> &str {
        self.broker.ca_bundle()
    }

    /// Returns at once. A stream that cannot be adopted is closed, which is all that its client could be told.
    pub(crate) fn serve_tcp(&self, client: TcpStream, place: OwnedSemaphorePermit) {
        let (broker, mut alive) = (self.broker.clone(), self.alive.subscribe());
        self.runtime.spawn(async move {
            let _place = place;
            let ready = client.set_nonblocking(true).and_then(|()| client.set_nodelay(true));
            let Ok(client) = ready.and_then(|()| tokio::net::TcpStream::from_std(client)) else {
                return;
            };
            tokio::select! {
                () = broker.serve(client) => {}
                _ = alive.changed() => {}
            }
        });
    }
}

/// The labels of the caller's bound secrets that need a person's approval.
pub(crate) fn asking(session: &Session<'_>) -> Result<Vec<String>, Failure> {
    session.with_scope(|vault, scope| {
        let asking = keeper::bound(vault, scope).filter(|(_, state)| state.ask);
        asking.map(|(label, _)| label.to_string()).collect()
    })
}

/// Reads a host as the broker will, so that none is stored that could never match.
pub(crate) fn host_rule(text: &str) -> Result<HostRule, Failure> {
    text.parse().map_err(|_| {
        let next_step =
            "Write it like pypi.org or 127.0.0.1:8080, with no scheme, path or wildcard.";
        Failure::usage(format!("`{text}` is not a host"), next_step)
    })
}
