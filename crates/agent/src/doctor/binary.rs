//! Whether the program that runs is the one that was released.

use tacita_release::{ADDRESS, MANIFEST, Provenance};

use super::Check;

const NAME: &str = "binary";

/// How this process's binary stands to its release's manifest.
pub fn binary() -> Check {
    let from = ADDRESS.map(|address| format!(" from {address}")).unwrap_or_default();
    let fix = format!("Install the release again{from}, with its {MANIFEST} beside the binary.");
    match Provenance::own() {
        found @ Provenance::Altered(_) => Check::failed(NAME, found.to_string(), fix),
        found @ Provenance::Unchecked(_) => Check::warning(NAME, found.to_string(), fix),
        found => Check::ok(NAME, found.to_string()),
    }
}
