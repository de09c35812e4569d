//! The part of `tacita doctor` that reads agents' transcripts, and `tacita doctor --scrub`.

use std::process::ExitCode;

use serde_json::json;
use tacita_agent::transcripts::{self, Survey};
use tacita_agent::{Failure, doctor};
use tacita_scrub::Scrubber;

use super::Outcome;
use crate::context::Context;
use crate::output;

pub(crate) fn survey(stored: &Scrubber) -> Survey {
    let spinner = crate::progress::spinner("Searching transcripts");
    let mut files = 0_u64;
    transcripts::survey(stored, || {
        files += 1;
        spinner.set_message(format!("Searching transcripts: file {files}"));
    })
}

/// Scrubs every file that can be, and exits 0 only if a second search finds nothing.
pub(crate) fn scrub(context: &Context) -> Outcome {
    let stored = context.client()?.stored_values()?;
    let found = survey(&stored);
    let (mut scrubbed, mut failures) = (Vec::new(), Vec::new());
    if !found.exposures.is_empty() {
        found.exposures.iter().for_each(|exposure| output::note(&exposure.to_string()));
        let files = output::count(found.exposures.len(), "file");
        context.confirm(
            &format!("Replace the values in {files} with placeholders? No copy is kept."),
            Failure::usage("nothing was scrubbed", "Pass --yes to scrub these files."),
        )?;
        let spinner = crate::progress::spinner("Scrubbing");
        for (number, exposure) in (1..).zip(&found.exposures) {
            spinner.set_message(format!("Scrubbing {number} of {files}"));
            match exposure.scrub(&stored) {
                Ok(()) => scrubbed.push(exposure),
                Err(failure) => failures.push(failure),
            }
        }
    }

    let again = (!scrubbed.is_empty()).then(|| survey(&stored));
    let left = again.as_ref().unwrap_or(&found);
    let ok = left.exposures.is_empty() && left.unread.is_empty();
    failures.dedup_by(|one, other| one.message == other.message);
    let data = json!({
        "ok": ok, "scrubbed": scrubbed, "left": left.exposures, "unread": left.unread,
        "errors": failures,
    });
    context.report(&data, || {
        let done = format!("Scrubbed {}.", output::count(scrubbed.len(), "file"));
        let held = left.exposures.iter().map(|exposure| format!("Still in {exposure}"));
        let unread = left.unread.iter().map(|unread| format!("Could not search {unread}"));
        let lines = [done].into_iter().chain(held).chain(unread).chain(doctor::rotation(&found));
        lines.collect::<Vec<_>>().join("\n")
    })?;
    let status = failures.iter().map(|failure| output::fail(failure, false)).collect::<Vec<_>>();
    Ok(status.first().copied().unwrap_or(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE }))
}
