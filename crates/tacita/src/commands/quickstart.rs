//! `tacita quickstart`

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use tacita_agent::client::{self, Prepared, Wishes};
use tacita_agent::protocol::{Caller, ImportSecrets, Place, ShowAudit, VerifyAudit};
use tacita_agent::{Client, Failure};
use tacita_boundary::{Launch, Script};
use tacita_store::{Home, NewKeystore, Store};
use tacita_vault::Incoming;

use super::{Outcome, audit, init};
use crate::context::Context;
use crate::output::{self, count};
use crate::unlock;

/// Each scene's caption, and the command that a model might write.
const SCENES: [(&str, &str); 4] = [
    (
        "The model names a secret, and the command gets its value",
        "printf %s '{{SECRET:API_KEY}}' | wc -c",
    ),
    (
        "A tool prints the key by accident; the plain setting stays",
        "env | grep -E '^(API_KEY|REGION)=' | sort",
    ),
    ("It comes back encoded", "echo \"user:$API_KEY\" | base64"),
    ("A token that nobody stored turns up", "echo \"cloning with $UNSTORED\""),
];

#[derive(Serialize)]
struct Scene {
    caption: &'static str,
    command: &'static str,
    model_sees: String,
}

pub(crate) fn run(context: &Context) -> Outcome {
    let folder = tempfile::Builder::new()
        .prefix("tacita-")
        .tempdir()
        .map_err(|error| Failure::io("make a temporary folder", &error))?;
    let home = Home::at(folder.path().join("home"));
    drop(Store::init(&home, NewKeystore::File, &init::host_name())?);
    let outcome = play(context, &home);
    client::stop(&home)?;
    outcome
}

fn play(context: &Context, home: &Home) -> Outcome {
    let client = Client::connect(home, Caller::default(), unlock::unattended)?;
    let mut variables = BTreeMap::new();
    for (name, value) in [("API_KEY", made_up(40)), ("REGION", "eu-west-1".to_owned())] {
        variables
            .insert(name.parse()?, Incoming { value: value.into_bytes().into(), source: None });
    }
    client.call(&ImportSecrets { place: Place::Global, variables, overwrite: false })?;

    let scenes = SCENES.into_iter().map(|(caption, command)| {
        Ok(Scene { caption, command, model_sees: act(&client, command)? })
    });
    let scenes = scenes.collect::<Result<Vec<_>, Failure>>()?;
    let verified = client.call(&VerifyAudit)?.entries;
    let mut receipts = client.call(&ShowAudit { limit: 100 })?;
    receipts.retain(|entry| !entry.receipt.masked.is_empty());

    context.report(&json!({ "scenes": scenes, "receipts_verified": verified }), || {
        let mut text = "A throwaway home holds a made-up API_KEY of 40 characters, and REGION=eu-west-1.\n".to_owned();
        for (Scene { caption, command, model_sees }, number) in scenes.iter().zip(1..) {
            let seen = model_sees.trim().replace('\n', "\n                     ");
            text += &format!("\n{number}. {caption}.\n   the model writes  {command}\n   the model reads   {seen}\n");
        }
        let masked = output::table(receipts.iter().map(audit::row)).replace('\n', "\n   ");
        text += &format!("\nThe signed log verifies, with {}. These say what was masked:\n   {masked}\n", count(verified, "receipt"));
        text + "\nThat home is now deleted. To make your own:\n   tacita init && tacita secret import .env && tacita hermes install"
    })
}

/// Runs a command as an agent's tool would, and returns its scrubbed output.
fn act(client: &Client, command: &str) -> Result<String, Failure> {
    let launch = Launch::shell(Script::parse(command)?)
        .variable("UNSTORED", format!("glpat-{}", made_up(20)).as_bytes());
    let Prepared { launch, relay, .. } =
        client.prepare(launch, Wishes::default(), |_, _| Ok(()))?;
    let captured = tacita_boundary::run_captured(launch, &relay, Duration::from_secs(30), 4096)?;
    relay.finish(captured.exit)?;
    Ok(String::from_utf8_lossy(&[captured.stdout, captured.stderr].concat()).into_owned())
}

fn made_up(length: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(length).collect()
}
