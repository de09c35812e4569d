//! `tacita scan --fix`

use clap::Parser;
use tacita_agent::Failure;
use tacita_scan::{Project, Report, SecretFile, ignore_secret_files, printable};

use crate::cli::Cli;
use crate::context::Context;
use crate::output;

pub(super) fn run(
    context: &Context,
    project: &Project,
    report: &Report,
    may_import: bool,
) -> Result<(), Failure> {
    let files = ignore_secret_files(project, report)?;
    for file in &files {
        let (name, argument) = (printable(&file.shown), as_argument(&file.shown));
        output::note(&format!("{name} is now in .gitignore."));
        if file.is_tracked {
            output::note(&format!(
                "  Git still tracks it. Run `git rm --cached {argument}`, and revoke what was pushed."
            ));
        }
        if !file.holds_variables {
            output::note(&format!("  To store it: tacita secret set NAME < {argument}"));
        } else if !(may_import && import_if_wanted(context, file)) {
            output::note(&format!("  To store it: tacita secret import {argument}"));
        }
    }
    if report.findings.iter().any(|finding| files.iter().all(|file| file.shown != finding.path)) {
        output::note(
            "The other files hold more than secrets. Move each secret out with `tacita secret set NAME`.",
        );
    }
    Ok(())
}

/// Returns whether the file was imported.
fn import_if_wanted(context: &Context, file: &SecretFile) -> bool {
    let has_home = context.home().is_ok_and(|home| home.is_initialised());
    if !has_home || context.confirm("  Import it?", Failure::usage("declined", "")).is_err() {
        return false;
    }
    let words = ["tacita", "secret", "import"].map(Into::into);
    let import = Cli::parse_from(words.into_iter().chain([file.path.clone()])).command;
    // Agreeing to import a file is not agreeing to change a value that is stored.
    let outcome = import.run(&Context { agent: context.agent.clone(), json: false, yes: false });
    if let Err(failure) = &outcome {
        output::note(&format!("  Not imported: {}.", failure.message));
    }
    outcome.is_ok()
}

/// A path as one word of a command that is safe to paste into a shell.
fn as_argument(path: &str) -> String {
    let path = if path.starts_with('-') { format!("./{path}") } else { path.to_owned() };
    if path.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c)) {
        path
    } else {
        format!("'{}'", printable(&path).replace('\'', r"'\''"))
    }
}
