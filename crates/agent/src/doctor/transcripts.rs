//! What to tell the owner of stored values in agents' transcripts.

use std::collections::BTreeSet;

use super::{Check, some_of};
use crate::transcripts::Survey;

const NAME: &str = "transcripts";

/// The secrets to rotate and the files that hold them, and whatever could not be searched.
pub fn transcripts(survey: &Survey) -> Vec<Check> {
    let mut checks = Vec::new();
    if !survey.exposures.is_empty() {
        let files: Vec<_> = survey.exposures.iter().map(ToString::to_string).collect();
        let scrub = "`tacita doctor --scrub` takes the values out of these files.";
        let fix = rotation(survey).map_or(scrub.to_owned(), |advice| format!("{advice} {scrub}"));
        checks.push(Check::warning(NAME, format!("stored values in {}", some_of(&files)), fix));
    }
    if !survey.unread.is_empty() {
        let files: Vec<_> = survey.unread.iter().map(ToString::to_string).collect();
        let detail = format!("could not search all of {}", some_of(&files));
        checks.push(Check::warning(NAME, detail, "Make them readable, or delete them."));
    }
    if checks.is_empty() && survey.files > 0 {
        checks.push(Check::ok(NAME, "no agent's transcripts hold a stored value"));
    }
    checks
}

/// Names the secrets that were found whole, if any were.
pub fn rotation(survey: &Survey) -> Option<String> {
    let labels = survey.exposures.iter().flat_map(|exposure| &exposure.held.secrets);
    let labels = Vec::from_iter(labels.map(String::as_str).collect::<BTreeSet<_>>()).join(", ");
    (!labels.is_empty())
        .then(|| format!("Rotate {labels}, unless you have since: a model may have seen them."))
}
