//! What each host's settings should hold.

mod claude_code;
mod codex;
mod gemini;
mod openclaw;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub(super) use self::codex::awaits_trust;
pub(super) use self::openclaw::restore_catalogs;
use super::connection::{Files, Program};
use super::hook::Stage;
use super::journal::Edit;
use super::settings::{Document, Format};
use super::{Host, Site, as_text};
use crate::hooks::quoted;
use crate::protocol::{AddRoute, RouteInfo, RouteSpec};
use crate::{Client, Failure};

/// A host lets a call go on when its hook times out, so this is well above the hook's own limit.
const HOOK_SECONDS: u64 = 120;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) edits: BTreeMap<PathBuf, (Format, Vec<Edit>)>,
    pub(super) routes: Vec<RouteInfo>,
    pub(super) notes: Vec<String>,
}

/// The daemon, and the routes that it had at the start.
type Proxy<'a> = (&'a Client, &'a [RouteInfo]);

struct Planner<'a> {
    site: &'a Site,
    binary: &'a str,
    home: &'a str,
    proxy: Option<Proxy<'a>>,
    files: &'a mut Files,
    plan: Plan,
}

impl Plan {
    /// `files` are as they would be without Tacita.
    pub(super) fn make(
        site: &Site,
        program: Program<'_>,
        proxy: Option<Proxy<'_>>,
        files: &mut Files,
    ) -> Result<Self, Failure> {
        let (binary, home) = (as_text(program.binary)?, as_text(program.home)?);
        let mut planner = Planner { site, binary, home, proxy, files, plan: Self::default() };
        match site.host {
            Host::ClaudeCode => claude_code::plan(&mut planner),
            Host::Codex => codex::plan(&mut planner),
            Host::Gemini => gemini::plan(&mut planner),
            Host::Openclaw => openclaw::plan(&mut planner),
        }?;
        planner.plan.notes.extend(hooks_turned_off(site)?.map(|fault| format!("{fault}.")));
        Ok(planner.plan)
    }
}

/// Where the host that runs this hook sends its model calls, if that can be told.
pub(super) fn base_url_in_use(site: &Site) -> Option<String> {
    match site.host {
        Host::ClaudeCode => claude_code::base_url_in_use(site),
        Host::Codex => codex::base_url_in_use(site),
        Host::Gemini => gemini::base_url_in_use(site),
        Host::Openclaw => None, // any turn may fall back on another provider
    }
}

/// The files that hold a host's hooks and base URL, whether or not they exist.
pub(super) fn settings_files(site: &Site) -> Vec<PathBuf> {
    let names = match site.host {
        Host::ClaudeCode => ["settings.json"].as_slice(),
        Host::Codex => &["config.toml", "hooks.json"],
        Host::Gemini => &[".env", "settings.json"],
        Host::Openclaw => return openclaw::settings_files(site),
    };
    names.iter().map(|name| site.folder.join(name)).collect()
}

/// Names the setting, if any, by which the user keeps every hook from running.
pub(super) fn hooks_turned_off(site: &Site) -> Result<Option<String>, Failure> {
    let (path, format, keys, off): (_, _, &[&str], _) = match site.host {
        Host::ClaudeCode => {
            (site.folder.join("settings.json"), Format::Json, &["disableAllHooks"], true)
        }
        Host::Codex => {
            (site.folder.join("config.toml"), Format::Toml, &["features", "hooks"], false)
        }
        Host::Gemini => {
            (site.folder.join("settings.json"), Format::Json, &["hooksConfig", "enabled"], false)
        }
        Host::Openclaw => {
            (openclaw::config_path(site), Format::Json5, &["plugins", "enabled"], false)
        }
    };
    let is_off = Document::open(&path, format)?.get(keys) == Some(&Value::Bool(off));
    Ok(is_off
        .then(|| format!("`{}` in {} turns Tacita's hooks off", keys.join("."), path.display())))
}

impl Planner<'_> {
    fn open(&mut self, path: &Path, format: Format) -> Result<Document, Failure> {
        Ok(self.files.open(path, format)?.edited.clone())
    }

    fn set(&mut self, file: &Document, keys: &[&str], value: impl Into<Value>) {
        self.edit(file, keys, value.into(), false);
    }

    fn append(&mut self, file: &Document, keys: &[&str], item: impl Into<Value>) {
        self.edit(file, keys, item.into(), true);
    }

    fn edit(&mut self, file: &Document, keys: &[&str], value: Value, is_item: bool) {
        let keys = keys.iter().map(|&key| key.to_owned()).collect();
        let (_, edits) =
            self.plan.edits.entry(file.path.clone()).or_insert((file.format, Vec::new()));
        edits.push(Edit { keys, value, is_item });
    }

    fn note(&mut self, note: impl Into<String>) {
        self.plan.notes.push(note.into());
    }

    /// `timeout` is in the host's own unit.
    fn hooks(&mut self, file: &Document, timeout: u64) -> Result<(), Failure> {
        let host = self.site.host;
        // Hosts go on after any other status, such as that of a crash or of a binary that is gone.
        let command = format!(
            "TACITA_HOME={} {} hook {} --settings {} || exit 2",
            quoted(self.home),
            quoted(self.binary),
            host.name(),
            quoted(as_text(&self.site.folder)?)
        );
        let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
        for stage in Stage::ALL {
            self.append(file, &["hooks", stage.name(host)], json!({ "hooks": hooks }));
        }
        Ok(())
    }

    fn server(&mut self, file: &Document, servers: &[&str]) {
        let keys = [servers, &["tacita"]].concat();
        let entry = json!({
            "command": self.binary,
            "args": ["--agent", self.site.host.name(), "mcp"],
            "env": {"TACITA_HOME": self.home},
        });
        if file.get(&keys).is_some_and(|own| *own != entry) {
            self.note(format!("Your own `{}` in {} is kept.", keys.join("."), file.path.display()));
        } else {
            self.set(file, &keys, entry);
        }
    }

    /// Points a setting at a route to `upstream`.
    fn route(&mut self, file: &Document, keys: &[&str], upstream: &str) -> Result<(), Failure> {
        let Some((client, known)) = self.proxy else { return Ok(()) };
        let agent = self.site.host.agent();
        // A URL that already leads to the proxy must not become its own upstream.
        let own = known.iter().find(|route| route.agent == agent && route.url == upstream);
        let upstream = own.map_or(upstream, |route| &route.upstream);
        let mut spec = RouteSpec::new(agent, upstream).map_err(|failure| {
            let (keys, path) = (keys.join("."), file.path.display());
            let next_step = format!("{} Or pass `--no-proxy`.", failure.next_step);
            Failure::usage(format!("cannot use `{keys}` for {path}: {failure}"), next_step)
        })?;
        // Hosts tell some providers apart by the path.
        spec.mount = spec.upstream.path().to_owned().try_into().unwrap_or_default();
        let route = client.call(&AddRoute(spec))?;
        self.set(file, keys, route.url.as_str());
        self.plan.routes.retain(|other| other.port != route.port);
        self.plan.routes.push(route);
        Ok(())
    }

    /// The route that a setting leads to already. Its upstream may have come from a variable that is no longer set.
    fn routed(&mut self, file: &Document, keys: &[&str]) -> Option<String> {
        let (_, known) = self.proxy?;
        let url = self.files.open(&file.path, file.format).ok()?.saved.string(keys)?;
        known.iter().any(|route| route.url == url).then_some(url)
    }

    fn no_route(&mut self, why: &str) {
        self.note(format!("Not behind the proxy: {why}."));
    }
}
