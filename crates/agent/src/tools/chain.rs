//! The tools that come with a chain. Three only leave a request for the owner, and none signs.

use serde_json::{Value, json};

use super::{Arguments, Effect, Outcome, Parameter, Tool};
use crate::Failure;
use crate::protocol::{SyncChain, Wish};
use crate::service::Session;

/// Its tools exist only while a chain is set.
pub(crate) const GROUP: &str = "chain";
const MOST_CARDS: usize = 100;

pub(super) const SET_WALLET: Tool = Tool {
    name: "tacita_set_wallet",
    group: GROUP,
    effect: Effect::Adds,
    description: "Ask the user to use another wallet for minted memory. Nothing changes until they approve.",
    parameters: &[Parameter {
        name: "address",
        kind: "string",
        required: true,
        description: "The wallet's public address, never a key.",
    }],
    answer: |session, arguments| ask(session, Wish::SetWallet(arguments.text("address")?.parse()?)),
};

pub(super) const PAIR: Tool = Tool {
    name: "tacita_pair",
    group: GROUP,
    effect: Effect::Adds,
    description: "Ask the user to let another install read your cards. If they approve, they get the code.",
    parameters: &[Parameter {
        name: "name",
        kind: "string",
        required: true,
        description: "What to call the reader.",
    }],
    answer: |session, arguments| ask(session, Wish::Pair(arguments.text("name")?.parse()?)),
};

pub(super) const SEND: Tool = Tool {
    name: "tacita_prepare_send",
    group: GROUP,
    effect: Effect::Adds,
    description: "Ask the user to send cards by a link that opens once. If they approve, they get the link.",
    parameters: &[Parameter {
        name: "ids",
        kind: "array",
        required: true,
        description: "The cards' ids.",
    }],
    answer: send,
};

pub(super) const SYNC: Tool = Tool {
    name: "tacita_chain_sync",
    group: GROUP,
    effect: Effect::Sends,
    description: "Read the user's minted cards from the chain into memory. It mints nothing and costs nothing.",
    parameters: &[],
    answer: |session, _| {
        let synced = session.sync_chain(SyncChain::default(), &session.progress())?;
        Ok(Outcome::Done(json!({"added": synced.added, "notices": synced.notices})))
    },
};

fn send(session: &Session<'_>, arguments: &Arguments<'_>) -> Result<Outcome, Failure> {
    let typed = arguments.0.get("ids").and_then(Value::as_array);
    let typed = typed.filter(|ids| (1..=MOST_CARDS).contains(&ids.len()));
    let typed: Vec<&str> = (typed.and_then(|ids| ids.iter().map(Value::as_str).collect()))
        .ok_or_else(|| {
            Failure::usage("`ids` is no list of ids", format!("Pass 1 to {MOST_CARDS} strings."))
        })?;
    let actor = session.card_actor()?;
    let ids = session.with_memory(|memory| {
        typed.iter().map(|id| Ok(memory.get(&actor, memory.resolve(&actor, id)?)?.id)).collect()
    })?;
    ask(session, Wish::Send(ids))
}

fn ask(session: &Session<'_>, wish: Wish) -> Result<Outcome, Failure> {
    let id = session.propose(wish)?;
    let next_step = format!(
        "Nothing has changed yet. Ask the user to run `tacita chain approve {id}` in their own terminal."
    );
    Ok(Outcome::Done(json!({"request": id, "state": "waiting", "next_step": next_step})))
}
