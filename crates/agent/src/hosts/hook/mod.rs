//! The command that a host runs as its hook: one JSON object in, one out.
//!
//! A host goes on when its hook fails in the usual way. So here every failure becomes that host's way of saying no.

mod decide;
mod dialect;
mod tools;

use std::io::Read;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

pub(super) use self::dialect::Stage;
use super::{Host, Site, plan};
use crate::hooks::Hooks;
use crate::protocol::Caller;
use crate::{Client, Failure, Kind};

const MAX_INPUT: u64 = 32 << 20;
/// Below the time after which a host gives up on the hook, and lets the call through.
const PATIENCE: Duration = Duration::from_secs(60);

/// What hosts send. The parts that a model or a tool wrote are parsed later, when a failure can be answered in kind.
#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: Option<String>,
    cwd: Option<PathBuf>,
    prompt: Option<Box<RawValue>>,
    tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    tool_response: Option<Box<RawValue>>,
}

/// One event of a host, in no host's words. It has no `Debug`: any field may hold a secret.
#[derive(Serialize, Deserialize)]
pub struct Consult {
    host: Host,
    conversation: Option<String>,
    binary: PathBuf,
    user_home: PathBuf,
    event: Event,
}

#[derive(Serialize, Deserialize)]
enum Event {
    Start,
    Prompt { text: String, base_url: Option<String> },
    Before { tool: String, input: Map<String, Value> },
    After { tool: String, path: Option<String>, result: Value },
}

/// What is to happen.
#[derive(Serialize, Deserialize)]
pub enum Verdict {
    /// Nothing changes.
    Pass,
    /// The model is told this as its session starts.
    Advise(String),
    /// The call or prompt is stopped, for this reason.
    Refuse(String),
    /// The call goes on with other arguments.
    Rewrite {
        /// All of them.
        input: Map<String, Value>,
        /// What the person must agree to first.
        question: Option<String>,
    },
    /// The model gets this result instead.
    Replace(Value),
}

/// The answer for the host. Fails only if the event cannot be told, which the caller reports with status 2.
pub fn answer(
    site: Site,
    input: impl Read,
    connect: impl FnOnce(Caller) -> Result<Client, Failure> + Send + 'static,
) -> Result<Value, Failure> {
    let (host, input) = (site.host, read(input)?);
    let Some(stage) = Stage::named(host, &input.hook_event_name) else {
        return Err(malformed(host, "an event that Tacita did not ask for"));
    };
    let response = input.tool_response.clone();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(consult(&site, stage, input, connect)));
    let verdict = receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| {
        Err(Failure::denied("no answer came", "Run `tacita doctor`, then try again."))
    });
    Ok(match verdict {
        Ok(verdict) => dialect::say(host, stage, verdict),
        Err(failure) => dialect::fail(host, stage, &failure, parse(response.as_deref())),
    })
}

fn read(input: impl Read) -> Result<Input, Failure> {
    let mut bytes = Vec::new();
    let read = input.take(MAX_INPUT + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::io("read the hook's input", &error))? as u64 > MAX_INPUT {
        let message = format!("the hook's input is over the limit of {} MiB", MAX_INPUT >> 20);
        return Err(Failure::usage(message, "Try again with less."));
    }
    serde_json::from_slice(&bytes).map_err(|_| {
        Failure::usage("the hook's input is not the JSON of an event", "Run `tacita doctor`.")
    })
}

fn consult(
    site: &Site,
    stage: Stage,
    input: Input,
    connect: impl FnOnce(Caller) -> Result<Client, Failure>,
) -> Result<Verdict, Failure> {
    let host = site.host;
    let event = event(site, stage, &input).ok_or_else(|| malformed(host, "an unreadable event"))?;
    let request = Consult {
        host,
        conversation: input.session_id,
        binary: crate::this_program()?,
        user_home: env::home_dir().unwrap_or_default(),
        event,
    };
    let folder = input.cwd.or_else(|| env::current_dir().ok()).unwrap_or_default();
    match connect(Caller { agent: Some(host.agent()), folder: folder.clone() }) {
        Ok(client) => client.call(&request),
        Err(failure) if failure.kind == Kind::NoHome => request.decide(&Hooks::homeless(&folder)),
        Err(failure) => Err(failure),
    }
}

fn event(site: &Site, stage: Stage, input: &Input) -> Option<Event> {
    let arguments = || parse::<Map<String, Value>>(input.tool_input.as_deref());
    Some(match stage {
        Stage::Start => Event::Start,
        Stage::Prompt => Event::Prompt {
            text: parse(input.prompt.as_deref())?,
            base_url: plan::base_url_in_use(site),
        },
        Stage::Before => Event::Before { tool: input.tool_name.clone()?, input: arguments()? },
        Stage::After => Event::After {
            tool: input.tool_name.clone()?,
            path: arguments().and_then(|arguments| tools::path(&arguments).map(str::to_owned)),
            result: match &input.tool_response {
                Some(response) => dialect::for_the_model(site.host, parse(Some(response))?),
                None => Value::Null,
            },
        },
    })
}

fn parse<T: serde::de::DeserializeOwned>(json: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(&without_half_characters(json?.get())).ok()
}

/// JavaScript cuts long output anywhere, and serde_json refuses the escape of half a surrogate pair.
fn without_half_characters(json: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (json.to_owned(), 0);
    while let Some(found) = json.get(at..).and_then(|rest| rest.find('\\')) {
        at += found;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += 6,
            (Some(0xd800..0xe000), _) => mended.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
        at += 2;
    }
    mended
}

fn malformed(host: Host, what: &str) -> Failure {
    let next_step =
        format!("If it keeps happening, upgrade Tacita and run `tacita connect {}`.", host.name());
    Failure::usage(format!("{host} sent {what}"), next_step)
}
