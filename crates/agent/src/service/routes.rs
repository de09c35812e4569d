//! The model proxy's routes, their keys, and the receipts of their requests.

use std::sync::MutexGuard;

use tacita_audit::{Decision, Event, Receipt};
use tacita_proxy::broker::HostRule;
use tacita_proxy::model::{Cleared, Outgoing, Refusal, Upstream};
use tacita_scrub::{Form, Placeholder};
use tacita_vault::{Label, Placement};
use zeroize::Zeroizing;

use super::head_start::HeadStart;
use super::{Service, Session, Tally};
use crate::Failure;
use crate::lock::locked;
use crate::protocol::{AddRoute, ListRoutes, Place, RemoveRoutes, RouteInfo, RouteSpec};
use crate::routes::{self, Listeners, Served};

/// The `tool` of the proxy's receipts.
const TOOL: &str = "proxy";

impl Service {
    /// Opens each route's port that is not open.
    pub(crate) fn serve_routes(&self) -> Result<(), Failure> {
        let views = self.last_views()?;
        self.listeners().follow(&views.settings.routes, &self.handle);
        Ok(())
    }

    fn listeners(&self) -> MutexGuard<'_, Listeners> {
        locked(&self.listeners)
    }
}

impl Session<'_> {
    pub(crate) fn add_route(&self, AddRoute(mut route): AddRoute) -> Result<RouteInfo, Failure> {
        let mut views = self.service.views_mut()?;
        let mut settings = views.settings.clone();
        let is_same = |other: &RouteSpec| {
            (&other.agent, &other.upstream, &other.mount)
                == (&route.agent, &route.upstream, &route.mount)
        };
        let former = settings.routes.extract_if(.., |_, other| is_same(other)).next();
        let port = match (route.port.take(), &former) {
            (wanted, Some((port, _))) if wanted.is_none_or(|wanted| wanted == *port) => *port,
            (wanted, _) => routes::free_port(wanted, &settings.routes)?,
        };
        route.key = route.key.or(former.and_then(|(_, former)| former.key));
        routes::check(&route.settings(), port)?;

        settings.routes.insert(port, route.clone());
        if settings.routes != views.settings.routes {
            self.adopt(&mut views, settings, "route add")?;
        }
        drop(views);
        self.service.serve_routes()?;
        Ok(self.describe_route(port, &route))
    }

    pub(crate) fn remove_routes(&self, wanted: RemoveRoutes) -> Result<Vec<RouteInfo>, Failure> {
        let mut views = self.service.views_mut()?;
        let mut settings = views.settings.clone();
        let matching = settings.routes.extract_if(.., |&port, route| {
            wanted.port.is_none_or(|wanted| wanted == port)
                && wanted.agent.as_ref().is_none_or(|wanted| *wanted == route.agent)
        });
        let removed =
            Vec::from_iter(matching.map(|(port, route)| self.describe_route(port, &route)));
        if !removed.is_empty() {
            self.adopt(&mut views, settings, "route rm")?;
        }
        drop(views);
        self.service.serve_routes()?;
        Ok(removed)
    }

    pub(crate) fn list_routes(&self, _: ListRoutes) -> Result<Vec<RouteInfo>, Failure> {
        let routes = &self.service.views()?.settings.routes;
        let visible = routes.iter().filter(|(_, route)| self.may_use(route));
        Ok(visible.map(|(&port, route)| self.describe_route(port, route)).collect())
    }

    /// One of the caller's routes, to serve on connections from inside a sandbox.
    pub(crate) fn route(&self, port: u16) -> Result<Served, Failure> {
        let views = self.service.views()?;
        let own = views.settings.routes.get(&port).filter(|route| self.may_use(route));
        own.and_then(|_| self.service.listeners().proxy(port)).map(Served).ok_or_else(|| {
            Failure::usage(
                format!("you have no route on port {port}"),
                "`tacita route list` shows them.",
            )
        })
    }

    pub(crate) fn has_route(&self, port: u16, route: &RouteSpec) -> Result<bool, Failure> {
        Ok(self.service.views()?.settings.routes.get(&port) == Some(route))
    }

    /// Masks a request to a model, and writes its receipt. For an agent, what is detected is captured.
    pub(crate) fn clear_request(
        &self,
        upstream: &Upstream,
        request: Outgoing,
    ) -> Result<Result<Cleared, Refusal>, Failure> {
        let (scrubber, body) = (self.scrubber()?, request.body.clone());
        let (hashed, outcome) =
            HeadStart::during(&body, || request.clear(scrubber, &self.service.memo));
        let (cleared, findings) = match outcome {
            Ok(outcome) => outcome,
            Err(refusal) => {
                self.record(refused(upstream, refusal.code()))?;
                return Ok(Err(refusal));
            }
        };
        let mut tally = Tally::default();
        tally.count(findings);
        if self.agent().is_some() {
            self.capture(&mut tally)?;
        }
        let path = Some(cleared.head().path().to_owned());
        let receipt = Receipt { path, ..receipt(Event::ModelRequest, upstream) };
        self.record_uncaptured(receipt, hashed.output_of(cleared.body()), tally)?;
        Ok(Ok(cleared))
    }

    /// A secret that the owner bound to the route, or to its upstream's host as for the broker.
    pub(crate) fn route_key(
        &self,
        route: &RouteSpec,
        placeholder: &Placeholder,
    ) -> Result<Zeroizing<Vec<u8>>, Failure> {
        let (wanted, upstream): (Label, _) = (placeholder.label().parse()?, &route.upstream);
        let views = self.service.views()?;
        let mut scope = self.scope(&views, &Place::Global);
        let is_routes_own = route.key.as_ref() == Some(&wanted);
        if is_routes_own {
            // The owner named this very secret for this very agent.
            scope.limit = None;
        }
        let (_, state) = views.vault.find(&scope, &wanted)?;
        let mut rules =
            state.hosts.iter().filter_map(|host| host.as_str().parse::<HostRule>().ok());
        let only_signs = state.placements.contains(&Placement::Sigv4);
        let is_bound = is_routes_own
            || !only_signs
                && rules.any(|rule| rule.carries_to(upstream.endpoint(), upstream.has_tls()));
        let secrets = vec![wanted.to_string()];

        // Nobody can be asked in the middle of a model call.
        if !is_bound || state.ask || placeholder.form() != Form::Plain {
            self.record(Receipt { secrets, ..refused(upstream, "no_key") })?;
            let next_step = format!(
                "The owner can bind it, if it is stored without `--ask`: `tacita route add --for {} {upstream} --key {wanted}`.",
                route.agent
            );
            return Err(Failure::denied(
                format!("{placeholder} is not this route's key"),
                next_step,
            ));
        }
        let used = receipt(Event::SecretUsed, upstream);
        self.record(Receipt { secrets, decision: Some(Decision::Allowed), ..used })?;
        Ok(Zeroizing::new(state.value.expose().to_vec()))
    }

    fn may_use(&self, route: &RouteSpec) -> bool {
        self.agent().is_none_or(|agent| *agent == route.agent)
    }

    fn describe_route(&self, port: u16, route: &RouteSpec) -> RouteInfo {
        RouteInfo {
            agent: route.agent.clone(),
            upstream: route.upstream.to_string(),
            url: format!("http://127.0.0.1:{port}{}", route.mount),
            port,
            key: route.key.clone(),
            problem: self.service.listeners().problem(port),
        }
    }
}

fn receipt(event: Event, upstream: &Upstream) -> Receipt {
    let (tool, host) = (Some(TOOL.to_owned()), Some(upstream.endpoint().to_string()));
    Receipt { tool, host, ..Receipt::new(event) }
}

fn refused(upstream: &Upstream, rule: &str) -> Receipt {
    let (decision, rule) = (Some(Decision::Refused), Some(rule.to_owned()));
    Receipt { decision, rule, ..receipt(Event::Refusal, upstream) }
}
