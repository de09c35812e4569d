//! OpenClaw: a plugin that calls the hook command, and `openclaw.json`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Document, Files, Format, Host, Planner, Site, as_text};
use crate::Failure;
use crate::hosts::variable;

const PLUGIN_FOLDER: &str = "tacita-plugin";
const PLUGIN: [(&str, &str); 2] = [
    ("index.mjs", include_str!("../../../../../integrations/openclaw/tacita/index.mjs")),
    (
        "openclaw.plugin.json",
        include_str!("../../../../../integrations/openclaw/tacita/openclaw.plugin.json"),
    ),
];

pub(super) fn plan(planner: &mut Planner<'_>) -> Result<(), Failure> {
    let config = planner.open(&config_path(planner.site), Format::Json5)?;
    let folder = planner.site.folder.join(PLUGIN_FOLDER);
    for (name, text) in PLUGIN {
        let file = planner.open(&folder.join(name), Format::Whole)?;
        planner.set(&file, &[], text);
    }
    planner.append(&config, &["plugins", "load", "paths"], as_text(&folder)?);
    // An empty list allows every plugin, and one name in it would shut out the rest.
    if config.get(&["plugins", "allow", "0"]).is_some() {
        planner.append(&config, &["plugins", "allow"], "tacita");
    }
    let args = ["hook", "openclaw", "--settings", as_text(&planner.site.folder)?];
    let settings = json!({"command": planner.binary, "args": args, "home": planner.home});
    planner.set(&config, &["plugins", "entries", "tacita", "enabled"], true);
    planner.set(
        &config,
        &["plugins", "entries", "tacita", "hooks", "allowConversationAccess"],
        true,
    );
    planner.set(&config, &["plugins", "entries", "tacita", "config"], settings);
    planner.server(&config, &["mcp", "servers"]);

    if planner.proxy.is_some() { route_providers(planner, &config) } else { Ok(()) }
}

fn route_providers(planner: &mut Planner<'_>, config: &Document) -> Result<(), Failure> {
    let providers = config.get(&["models", "providers"]).and_then(Value::as_object);
    for (name, provider) in providers.into_iter().flatten() {
        let keys = ["models", "providers", name, "baseUrl"];
        match config.string(&keys) {
            // A masked body would no longer match its signature.
            _ if provider["api"] == "bedrock-converse-stream" => {
                planner.no_route(&format!("{name}, whose requests are signed"));
            }
            Some(url) if url.contains("${") => {
                planner.no_route(&format!("{name}, whose `baseUrl` comes from a variable"));
            }
            Some(url) => {
                planner.route(config, &keys, &url)?;
                for path in catalogs(planner.site) {
                    let catalog = planner.open(&path, Format::Json)?;
                    if let Some(url) = catalog.string(&keys[1..]) {
                        planner.route(&catalog, &keys[1..], &url)?;
                    }
                }
            }
            None => {}
        }
    }
    planner.no_route(
        "any provider that has no `baseUrl` under `models.providers`. Give it one, and connect again",
    );
    planner.note("Behind a proxy, OpenClaw turns off OpenAI's prompt-cache hints.");
    Ok(())
}

/// Puts the upstream back wherever OpenClaw itself has copied one of the proxy's URLs.
pub(in crate::hosts) fn restore_catalogs(
    site: &Site,
    routes: &BTreeMap<String, String>,
    files: &mut Files,
) -> Result<(), Failure> {
    if site.host != Host::Openclaw || routes.is_empty() {
        return Ok(());
    }
    for path in catalogs(site) {
        let catalog = &mut files.open(&path, Format::Json)?.edited;
        let providers = catalog.get(&["providers"]).and_then(Value::as_object).cloned();
        for (name, provider) in providers.into_iter().flatten() {
            if let Some(upstream) = provider["baseUrl"].as_str().and_then(|url| routes.get(url)) {
                catalog
                    .set(&["providers", &name, "baseUrl"].map(str::to_owned), &json!(upstream))?;
            }
        }
    }
    Ok(())
}

/// Each agent's copy of the providers, whose URLs win over those of the settings.
fn catalogs(site: &Site) -> Vec<PathBuf> {
    let agents = fs::read_dir(site.folder.join("agents")).into_iter().flatten().flatten();
    agents.map(|agent| agent.path().join("agent/models.json")).filter(|it| it.is_file()).collect()
}

pub(super) fn settings_files(site: &Site) -> Vec<PathBuf> {
    let plugin = PLUGIN.map(|(name, _)| site.folder.join(PLUGIN_FOLDER).join(name));
    plugin.into_iter().chain([config_path(site)]).collect()
}

pub(super) fn config_path(site: &Site) -> PathBuf {
    let chosen = variable("OPENCLAW_CONFIG_PATH").and_then(|path| std::path::absolute(path).ok());
    chosen.unwrap_or_else(|| site.folder.join("openclaw.json"))
}
