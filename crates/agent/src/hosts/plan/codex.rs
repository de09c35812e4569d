//! Codex: `hooks.json`, and `config.toml` for the rest.

use serde_json::Value;

use super::{Document, Format, HOOK_SECONDS, Planner, Site};
use crate::Failure;
use crate::hosts::Host;

const BUILT_IN: &str = "openai";

pub(super) fn plan(planner: &mut Planner<'_>) -> Result<(), Failure> {
    let folder = &planner.site.folder;
    let hooks = planner.open(&folder.join("hooks.json"), Format::Json)?;
    let config = planner.open(&folder.join("config.toml"), Format::Toml)?;
    planner.hooks(&hooks, HOOK_SECONDS)?;
    planner.server(&config, &["mcp_servers"]);
    planner.note("Codex skips the hooks until you trust them: start it, and enter /hooks.");
    planner.note("A command gets secrets only with network access, or outside Codex's sandbox.");

    if planner.proxy.is_none() {
        return Ok(());
    }
    let provider = provider(&config);
    let keys = url_keys(&provider);
    let upstream = match config.string(&keys) {
        Some(url) => url,
        None if provider == BUILT_IN => {
            let (login, url) = login(planner.site)?;
            planner.note(format!("The route is for {login}. Connect again if you change that."));
            url.to_owned()
        }
        None => {
            planner.no_route(&format!("the provider {provider} has no `base_url` in config.toml"));
            return Ok(());
        }
    };
    planner.note("The proxy is not used under a profile or flag that chooses another provider.");
    planner.route(&config, &keys, &upstream)
}

pub(super) fn base_url_in_use(site: &Site) -> Option<String> {
    let config = config(site).ok()?;
    config.string(&url_keys(&provider(&config)))
}

/// Whether Codex has recorded trust in none of the hooks of `hooks.json`.
pub(in crate::hosts) fn awaits_trust(site: &Site) -> Result<bool, Failure> {
    if site.host != Host::Codex {
        return Ok(false);
    }
    let config = config(site)?;
    let mut states =
        config.get(&["hooks", "state"]).and_then(Value::as_object).into_iter().flatten();
    let file = site.folder.join("hooks.json");
    Ok(!states.any(|(hook, state)| {
        hook.starts_with(&*file.to_string_lossy()) && state["trusted_hash"].is_string()
    }))
}

fn config(site: &Site) -> Result<Document, Failure> {
    Document::open(&site.folder.join("config.toml"), Format::Toml)
}

fn provider(config: &Document) -> String {
    config.string(&["model_provider"]).unwrap_or_else(|| BUILT_IN.to_owned())
}

fn url_keys(provider: &str) -> Vec<&str> {
    match provider {
        BUILT_IN => vec!["openai_base_url"],
        _ => vec!["model_providers", provider, "base_url"],
    }
}

/// How the user is logged in, and where the built-in provider then goes.
fn login(site: &Site) -> Result<(&'static str, &'static str), Failure> {
    let auth = Document::open(&site.folder.join("auth.json"), Format::Json)?;
    let is_chatgpt = match auth.string(&["auth_mode"]) {
        Some(mode) => mode.starts_with("chatgpt"),
        None => auth.get(&["tokens"]).is_some_and(Value::is_object),
    };
    Ok(match is_chatgpt {
        true => ("a ChatGPT login", "https://chatgpt.com/backend-api/codex"),
        false => ("an API key", "https://api.openai.com/v1"),
    })
}
