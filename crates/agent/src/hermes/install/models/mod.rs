//! Leads Hermes's model calls through the daemon's routes.
//!
//! Installing first takes the last installation's edits back, in memory, and then plans afresh. So it is repeatable,
//! and follows whatever the user has changed since.

mod outlet;
mod providers;
mod survey;
mod variables;

use serde::{Deserialize, Serialize};

use self::outlet::{Outlet, Way};
use self::variables::Variables;
use super::config::Config;
use super::journal::Journal;
use super::yaml::Change;
use super::{HermesHome, InstallError};
use crate::protocol::{AddRoute, RemoveRoutes, RouteInfo, RouteSpec};
use crate::{Client, Failure};

const RUN_INSTALL: &str = "Run `tacita hermes install`, then restart Hermes.";

/// A setting whose model calls do not go through the proxy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Bypass {
    /// Where it is set.
    pub setting: String,
    /// Why.
    pub reason: String,
    /// What the owner can do.
    pub fix: String,
}

/// What [`route_models`] did.
#[derive(Debug, Default, Serialize)]
pub struct Routing {
    /// The routes that Hermes now uses.
    pub routes: Vec<RouteInfo>,
    /// What could not be routed.
    pub bypasses: Vec<Bypass>,
    /// Whether `config.yaml` or `.env` was edited.
    #[serde(skip)]
    pub changed: bool,
}

/// The journal's part on routing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Routed {
    changes: Vec<Change>,
    /// What was added to `.env`.
    additions: Vec<variables::Addition>,
    routes: Vec<RouteInfo>,
}

/// Points every model URL that can be at a route. The plugin must be installed.
pub fn route_models(home: &HermesHome, client: &Client) -> Result<Routing, Failure> {
    let mut journal = Journal::read(home)?.unwrap_or_else(|| Journal::begin(home));
    let mut files = Files::read(home)?;
    files.undo(&journal.routed)?;
    let outlets = survey::outlets(&files.config.document, &files.variables);

    let (mut routed, mut bypasses) = (Routed::default(), Vec::new());
    let specs = outlet::specs(&outlets, &home.agent()?);
    for outlet in &outlets {
        let Way::Routable(plan) = &outlet.way else {
            bypasses.push(outlet.bypass());
            continue;
        };
        let spec: &RouteSpec =
            specs.iter().find(|spec| plan.target.fits(spec)).expect("each has one");
        let route = client.call(&AddRoute(spec.clone()))?;
        match plan.carry_out(&route, &mut files, &mut routed) {
            Ok(()) => {}
            Err(reason) => bypasses.push(Bypass { reason: reason.to_owned(), ..outlet.bypass() }),
        }
        if routed.routes.iter().all(|known| known.port != route.port) {
            routed.routes.push(route);
        }
    }

    // Until the files are written, either set of edits may be the one to take back.
    let former = journal.routed.clone();
    journal.routed.extend(routed.clone());
    journal.write(home)?;
    let changed = files.write()?;
    let routes = routed.routes.clone();
    journal.routed = routed;
    journal.write(home)?;

    let unused = former.routes.iter().filter(|old| routes.iter().all(|new| new.port != old.port));
    remove_routes(client, unused)?;
    Ok(Routing { routes, bypasses, changed })
}

/// Whether the last installation in a restored home led any model call through a route. `None` if
/// there was no installation.
pub fn former_routing(home: &HermesHome) -> Result<Option<bool>, InstallError> {
    Ok(Journal::read(home)?.map(|journal| !journal.routed.routes.is_empty()))
}

/// Gives Hermes its own URLs back, and answers with the routes that it no longer needs.
pub fn unroute_models(home: &HermesHome) -> Result<Vec<RouteInfo>, InstallError> {
    let Some(mut journal) = Journal::read(home)? else { return Ok(Vec::new()) };
    let mut files = Files::read(home)?;
    files.undo(&journal.routed)?;
    files.write()?;
    let routes = std::mem::take(&mut journal.routed).routes;
    journal.write(home)?;
    Ok(routes)
}

/// Removes `routes` from the daemon.
pub fn remove_routes<'a>(
    client: &Client,
    routes: impl IntoIterator<Item = &'a RouteInfo>,
) -> Result<(), Failure> {
    routes.into_iter().try_for_each(|route| {
        client
            .call(&RemoveRoutes { agent: Some(route.agent.clone()), port: Some(route.port) })
            .map(drop)
    })
}

/// The settings that lead to none of `routes`.
pub fn bypasses(home: &HermesHome, routes: &[RouteInfo]) -> Result<Vec<Bypass>, InstallError> {
    let files = Files::read(home)?;
    let former = Journal::read(home)?.map(|journal| journal.routed.routes).unwrap_or_default();
    let outlets = survey::outlets(&files.config.document, &files.variables);
    let round = outlets.iter().filter(|outlet| !outlet.leads_to(routes));
    let explain = |outlet: &Outlet| match outlet.leads_to(&former) {
        true => {
            Bypass { reason: "leads to a route that was removed".to_owned(), ..outlet.bypass() }
        }
        false => outlet.bypass(),
    };
    Ok(round.map(explain).collect())
}

/// Whether Hermes has the key with which it calls OpenRouter directly once an auxiliary call has failed.
pub fn may_fall_back(home: &HermesHome) -> bool {
    Variables::read(home).is_ok_and(|variables| variables.is_in_file(providers::OPENROUTER.keys[0]))
}

impl Routed {
    fn extend(&mut self, later: Self) {
        self.changes.extend(later.changes);
        self.additions.extend(later.additions);
        self.routes.extend(later.routes);
    }
}

/// The two files that hold model URLs.
struct Files {
    config: Config,
    variables: Variables,
}

impl Files {
    fn read(home: &HermesHome) -> Result<Self, InstallError> {
        Ok(Self { config: Config::read(home)?, variables: Variables::read(home)? })
    }

    fn undo(&mut self, routed: &Routed) -> Result<(), InstallError> {
        self.config.undo(&routed.changes)?;
        routed.additions.iter().rev().for_each(|addition| self.variables.undo(addition));
        if routed.routes.is_empty() {
            return Ok(());
        }
        // Hermes and its user copy URLs about, and reorder lists. Those must not be left leading nowhere.
        for route in &routed.routes {
            self.config.document.replace_url(&route.url, &route.upstream);
            self.variables.replace_url(&route.url, &route.upstream);
        }
        survey::mend_dangling_providers(&mut self.config.document);
        Ok(())
    }

    fn write(&self) -> Result<bool, InstallError> {
        Ok(self.variables.write_if_changed()? | self.config.write_if_changed()?)
    }
}

/// `text` with each `old` URL, and each below it, moved to `new`.
pub(super) fn with_url_replaced(text: &str, old: &str, new: &str) -> String {
    let mut pieces = text.split(old);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |moved, rest| {
        let is_another = rest.starts_with(|next: char| next.is_ascii_alphanumeric());
        moved + if is_another { old } else { new } + rest
    })
}
