//! `tacita doctor`

use std::process::ExitCode;

use serde_json::json;
use tacita_agent::doctor::{self, Check, Health};
use tacita_agent::protocol::{Examine, ListRoutes};
use tacita_agent::{Client, Failure};

use super::{Outcome, transcripts};
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace the stored values in stopped agents' transcripts with placeholders
    #[arg(long)]
    scrub: bool,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    if args.scrub {
        return transcripts::scrub(context);
    }
    let client = context.client();
    // Only the owner is given the values, so an agent's doctor leaves the transcripts out.
    let stored = client.as_ref().ok().and_then(|client| client.stored_values().ok());
    let routes = client.as_ref().ok().and_then(|client| client.call(&ListRoutes).ok());
    let mut checks = match client.and_then(|client| examine(&client)) {
        Ok(checks) => checks,
        Err(failure) => vec![Check::of_failure("home", failure)],
    };
    // The daemon has judged its own binary, which is mostly this one.
    let own = doctor::binary();
    checks.retain(|check| check.name != own.name || check.detail != own.detail);
    checks.push(own);
    checks.extend(doctor::hermes(&context.home()?));
    checks.extend(doctor::connected(&context.home()?, routes.as_deref()));
    checks.extend(routes.iter().flat_map(|routes| doctor::proxy(routes)));
    checks
        .extend(stored.iter().flat_map(|stored| doctor::transcripts(&transcripts::survey(stored))));

    let ok = checks.iter().all(|check| check.state != Health::Failed);
    context.report(&json!({ "ok": ok, "checks": checks }), || {
        output::table(checks.iter().flat_map(rows))
    })?;
    Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn examine(client: &Client) -> Result<Vec<Check>, Failure> {
    let _spinner = crate::progress::spinner("Checking");
    let (daemon, own) = (client.daemon(), env!("CARGO_PKG_VERSION"));
    let mut checks = vec![if daemon.build.version == own {
        Check::ok("daemon", format!("running as process {}", daemon.pid))
    } else {
        Check::warning(
            "daemon",
            format!("it is release {}, and this is {own}", daemon.build.version),
            "The newer one takes over when no command or sandbox is using the daemon.",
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
