//! Values that live in another manager, and `tacita secret refresh`.

use std::process::{Command, ExitCode, Stdio};

use serde_json::json;
use tacita_agent::protocol::{ListSources, Named, Place, SetSecret, SourceInfo};
use tacita_agent::{Client, Failure};
use tacita_vault::{Difference, Edit, Source, Value};

use super::{PlaceArgs, bare_label};
use crate::commands::Outcome;
use crate::context::Context;
use crate::{input, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tacita secret refresh                 Every secret that has a command or an op:// reference
  tacita secret refresh GITHUB_TOKEN")]
pub(crate) struct Args {
    /// One secret, in place of all
    name: Option<String>,
    #[command(flatten)]
    place: PlaceArgs,
}

/// One source that fails does not keep the others from being refreshed.
pub(super) fn refresh(context: &Context, args: &Args) -> Outcome {
    let place = args.place.place()?;
    let named = args
        .name
        .as_deref()
        .map(|name| bare_label(name).parse())
        .transpose()?
        .map(|label| Named { label, place: place.clone() });
    let client = context.client()?;
    let mut sources = client.call(&ListSources(named.clone()))?;
    sources.retain(|SourceInfo { label, source }| {
        let in_place = match &place {
            Place::Here => true,
            Place::Global => label.project.is_none(),
            Place::Project(project) => label.project.as_ref() == Some(project),
        };
        in_place && !matches!(source, Source::File(_))
    });
    if let (Some(Named { label, .. }), []) = (named, sources.as_slice()) {
        let next_step = format!("Give it one with `tacita secret set {label} --from-command CMD`.");
        return Err(Failure::usage(
            format!("{label} has no command or reference to refresh from"),
            next_step,
        ));
    }

    let mut status = ExitCode::SUCCESS;
    let mut rows = Vec::new();
    for info in sources {
        let name = info.label.to_string();
        let change = match refresh_one(&client, info) {
            Ok(Difference::Unchanged) => "unchanged",
            Ok(_) => "changed",
            Err(failure) => {
                status = output::fail(&failure, false);
                "failed"
            }
        };
        rows.push([name, change.to_owned()]);
    }
    let secrets: Vec<_> =
        rows.iter().map(|[name, change]| json!({ "name": name, "change": change })).collect();
    context.report(&json!({ "secrets": secrets }), || {
        if rows.is_empty() {
            "No secret has a command or reference to refresh from.".to_owned()
        } else {
            output::table(rows)
        }
    })?;
    Ok(status)
}

fn refresh_one(
    client: &Client,
    SourceInfo { label, source }: SourceInfo,
) -> Result<Difference, Failure> {
    let edit = Edit {
        value: value(&label.to_string(), &source)?,
        source: Some(source),
        ..Edit::default()
    };
    let place = label.project.clone().map_or(Place::Global, Place::Project);
    Ok(client.call(&SetSecret { named: Named { label, place }, edit, sender: None })?.change)
}

/// Asks a source for the value of `name`. A file is imported, not fetched, so it gives none.
pub(super) fn value(name: &str, source: &Source) -> Result<Option<Value>, Failure> {
    let (program, arguments, asked) = match source {
        Source::File(_) => return Ok(None),
        Source::Command(text) => ("sh", vec!["-c", text], format!("the command for {name}")),
        Source::Reference(reference) => (
            "op",
            vec!["read", "--no-newline", reference],
            format!("1Password's `op`, asked for {name},"),
        ),
    };
    let failed = |how: String| {
        Failure::denied(
            format!("{asked} {how}"),
            format!("Check that it is installed and signed in. {name} is as it was."),
        )
    };
    // A manager may need the terminal to unlock. Elsewhere its messages are dropped, since they may quote the value.
    let console = || if crate::context::has_terminal() { Stdio::inherit() } else { Stdio::null() };
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(console())
        .stderr(console())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| failed(format!("did not start: {error}")))?;
    let printed =
        child.stdout.take().map(|stdout| input::read_up_to(stdout, Value::MAX as u64)).transpose();
    let status = child.wait().map_err(|error| failed(format!("was lost: {error}")))?;
    let printed =
        printed.map_err(|error| failed(format!("could not be read: {error}")))?.unwrap_or_default();
    // Output past the limit ends the command with a broken pipe. The vault's refusal names the real cause.
    if !status.success() && printed.len() <= Value::MAX {
        return Err(failed(format!("failed ({status})")));
    }
    let value = if matches!(source, Source::Command(_)) {
        input::without_line_end(&printed)
    } else {
        &printed
    };
    Ok(Some(value.to_vec().into()))
}
