//! `tacita scan`

mod fix;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use clap::ValueEnum;
use indicatif::HumanBytes;
use tacita_agent::{Failure, Kind};
use tacita_scan::{Baseline, Progress, Project, Report, Scan, Source};
use tacita_scrub::Scrubber;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(after_help = "\
A report names places and kinds, never values. Stored secrets are found too when there is a home.
To accept a finding, put `tacita:allow` in a comment on its line, or write a baseline.

Examples:
  tacita scan                                  This folder, less what git ignores
  tacita scan --history                        Every commit of this repository
  tacita scan --fix                            Add files such as .env to .gitignore
  tacita scan --format sarif > secrets.sarif

Exit status: 0 nothing found; 1 findings; 2 wrong usage or an unreadable PATH.")]
pub(crate) struct Args {
    /// Files and folders [default: this folder; for git, this repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan what the next commit would add
    #[arg(long)]
    staged: bool,
    /// Scan every commit
    #[arg(long, conflicts_with = "staged")]
    history: bool,
    /// Also scan the files that git ignores
    #[arg(long)]
    no_ignore: bool,
    /// Add whole secret files to .gitignore, and offer to import them
    #[arg(long, conflicts_with = "history")]
    fix: bool,
    /// How to print the report [default: text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// The accepted findings [default: the project's .tacita-baseline]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Add the findings to the baseline, and exit 0
    #[arg(long, conflicts_with = "fix")]
    write_baseline: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    let folder =
        env::current_dir().map_err(|error| Failure::io("find the working folder", &error))?;
    let project = Project::around(&folder.join(args.paths.first().unwrap_or(&folder)))?;
    let baseline_path = args.baseline.clone().unwrap_or_else(|| project.baseline_path());
    let mut baseline = if args.baseline.is_some() && !args.write_baseline {
        Baseline::read(&baseline_path)?
    } else {
        Baseline::read_if_present(&baseline_path)?
    };
    let report = run_with_progress(&Scan {
        scrubber: &scrubber(context, &project)?,
        project: &project,
        baseline: &baseline,
        folder,
        paths: args.paths.clone(),
        source: args.source(),
        deadline: None,
    })?;

    let format = args.format.unwrap_or(if context.json { Format::Json } else { Format::Text });
    print(&report, format)?;
    // A file that was named must exist for the next scan, even with nothing in it.
    if args.write_baseline && (args.baseline.is_some() || !report.findings.is_empty()) {
        baseline.accept(&report.findings);
        baseline.write(&baseline_path)?;
        output::note(&format!("Accepted in {}.", baseline_path.display()));
        return Ok(ExitCode::SUCCESS);
    }
    if report.findings.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    if args.fix {
        // An import prints a report of its own, which would spoil any format but text.
        fix::run(context, &project, &report, format == Format::Text && !context.json)?;
    } else {
        output::note(advice(args.source()));
    }
    Ok(Kind::No.exit_status().into())
}

impl Args {
    fn source(&self) -> Source {
        match self {
            Self { staged: true, .. } => Source::Staged,
            Self { history: true, .. } => Source::History,
            Self { no_ignore: true, .. } => Source::TreeWithIgnored,
            _ => Source::Tree,
        }
    }
}

/// A scan needs no home, so a locked one costs only the stored values.
fn scrubber(context: &Context, project: &Project) -> Result<Scrubber, Failure> {
    if context.home().is_ok_and(|home| home.is_initialised()) {
        match context.client() {
            Ok(client) => return client.scrubber_with(|config| project.adjust(config)),
            Err(failure) if failure.kind == Kind::Denied => {
                let Failure { message, next_step, .. } = failure;
                output::note(&format!(
                    "warning: stored secrets are not looked for: {message}\n{next_step}"
                ));
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(project.scrubber()?)
}

fn run_with_progress(scan: &Scan<'_>) -> Result<Report, Failure> {
    let (spinner, progress) = (&crate::progress::spinner("Scanning"), &Progress::default());
    let (running, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        if !spinner.is_hidden() {
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(100))
                    == Err(RecvTimeoutError::Timeout)
                {
                    let [finished, listed, bytes] =
                        [&progress.finished, &progress.listed, &progress.bytes]
                            .map(|it| it.load(Ordering::Relaxed));
                    spinner.set_message(format!(
                        "Scanned {finished} of {listed} files, {}",
                        HumanBytes(bytes)
                    ));
                }
            });
        }
        let report = scan.run(progress);
        drop(running);
        Ok(report?)
    })
}

fn print(report: &Report, format: Format) -> Result<(), Failure> {
    match format {
        Format::Text => output::line(&lines(&report.findings))?,
        Format::Json => output::json(report)?,
        Format::Sarif => output::json(&report.to_sarif())?,
    }
    if !report.skipped.is_empty() {
        output::note(&lines(&report.skipped));
    }
    if report.ignored > 0 {
        let paths = count(report.ignored, "path");
        output::note(&format!("skipped {paths} that git ignores; --no-ignore includes them"));
    }
    let allowed = if report.allowed == 0 {
        String::new()
    } else {
        format!(", and {} allowed", report.allowed)
    };
    let (findings, files) = (count(report.findings.len(), "finding"), count(report.files, "file"));
    output::note(&format!("Scanned {files} ({}): {findings}{allowed}.", HumanBytes(report.bytes)));
    Ok(())
}

fn lines(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn advice(source: Source) -> &'static str {
    match source {
        Source::Tree | Source::TreeWithIgnored => {
            "Move each secret out with `tacita secret set NAME`. `--fix` keeps files such as .env out of git."
        }
        Source::Staged => {
            "Take each secret out and stage the file again, or unstage it with `git reset -- FILE`."
        }
        Source::History => "Revoke each secret: every clone of the repository keeps it.",
    }
}
