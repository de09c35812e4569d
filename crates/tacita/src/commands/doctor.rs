//! `tacita doctor`

use std::process::ExitCode;

use serde_json::json;
use tacita_agent::doctor::{self, Check, Health};
use tacita_agent::protocol::Examine;
use tacita_agent::{Client, Failure};

use super::Outcome;
use crate::context::Context;
use crate::output;

pub(crate) fn run(context: &Context) -> Outcome {
    let mut checks = match context.client().and_then(|client| examine(&client)) {
        Ok(checks) => checks,
        Err(failure) => vec![Check::of_failure("home", failure)],
    };
    checks.extend(doctor::hermes(&context.home()?));

    let ok = checks.iter().all(|check| check.state != Health::Failed);
    context.report(&json!({ "ok": ok, "checks": checks }), || {
        output::table(checks.iter().flat_map(rows))
    })?;
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(client: &Client) -> Result<Vec<Check>, Failure> {
    let _spinner = output::spinner("Checking");
    let (daemon, own) = (client.daemon(), env!("CARGO_PKG_VERSION"));
    let mut checks = vec![if daemon.version == own {
        Check::ok("daemon", format!("running as process {}", daemon.pid))
    } else {
        Check::warning(
            "daemon",
            format!("it is release {}, and this is {own}", daemon.version),
            "Run `tacita daemon stop`.",
        )
    }];
    checks.extend(client.call(&Examine)?);
    Ok(checks)
}

fn rows(check: &Check) -> impl Iterator<Item = [String; 3]> {
    let mark = match check.state {
        Health::Ok => "ok",
        Health::Warning => "warning",
        Health::Failed => "FAILED",
    };
    let fix = check.fix.clone().map(|fix| [String::new(), String::new(), fix]);
    [[mark.to_owned(), check.name.clone(), check.detail.clone()]].into_iter().chain(fix)
}
