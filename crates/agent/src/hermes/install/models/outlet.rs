//! One way by which Hermes reaches a model, and the edits that lead it through a route.

use tacita_net::Egress;
use tacita_proxy::model::{Mount, Upstream};

use super::{Bypass, Files, RUN_INSTALL, Routed};
use crate::AgentName;
use crate::protocol::{RouteInfo, RouteSpec};

pub(super) struct Outlet {
    /// Where it is set, for people.
    pub(super) setting: String,
    pub(super) way: Way,
}

pub(super) enum Way {
    Routable(Plan),
    Unroutable { reason: String, fix: &'static str },
}

pub(super) struct Plan {
    pub(super) target: Target,
    /// Whether Hermes goes to the target's URL as things stand, and not only after the edits.
    pub(super) is_obeyed: bool,
    pub(super) edits: Vec<Edit>,
}

/// Where calls go, and what their route must let through.
pub(super) struct Target {
    pub(super) url: Upstream,
    /// Hermes takes a URL for Anthropic's own API only if it ends in `/anthropic`.
    pub(super) speaks_anthropic: bool,
    pub(super) key: Option<String>,
    pub(super) headers: Vec<String>,
}

pub(super) enum Edit {
    /// Sets a path of `config.yaml` to the route's URL.
    Url(Vec<String>),
    /// Sets one to a word.
    Word(Vec<String>, String),
    /// Sets a variable of `.env` to the route's URL.
    Variable(&'static str),
}

impl Outlet {
    pub(super) fn leads_to(&self, routes: &[RouteInfo]) -> bool {
        let Way::Routable(Plan { target, is_obeyed: true, .. }) = &self.way else { return false };
        routes
            .iter()
            .any(|route| format!("{}/", target.url).starts_with(&format!("{}/", route.url)))
    }

    /// What to say while it goes round the proxy.
    pub(super) fn bypass(&self) -> Bypass {
        let (reason, fix) = match &self.way {
            Way::Routable(plan) => {
                (format!("goes straight to {}", plan.target.url.endpoint()), RUN_INSTALL)
            }
            Way::Unroutable { reason, fix } => (reason.clone(), *fix),
        };
        Bypass { setting: self.setting.clone(), reason, fix: fix.to_owned() }
    }
}

impl Plan {
    /// Makes all the edits or none. The error completes a sentence about the setting.
    pub(super) fn carry_out(
        &self,
        route: &RouteInfo,
        files: &mut Files,
        routed: &mut Routed,
    ) -> Result<(), &'static str> {
        let url = format!("{}{}", route.url, self.target.split().2);
        let (mut document, mut changes) = (files.config.document.clone(), Vec::new());
        for edit in &self.edits {
            let (path, text) = match edit {
                Edit::Url(path) => (path, &url),
                Edit::Word(path, word) => (path, word),
                Edit::Variable(name) => {
                    let added =
                        files.variables.add(name, &url).ok_or("is in a .env that is not UTF-8")?;
                    routed.additions.push(added);
                    continue;
                }
            };
            if document.text(path) != Some(text) {
                let path = Vec::from_iter(path.iter().map(String::as_str));
                changes.push(
                    document
                        .set(&path, text)
                        .or(Err("is written in a way that cannot be edited safely"))?,
                );
            }
        }
        files.config.document = document;
        routed.changes.append(&mut changes);
        Ok(())
    }
}

impl Target {
    pub(super) fn fits(&self, spec: &RouteSpec) -> bool {
        let (upstream, mount, _) = self.split();
        (upstream, mount) == (spec.upstream.clone(), spec.mount.clone())
    }

    /// The route's upstream and mount, and the path that follows both.
    ///
    /// Hermes tells some providers by finding their host's name anywhere in the URL, so the mount repeats it. And it
    /// swaps a URL's last part for some calls, so a route covers the whole host.
    fn split(&self) -> (Upstream, Mount, &str) {
        let (host, path) = (&self.url.endpoint().host, self.url.path());
        let is_named = host.address().is_none() && !host.is_loopback();
        let named = if is_named { format!("/{host}") } else { String::new() };
        let (base, mount, rest) = match self.speaks_anthropic && !ends_in_anthropic(&self.url) {
            true => (path.trim_end_matches("/v1"), named + "/anthropic", ""),
            false => ("", named, path),
        };
        let upstream = format!("{}{base}", self.url.origin()).parse().expect("it is part of a URL");
        (upstream, mount.try_into().unwrap_or_default(), rest)
    }
}

pub(super) fn ends_in_anthropic(url: &Upstream) -> bool {
    url.path().trim_end_matches("/v1").ends_with("/anthropic")
}

/// The routes that `outlets` need between them.
pub(super) fn specs(outlets: &[Outlet], agent: &AgentName) -> Vec<RouteSpec> {
    let mut specs = Vec::<RouteSpec>::new();
    for outlet in outlets {
        let Way::Routable(Plan { target, .. }) = &outlet.way else { continue };
        let at = specs.iter().position(|spec| target.fits(spec)).unwrap_or_else(|| {
            let ((upstream, mount, _), egress) = (target.split(), Egress::from_environment());
            let (agent, credential_headers) = (agent.clone(), Vec::new());
            specs.push(RouteSpec {
                agent,
                upstream,
                mount,
                port: None,
                key: None,
                credential_headers,
                egress,
            });
            specs.len() - 1
        });
        let spec = &mut specs[at];
        spec.key = spec.key.take().or_else(|| target.key.as_ref()?.parse().ok());
        spec.credential_headers.extend_from_slice(&target.headers);
    }
    specs
}
