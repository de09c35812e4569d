//! `tacita_scan`: where the secrets in the caller's folder are, and never what they are.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tacita_scan::{Baseline, Progress, Project, Reason, Scan, ScanError, Source};

use super::{Arguments, Effect, Outcome, Parameter, Tool};
use crate::Failure;
use crate::service::Session;

/// Less than a host waits for an answer.
const PATIENCE: Duration = Duration::from_secs(15);
/// More would only crowd the model's context.
const MOST_LISTED: usize = 100;

pub(super) const TOOL: Tool = Tool {
    name: "tacita_scan",
    group: "scan",
    effect: Effect::Reads,
    description: "Find secrets in the working folder. Returns the path, line and kind of each, never a value.",
    parameters: &[
        Parameter {
            name: "path",
            kind: "string",
            required: false,
            description: "A file or folder inside the working folder: all of it by default.",
        },
        Parameter {
            name: "source",
            kind: "string",
            required: false,
            description: "files (the default: on disk, less what git ignores), all (ignored files too), staged or history.",
        },
    ],
    answer,
};

fn answer(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let path = confined(session.folder(), arguments.optional_text("path")?.unwrap_or("."))?;
    let project = Project::around(&session.folder().join(&path))?;
    let report = Scan {
        scrubber: &session.scrubber_for_scan(&project)?,
        project: &project,
        baseline: &Baseline::read_if_present(&project.baseline_path())?,
        folder: session.folder().to_owned(),
        paths: vec![path],
        source: source(arguments.optional_text("source")?)?,
        deadline: Some(Instant::now() + PATIENCE),
    }
    .run(&Progress::default())?;

    // Fingerprints are left out: they are for baselines, and a model has no use for a value's hash.
    let findings = report.findings.iter().take(MOST_LISTED).map(|it| {
        json!({"path": it.path, "line": it.line, "column": it.column, "kind": it.kind, "name": it.name, "commit": it.commit})
    });
    let skipped = report.skipped.iter().take(MOST_LISTED).map(ToString::to_string);
    Ok(Outcome::Done(json!({
        "findings": Value::from_iter(findings),
        "total": report.findings.len(),
        "files": report.files,
        "ignored": report.ignored,
        "skipped": Value::from_iter(skipped),
        "finished": report.skipped.iter().all(|skipped| skipped.reason != Reason::OutOfTime),
    })))
}

/// The path from `folder`, once links and `..` are resolved.
fn confined(folder: &Path, path: &str) -> Result<PathBuf, Failure> {
    let real = folder.join(path).canonicalize().ok();
    // One answer for both, so that it does not tell which files exist elsewhere.
    real.as_deref().and_then(|real| real.strip_prefix(folder).ok()).map(Path::to_owned).ok_or_else(
        || {
            Failure::denied(
                "`path` does not exist inside the working folder",
                "Pass a path inside it, or none.",
            )
        },
    )
}

fn source(name: Option<&str>) -> Result<Source, Failure> {
    match name.unwrap_or("files") {
        "files" => Ok(Source::Tree),
        "all" => Ok(Source::TreeWithIgnored),
        "staged" => Ok(Source::Staged),
        "history" => Ok(Source::History),
        _ => Err(Failure::usage("`source` is unknown", "Pass files, all, staged or history.")),
    }
}

impl From<ScanError> for Failure {
    fn from(error: ScanError) -> Self {
        Self::usage(&error, error.next_step())
    }
}
