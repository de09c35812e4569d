//! Finds imported files that still hold a value which has since been rotated.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tacita_scrub::{Form, Scrubber, Values};
use tacita_vault::import::MAX_FILE;
use tacita_vault::{Source, Vault};
use zeroize::Zeroizing;

use super::{Check, some_of};
use crate::Failure;
use crate::service::Session;

const NAME: &str = "former values";
/// No secret can have this label, since no project is named `global`.
const CURRENT: &str = "global/current";

pub(super) fn check(session: &Session<'_>) -> Result<Check, Failure> {
    let (files, scrubber) =
        session.with_vault(|vault| (known_files(vault), former_values(vault)))?;
    let stale: Vec<_> = files.iter().filter_map(|file| describe(file, &scrubber)).collect();
    Ok(if stale.is_empty() {
        Check::ok(NAME, "no imported file holds a former value")
    } else {
        Check::warning(
            NAME,
            format!("still in imported files: {}", some_of(&stale)),
            "Update or delete those lines.",
        )
    })
}

fn known_files(vault: &Vault) -> BTreeSet<PathBuf> {
    let sources = vault
        .all()
        .flat_map(|(_, secret)| secret.revisions())
        .filter_map(|revision| revision.state.as_ref()?.source.as_ref());
    sources
        .filter_map(
            |source| if let Source::File(path) = source { Some(path.clone()) } else { None },
        )
        .collect()
}

/// Current values take part under one label, so that what they share with former ones does not count.
fn former_values(vault: &Vault) -> Scrubber {
    let current = vault.present().map(|(_, state)| (CURRENT.to_owned(), &state.value));
    let former = vault.all().flat_map(|(label, secret)| {
        secret.former_values().map(move |value| (label.to_string(), value))
    });
    let values: Vec<_> =
        current.filter(|(_, value)| !value.expose().is_empty()).chain(former).collect();
    Scrubber::new(vec![Arc::new(Values::compile(
        values.iter().map(|(label, value)| (label.as_str(), value.expose())),
    ))])
}

/// A file that is gone, or no longer one that could be imported, holds nothing.
fn describe(file: &Path, scrubber: &Scrubber) -> Option<String> {
    fs::metadata(file).ok().filter(|found| found.is_file() && found.len() <= MAX_FILE)?;
    let findings = scrubber.scrub(&Zeroizing::new(fs::read(file).ok()?)).findings;
    let whole = findings
        .iter()
        .map(|finding| &finding.placeholder)
        .filter(|placeholder| placeholder.form() != Form::Part);
    let labels: BTreeSet<_> =
        whole.map(|placeholder| placeholder.label()).filter(|label| *label != CURRENT).collect();
    (!labels.is_empty())
        .then(|| format!("{} ({})", file.display(), Vec::from_iter(labels).join(", ")))
}
