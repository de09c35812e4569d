//! Claude Code: `settings.json`, and `.claude.json` for the MCP server.

use super::{Document, Format, HOOK_SECONDS, Planner, Site};
use crate::Failure;
use crate::hosts::variable;

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
/// Each makes it ignore [`BASE_URL`].
const CLOUDS: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

pub(super) fn plan(planner: &mut Planner<'_>) -> Result<(), Failure> {
    let folder = &planner.site.folder;
    let settings = planner.open(&folder.join("settings.json"), Format::Json)?;
    let state = match variable("CLAUDE_CONFIG_DIR") {
        Some(_) => folder.join(".claude.json"),
        None => folder.with_file_name(".claude.json"),
    };
    let state = planner.open(&state, Format::Json)?;
    planner.hooks(&settings, HOOK_SECONDS)?;
    planner.server(&state, &["mcpServers"]);

    if planner.proxy.is_none() {
        return Ok(());
    }
    if let Some(cloud) = cloud(&settings) {
        planner.no_route(&format!("{cloud} is set, and those requests go their own way"));
        return Ok(());
    }
    let upstream = settings.string(&["env", BASE_URL]).or_else(|| variable(BASE_URL));
    let upstream = upstream.or_else(|| planner.routed(&settings, &["env", BASE_URL]));
    let upstream = upstream.as_deref().unwrap_or("https://api.anthropic.com");
    planner.note(
        "Behind a proxy, Claude Code turns off Remote Control, and tool search unless ENABLE_TOOL_SEARCH is set. \
         `--no-proxy` keeps both.",
    );
    planner.route(&settings, &["env", BASE_URL], upstream)
}

/// A hook inherits the URL in force, which a project's settings may have changed.
pub(super) fn base_url_in_use(site: &Site) -> Option<String> {
    let settings = Document::open(&site.folder.join("settings.json"), Format::Json).ok()?;
    let url = variable(BASE_URL).or_else(|| settings.string(&["env", BASE_URL]));
    url.filter(|_| cloud(&settings).is_none())
}

fn cloud(settings: &Document) -> Option<&'static str> {
    CLOUDS.into_iter().find(|name| {
        let value = settings.string(&["env", name]).or_else(|| variable(name));
        value.is_some_and(|value| value != "0" && value != "false")
    })
}
