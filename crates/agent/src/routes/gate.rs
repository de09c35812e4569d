//! Answers a route's proxy from the open home, as its agent.

use tacita_proxy::model::{Cleared, Gate, Outgoing, Refusal};
use tacita_scrub::Placeholder;
use zeroize::Zeroizing;

use super::unavailable;
use crate::Failure;
use crate::daemon::Handle;
use crate::protocol::{Caller, RouteSpec};
use crate::service::Session;

pub(super) struct RouteGate {
    pub(super) daemon: Handle,
    pub(super) port: u16,
    pub(super) route: RouteSpec,
}

impl RouteGate {
    /// A connection may outlive its route, and then gets nothing more.
    fn ask<T>(&self, act: impl FnOnce(&Session<'_>) -> Result<T, Failure>) -> Result<T, Failure> {
        let caller = Caller { agent: Some(self.route.agent.clone()), ..Caller::default() };
        self.daemon.with_session(&caller, |session| {
            match session.has_route(self.port, &self.route)? {
                true => act(session),
                false => Err(Failure::denied("this route was changed or removed", "Try again.")),
            }
        })
    }
}

impl Gate for RouteGate {
    fn clear(&self, request: Outgoing) -> Result<Cleared, Refusal> {
        self.ask(|session| session.clear_request(&self.route.upstream, request))
            .map_err(unavailable)?
    }

    fn key(&self, placeholder: &Placeholder) -> Result<Zeroizing<Vec<u8>>, Refusal> {
        let key = self.ask(|session| session.route_key(&self.route, placeholder));
        key.map_err(|Failure { message, next_step, .. }| Refusal::NoKey {
            cause: message,
            next_step,
        })
    }

    fn in_flight(&self) -> Box<dyn Send> {
        Box::new(self.daemon.in_flight())
    }
}
