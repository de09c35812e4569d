//! Whether each host that was connected still is.

use tacita_store::Home;

use super::Check;
use crate::hosts::{self, Host, Standing};
use crate::protocol::RouteInfo;

/// A check for each connected host. `routes` is `None` if the daemon could not be asked.
pub fn connected(home: &Home, routes: Option<&[RouteInfo]>) -> Vec<Check> {
    let check = |host: Host| match hosts::inspect(&host.locate().ok()?) {
        Ok(standing) => Some(judge(host, &standing?, home, routes)),
        Err(failure) => Some(Check::of_failure(host.name(), failure)),
    };
    Host::ALL.into_iter().filter_map(check).collect()
}

fn judge(host: Host, standing: &Standing, home: &Home, routes: Option<&[RouteInfo]>) -> Check {
    let name = host.name();
    let again = format!("Run `tacita connect {name}`.");
    let is_gone = |url: &&String| routes.is_some_and(|all| all.iter().all(|it| it.url != **url));
    if !standing.binary.is_file() {
        Check::failed(name, format!("it calls {}, which is gone", standing.binary.display()), again)
    } else if !standing.faults.is_empty() {
        let fix = format!("Turn hooks on if they are off, and run `tacita connect {name}`.");
        Check::failed(name, standing.faults.join("; "), fix)
    } else if standing.home != home.path() {
        Check::warning(name, format!("it uses the home {}", standing.home.display()), again)
    } else if let Some(url) = standing.urls.iter().find(is_gone) {
        Check::failed(name, format!("its model calls go to {url}, where there is no route"), again)
    } else if standing.awaits_trust {
        let fix = "Start Codex, enter /hooks and trust Tacita's.";
        Check::warning(name, "it skips the hooks, which are not trusted yet", fix)
    } else if standing.urls.is_empty() {
        let detail = "it has hooks but no proxy, so what hooks miss reaches the model";
        Check::warning(name, detail, again)
    } else {
        Check::ok(name, "it has the hooks, the MCP server and the proxy")
    }
}
