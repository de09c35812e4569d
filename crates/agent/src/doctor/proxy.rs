//! Whether model calls go through the proxy.

use super::Check;
use crate::hermes::install::{self, HermesHome, State};
use crate::protocol::RouteInfo;

const NAME: &str = "proxy";

/// A check for each route that is not listening, and for each of Hermes's settings that goes round them all.
pub fn proxy(routes: &[RouteInfo]) -> Vec<Check> {
    let closed = routes.iter().filter_map(|route| {
        let detail = format!("{}'s route to {}: {}", route.agent, route.upstream, route.problem.as_ref()?);
        let fix = "Another program would get its requests unscrubbed. End that program, or remove the route and add it again.";
        Some(Check::failed(NAME, detail, fix))
    });
    closed.chain(hermes(routes)).collect()
}

fn hermes(routes: &[RouteInfo]) -> Vec<Check> {
    let has_plugin = |home: &HermesHome| {
        let state = install::inspect(home);
        matches!(state, State::Current { .. } | State::Outdated | State::OtherRelease)
    };
    let Some(home) = HermesHome::locate().ok().filter(has_plugin) else { return Vec::new() };
    match install::bypasses(&home, routes) {
        Err(error) => vec![Check::of_failure(NAME, error.into())],
        Ok(bypasses) if bypasses.is_empty() => {
            let all = "every model that Hermes is set to use is behind the proxy";
            let caveat = ", but after an auxiliary call fails it may try OpenRouter directly";
            vec![Check::ok(
                NAME,
                [all, if install::may_fall_back(&home) { caveat } else { "" }].concat(),
            )]
        }
        Ok(bypasses) => bypasses
            .into_iter()
            .map(|bypass| {
                Check::warning(
                    NAME,
                    format!("Hermes's {} {}", bypass.setting, bypass.reason),
                    bypass.fix,
                )
            })
            .collect(),
    }
}
