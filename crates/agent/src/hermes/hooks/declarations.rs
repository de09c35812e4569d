//! The plugin registers with no binary at hand, so it carries copies of what is defined here.

use serde_json::{Value, json};

use crate::tools::{ADVICE, TOOLS};

const DECLARATIONS: &str =
    include_str!("../../../../../integrations/hermes/tacita/declarations.json");
const MANIFEST: &str = include_str!("../../../../../integrations/hermes/tacita/plugin.yaml");

#[test]
fn the_plugin_declares_the_table_of_tools() {
    let declared: Value = serde_json::from_str(DECLARATIONS).unwrap();
    let tools: Value = TOOLS.iter().map(|tool| tool.schema()).collect();
    assert!(declared["tools"] == tools, "`tools` in declarations.json should be {tools:#}");
    assert_eq!(declared["advice"], ADVICE);
}

#[test]
fn the_manifest_names_every_tool() {
    let named: Vec<&str> = MANIFEST
        .lines()
        .filter_map(|line| line.strip_prefix("  - "))
        .filter(|name| name.starts_with("tacita_"))
        .collect();
    assert_eq!(named, TOOLS.iter().map(|tool| tool.name).collect::<Vec<_>>());
}

#[test]
fn the_manifest_has_this_version() {
    assert!(MANIFEST.contains(&format!("\nversion: {}\n", json!(env!("CARGO_PKG_VERSION")))));
}
