//! Model proxies inside the daemon.
//!
//! A route is kept in the sealed settings under its port, so an agent's base URL outlives the daemon. It listens
//! whenever the daemon runs.

mod gate;
mod listeners;

use std::collections::BTreeMap;
use std::net::TcpStream;

use tacita_net::NetError;
use tacita_proxy::model::{Proxy, Refusal, UrlError};
use tokio::sync::OwnedSemaphorePermit;

pub(crate) use self::listeners::{Listeners, free_port};
use crate::Failure;
use crate::daemon::runtime::runtime;
use crate::protocol::RouteSpec;

/// Every route, by port.
pub(crate) type Table = BTreeMap<u16, RouteSpec>;

/// Serves one route on connections that did not come by its port, and that are known to be its agent's.
#[derive(Clone)]
pub(crate) struct Served(pub(crate) Proxy);

impl Served {
    /// Returns at once. A connection that cannot be served is closed.
    pub(crate) fn serve_tcp(&self, stream: TcpStream, place: OwnedSemaphorePermit) {
        let (Ok(runtime), proxy) = (runtime(), self.0.clone()) else { return };
        runtime.spawn(async move {
            let _place = place;
            stream.set_nonblocking(true).and_then(|()| stream.set_nodelay(true))?;
            proxy.serve(tokio::net::TcpStream::from_std(stream)?).await;
            std::io::Result::Ok(())
        });
    }
}

/// Fails unless a proxy on `port` could work.
pub(crate) fn check(settings: &tacita_proxy::model::Settings, port: u16) -> Result<(), Failure> {
    let endpoint = settings.upstream.endpoint();
    if endpoint.host.is_loopback() && endpoint.port == port {
        return Err(Failure::usage(
            "the upstream is the proxy itself",
            "Name the provider's own URL.",
        ));
    }
    let unusable = |error: NetError| Failure::usage(&error, error.next_step());
    tacita_net::Client::new(&settings.egress).map(drop).map_err(unusable)
}

pub(crate) fn unavailable(Failure { message, next_step, .. }: Failure) -> Refusal {
    Refusal::Unavailable { cause: message, next_step }
}

impl From<UrlError> for Failure {
    fn from(error: UrlError) -> Self {
        Self::usage(error, error.next_step())
    }
}
