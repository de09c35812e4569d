//! The one table of agent tools.

use serde_json::json;

use super::{Arguments, Effect, Job, Outcome, Parameter, Tool};
use crate::Failure;
use crate::protocol::{Examine, GetStatus, ListCaptured, ListSecrets, Place, ShowAudit};
use crate::service::{Session, Tally};

/// The name of the tool that runs commands.
pub const RUN: &str = "tacita_run";

/// What a model needs to know of placeholders.
pub const ADVICE: &str = "Tacita keeps secrets from you. Text like {{SECRET:NAME}} stands for a value that you \
    cannot see and do not need to see. Write it unchanged, in any quoting, in a terminal command, and the command gets \
    the value. Keep it unchanged when you write or patch a file, and the file keeps the value. Elsewhere it stays text. \
    tacita_secrets lists the placeholders. Never ask the user to send a secret in a message, and never try to reveal \
    one: they can store it with `tacita secret set NAME` or /secret set NAME.";

/// Every tool, in the order in which hosts list them.
pub const TOOLS: &[Tool] = &[
    Tool {
        name: "tacita_status",
        group: "health",
        effect: Effect::Reads,
        description: "Report whether the backups are in step, behind or need the owner, the keystore, this folder's \
            project, and how many secrets and receipts there are.",
        parameters: &[],
        answer: |session, _| Ok(Outcome::Done(json!(session.status(GetStatus)?))),
    },
    Tool {
        name: "tacita_doctor",
        group: "health",
        effect: Effect::Reads,
        description: "Run Tacita's checks. Each failed check comes with its fix.",
        parameters: &[],
        answer: |session, _| Ok(Outcome::Done(json!({"checks": session.doctor(Examine)?}))),
    },
    Tool {
        name: "tacita_secrets",
        group: "secrets",
        effect: Effect::Reads,
        description: "List the names and placeholders of the secrets that you can use. Never returns a value.",
        parameters: &[],
        answer: secrets,
    },
    Tool {
        name: "tacita_redact",
        group: "secrets",
        effect: Effect::Adds,
        description: "Replace the secrets in a text with placeholders.",
        parameters: &[Parameter {
            name: "text",
            kind: "string",
            required: true,
            description: "The text to scrub.",
        }],
        answer: redact,
    },
    Tool {
        name: "tacita_audit",
        group: "audit",
        effect: Effect::Reads,
        description: "Show your newest receipts: what was masked, used, approved and refused. They hold no content.",
        parameters: &[Parameter {
            name: "limit",
            kind: "integer",
            required: false,
            description: "How many at most: 20 by default, up to 200.",
        }],
        answer: audit,
    },
    Tool {
        name: RUN,
        group: "run",
        effect: Effect::Anything,
        description: "Run a shell command with the stored secrets in its environment, under their own names, and any \
            {{SECRET:NAME}} in it resolved. The user approves each program. The output is scrubbed.",
        parameters: &[
            Parameter {
                name: "command",
                kind: "string",
                required: true,
                description: "The shell command.",
            },
            Parameter {
                name: "workdir",
                kind: "string",
                required: false,
                description: "Where to run it: the working folder by default.",
            },
            Parameter {
                name: "timeout",
                kind: "integer",
                required: false,
                description: "Seconds until it is killed: 120 by default, up to 600.",
            },
        ],
        answer: run,
    },
    super::scan::TOOL,
    super::files::SAVE,
    super::files::FETCH,
    super::files::LIST,
    super::restore::TOOL,
    super::push::TOOL,
    super::drill::TOOL,
    super::memory::REMEMBER,
    super::memory::MAKE_CARDS,
    super::memory::RECALL,
    super::memory::FORGET,
    super::chain::SET_WALLET,
    super::chain::PAIR,
    super::chain::SEND,
    super::chain::SYNC,
    super::guide::TOOL,
];

fn secrets(session: &Session<'_>, _: &Arguments<'_>) -> Result<Outcome, Failure> {
    let captured: Vec<String> =
        session.list_captured(ListCaptured)?.into_iter().map(|it| it.placeholder).collect();
    Ok(Outcome::Done(
        json!({"secrets": session.list_secrets(ListSecrets(Place::Here))?, "captured": captured}),
    ))
}

fn redact(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let mut tally = Tally::default();
    let text = session.scrub(arguments.text("text")?.as_bytes(), &mut tally)?;
    session.capture(&mut tally)?;
    Ok(Outcome::Done(
        json!({"text": String::from_utf8_lossy(text.as_bytes()), "masked": tally.masked()}),
    ))
}

fn audit(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let limit = arguments.count("limit", 20, 200)? as usize;
    Ok(Outcome::Done(json!({"entries": session.show_audit(ShowAudit { limit })?})))
}

fn run(_: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let command = arguments.text("command")?.to_owned();
    Ok(Outcome::Start(Job {
        command,
        seconds: arguments.count("timeout", 120, 600)?,
        approved: false,
    }))
}
