//! `tacita status`

use std::process::ExitCode;

use serde::Serialize;
use tacita_agent::doctor::{self, Check};
use tacita_agent::protocol::{GetStatus, Status};
use tacita_agent::standing::State;
use tacita_agent::{Client, Failure};
use tacita_store::Home;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};
use crate::unlock;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Exit 1 unless all is in step
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct Report {
    home: String,
    #[serde(flatten)]
    found: Found,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Found {
    Open(Box<Status>),
    Closed { state: State, checks: [Check; 1] },
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    let home = context.home()?;
    // Asking how things stand never prompts.
    let asked = Client::connect(&home, context.caller(), unlock::unattended)
        .and_then(|client| client.call(&GetStatus));
    let exit_status = asked.as_ref().map_or_else(|failure| failure.kind.exit_status(), |_| 0);
    let report = Report::new(&home, asked);
    context.report(&report, || report.text())?;
    let falls_short = args.check && report.line().0 != State::InStep;
    Ok(if falls_short { ExitCode::FAILURE } else { exit_status.into() })
}

impl Report {
    fn new(home: &Home, asked: Result<Status, Failure>) -> Self {
        let found = match asked {
            Ok(mut status) => {
                if let Some(check) = doctor::hermes(home) {
                    status.standing.include(check);
                }
                Found::Open(status.into())
            }
            Err(failure) => Found::Closed {
                state: State::NeedsYou,
                checks: [Check::of_failure("home", failure)],
            },
        };
        let home = match tacita_agent::wrap::socket_inside() {
            Some(_) => "outside this sandbox".to_owned(),
            None => home.path().to_string_lossy().into_owned(),
        };
        Self { home, found }
    }

    fn line(&self) -> (State, &[Check]) {
        match &self.found {
            Found::Open(status) => (status.standing.state, &status.standing.checks),
            Found::Closed { state, checks } => (*state, checks),
        }
    }

    fn text(&self) -> String {
        let (state, checks) = self.line();
        let mut headline = state.to_string();
        let mut rows = vec![("home", self.home.clone())];
        if let Found::Open(status) = &self.found {
            let seed = if status.holds_seed { ", which holds the owner's seed" } else { "" };
            rows.extend([
                ("owner", status.owner.clone()),
                ("device", format!("{}{seed}", status.device)),
                ("keystore", keystore_label(&status.keystore).to_owned()),
            ]);
            rows.extend(status.project.as_ref().map(|project| ("project", project.to_string())));
            headline += &format!(
                ": {}, {} captured, {}",
                count(status.secrets, "secret"),
                status.captured,
                count(status.receipts, "receipt")
            );
        }
        for check in checks {
            rows.push((&check.name, check.detail.clone()));
            rows.extend(check.fix.clone().map(|fix| ("", fix)));
        }
        format!(
            "{headline}\n{}",
            output::table(rows.into_iter().map(|(name, value)| [format!("  {name}"), value]))
        )
    }
}

pub(super) fn keystore_label(kind: &str) -> &str {
    if kind == "file" {
        "file (the keys are in a plain file, guarded only by its permissions)"
    } else {
        kind
    }
}
