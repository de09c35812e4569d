//! `tacita status`

use serde::Serialize;
use tacita_agent::doctor::{self, Check, Health};
use tacita_agent::protocol::{GetStatus, Status};
use tacita_agent::{Client, Failure};
use tacita_store::Home;

use super::Outcome;
use crate::context::Context;
use crate::output::{self, count};
use crate::unlock;

#[derive(Serialize)]
struct Report {
    state: &'static str,
    home: String,
    #[serde(flatten)]
    status: Option<Status>,
    checks: Vec<Check>,
}

pub(crate) fn run(context: &Context) -> Outcome {
    let home = context.home()?;
    // Asking how things stand never prompts.
    let asked = Client::connect(&home, context.caller(), unlock::unattended)
        .and_then(|client| client.call(&GetStatus));
    let exit_status = asked.as_ref().map_or_else(|failure| failure.kind.exit_status(), |_| 0);
    let report = Report::new(&home, asked);
    context.report(&report, || report.text())?;
    Ok(exit_status.into())
}

impl Report {
    fn new(home: &Home, asked: Result<Status, Failure>) -> Self {
        let (status, checks) = match asked {
            Ok(status) => (Some(status), Vec::from_iter(doctor::hermes(home))),
            Err(failure) => (None, vec![Check::of_failure("home", failure)]),
        };
        let state = if checks.iter().any(|check| check.state == Health::Failed) {
            "needs you"
        } else {
            "in step"
        };
        let home = match tacita_agent::wrap::socket_inside() {
            Some(_) => "outside this sandbox".to_owned(),
            None => home.path().to_string_lossy().into_owned(),
        };
        Self { state, home, status, checks }
    }

    fn text(&self) -> String {
        let mut headline = self.state.to_owned();
        let mut rows = vec![("home", self.home.clone())];
        if let Some(status) = &self.status {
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
        for check in &self.checks {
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
