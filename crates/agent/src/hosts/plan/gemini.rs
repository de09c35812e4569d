//! Gemini CLI: `settings.json`, and `.env` for the base URL, which no setting holds.

use super::{Document, Format, HOOK_SECONDS, Planner, Site};
use crate::Failure;
use crate::hosts::variable;

const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";
const LOGIN: [&str; 3] = ["security", "auth", "selectedType"];
const WITH_KEY: &str = "gemini-api-key";

pub(super) fn plan(planner: &mut Planner<'_>) -> Result<(), Failure> {
    let folder = &planner.site.folder;
    let settings = planner.open(&folder.join("settings.json"), Format::Json)?;
    planner.hooks(&settings, HOOK_SECONDS * 1000)?;
    planner.server(&settings, &["mcpServers"]);

    if planner.proxy.is_none() {
        return Ok(());
    }
    let variables = planner.open(&folder.join(".env"), Format::Dotenv)?;
    if !uses_key(&settings) {
        planner.no_route("it reads a base URL only when it logs in with a Gemini API key");
        return Ok(());
    }
    if variables.content().is_none() && folder.with_file_name(".env").exists() {
        planner.no_route(
            "a new ~/.gemini/.env would hide your ~/.env. Move its Gemini lines there, and connect again",
        );
        return Ok(());
    }

    let exported = variable(BASE_URL);
    if exported.is_some() {
        planner.note(format!("Stop exporting {BASE_URL}: it overrules the proxy's URL."));
    }
    if settings.get(&LOGIN).is_none() {
        // With a base URL and no chosen login, it refuses to start.
        planner.set(&settings, &LOGIN, WITH_KEY);
        planner.note("Its login is now an API key: a Google login would go round the proxy.");
    }
    planner.note(
        "Gemini CLI goes round the proxy in a folder that is not trusted or has a .env of its own, \
         unless you export the proxy's URL as GOOGLE_GEMINI_BASE_URL.",
    );
    let upstream = variables.string(&[BASE_URL]).or(exported);
    let upstream = upstream.or_else(|| planner.routed(&variables, &[BASE_URL]));
    let upstream = upstream.as_deref().unwrap_or("https://generativelanguage.googleapis.com");
    planner.route(&variables, &[BASE_URL], upstream)
}

/// Only the hook's environment tells which `.env` was loaded.
pub(super) fn base_url_in_use(site: &Site) -> Option<String> {
    let settings = Document::open(&site.folder.join("settings.json"), Format::Json).ok()?;
    variable(BASE_URL).filter(|_| uses_key(&settings))
}

fn uses_key(settings: &Document) -> bool {
    let is_on = |name| variable(name).is_some_and(|value| value == "true");
    match settings.string(&LOGIN) {
        Some(login) => login == WITH_KEY,
        None => !is_on("GOOGLE_GENAI_USE_GCA") && !is_on("GOOGLE_GENAI_USE_VERTEXAI"),
    }
}
