//! A forward proxy for processes that hold only placeholders.
//!
//! A request passes four steps, each in a module of its own:
//!
//! 1. `hosts` judges the destination: the endpoint that will be dialled, never a header.
//! 2. `fill` and `sigv4` put values in. Both get them from a `Grant`, which only the check of a secret's hosts makes.
//! 3. The [`Keeper`] writes the receipt, and only then the request leaves.
//! 4. `response` scrubs what comes back, releasing it at points that do not depend on any value.
//!
//! The broker sends one request for each that it gets. A redirect goes back to the client like any response, so the
//! next request is judged afresh.

mod authority;
mod body;
mod connection;
mod exchange;
mod fill;
mod grant;
mod hosts;
mod keeper;
mod range;
mod refusal;
mod response;
mod sieve;
mod sigv4;
#[cfg(test)]
mod tests;
mod variables;
mod websocket;

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;

pub use self::authority::{Authority, AuthorityError};
pub use self::grant::{Secret, Terms, Usage};
use self::hosts::Hosts;
pub use self::hosts::{HostRule, Reachable};
pub use self::keeper::{Keeper, Note, Unavailable};
use self::refusal::Refusal;
pub(crate) use self::response::scrub_body;
pub use self::variables::variables;
pub(crate) use self::websocket::scrub_message;
use tacita_net::{Client, Dialer, Egress, Endpoint, Locate, NetError, Trust, look_up};

/// Further connections wait for one of these to end.
const MAX_CONNECTIONS: usize = 256;
/// How many large bodies may be held at once for the sake of their signatures.
const MAX_HELD_BODIES: usize = 4;

/// The broker of one caller. Clones are the same broker.
#[derive(Clone)]
pub struct Broker(Arc<Shared>);

struct Shared {
    keeper: Arc<dyn Keeper>,
    hosts: Hosts,
    authority: Authority,
    bundle: String,
    dialer: Dialer,
    client: Client,
    connections: Semaphore,
    held_bodies: Semaphore,
}

impl Broker {
    /// Reads the trusted roots, so it blocks for a moment.
    pub fn new(
        keeper: Arc<dyn Keeper>,
        reachable: Reachable,
        authority: Authority,
        egress: &Egress,
    ) -> Result<Self, NetError> {
        Self::resolving(Arc::new(look_up), keeper, reachable, authority, egress)
    }

    fn resolving(
        resolve: Locate,
        keeper: Arc<dyn Keeper>,
        reachable: Reachable,
        authority: Authority,
        egress: &Egress,
    ) -> Result<Self, NetError> {
        let trust = Trust::load(egress)?;
        let bundle = authority.bundle(trust.roots());
        let hosts = Hosts::new(Arc::clone(&keeper), reachable);
        let guard = hosts.clone();
        let dialer = Dialer::new(
            egress,
            trust,
            Arc::new(move |endpoint| guard.admit(endpoint, resolve(endpoint)?)),
        );
        Ok(Self(Arc::new(Shared {
            keeper,
            hosts,
            authority,
            bundle,
            client: Client::over(dialer.clone()),
            dialer,
            connections: Semaphore::new(MAX_CONNECTIONS),
            held_bodies: Semaphore::new(MAX_HELD_BODIES),
        })))
    }

    /// What a client should trust, as PEM: the broker's authority, and the usual roots for the hosts that are tunnelled.
    pub fn ca_bundle(&self) -> &str {
        &self.0.bundle
    }

    /// Serves one client's connection to its end. Dropping the future ends it, with any tunnel that it became.
    pub async fn serve(&self, client: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) {
        let _slot = self.0.connections.acquire().await;
        connection::serve(self.clone(), Box::new(client), None).await;
    }

    /// Runs `work`, which may wait for the keeper's lock or its disk, off the threads that move bytes.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let shared = Arc::clone(&self.0);
        tokio::task::spawn_blocking(move || work(&shared)).await.unwrap_or(Err(Refusal::Ending))
    }

    /// The refusal stands even if its receipt cannot be written.
    async fn note_refusal(&self, endpoint: Option<&Endpoint>, refusal: &Refusal) {
        let note = refusal.note(endpoint);
        let _ = self.blocking(move |shared| Ok(shared.keeper.record(note)?)).await;
    }
}
