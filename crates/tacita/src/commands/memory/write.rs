//! `tacita memory add|import|edit|forget|restore`

use std::path::Path;

use serde_json::json;
use tacita_agent::Failure;
use tacita_agent::protocol::{
    AddCard, AddedCard, CardLabels, EditCard, ForgetCards, ImportCards, MAX_DOCUMENT, MAX_TAGS,
    RESTORABLE_DAYS, RawPath, RestoreCard, decode_text,
};

use crate::commands::Outcome;
use crate::context::Context;
use crate::input;
use crate::output::{self, count};

/// Far more than a card can hold, so that the daemon names the real limit.
const MAX_TEXT: u64 = 1 << 20;

pub(super) fn add(
    context: &Context,
    text: String,
    labels: CardLabels,
    replaces: Option<String>,
) -> Outcome {
    let request = AddCard { text: typed_or_piped(text)?, labels, replaces };
    let added = context.client()?.call(&request)?;
    if !added.new && !context.json {
        output::note("The memory had that already.");
    }
    report_id(context, &added)
}

pub(super) fn edit(
    context: &Context,
    id: String,
    text: Option<String>,
    labels: CardLabels,
) -> Outcome {
    let CardLabels { title, tags, visibility, trust, reach } = &labels;
    if let (None, None, None, None, None, None) = (&text, title, tags, visibility, trust, reach) {
        let next_step = "Give a new text, or a flag such as --title or --tag.";
        return Err(Failure::usage("there is nothing to change", next_step));
    }
    let request = EditCard { id, text: text.map(typed_or_piped).transpose()?, labels };
    report_id(context, &context.client()?.call(&request)?)
}

pub(super) fn import(
    context: &Context,
    file: &Path,
    format: Option<&str>,
    labels: CardLabels,
) -> Outcome {
    // The daemon has neither this process's standard input nor its other descriptors.
    let is_stream = file == Path::new("-")
        || file.starts_with("/dev")
        || file.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    let piped = is_stream.then(|| read_stream(file)).transpose()?;
    let format = format.map(str::parse).transpose()?;
    let request = ImportCards { path: RawPath::absolute(file)?, piped, format, labels };
    let imported = context.task(&request)?;
    if imported.lost_tags > 0 {
        let cards = count(imported.lost_tags, "card");
        output::note(&format!(
            "warning: {cards} had over {MAX_TAGS} tags, and kept the first {MAX_TAGS}."
        ));
    }
    context.report(&imported, || {
        let mut text = format!("Added {}.", count(imported.added, "card"));
        if imported.known > 0 {
            text += &format!(" Already known: {}.", imported.known);
        }
        if imported.forgotten > 0 {
            text += &format!(" Left out as forgotten or corrected: {}.", imported.forgotten);
        }
        text
    })
}

pub(super) fn forget(context: &Context, ids: Vec<String>) -> Outcome {
    let ids = context.client()?.call(&ForgetCards(ids))?;
    let (cards, erased) = (count(ids.len(), "card"), context.agent.is_none());
    context.report(&json!({ "forgotten": ids, "erased": erased }), || match erased {
        true => format!("Erased {cards}. Remotes and other devices follow at the next sync."),
        false => {
            format!("Set aside {cards}, which the owner can restore for {RESTORABLE_DAYS} days.")
        }
    })
}

pub(super) fn restore(context: &Context, id: String) -> Outcome {
    let id = context.client()?.call(&RestoreCard(id))?;
    context.report(&json!({ "id": id }), || format!("Restored {id}."))
}

fn report_id(context: &Context, added: &AddedCard) -> Outcome {
    context.report(added, || added.id.to_string())
}

fn typed_or_piped(text: String) -> Result<String, Failure> {
    if text != "-" {
        return Ok(text);
    }
    let bytes = input::read_up_to(std::io::stdin(), MAX_TEXT)
        .map_err(|error| Failure::io("read the card", &error))?;
    Ok(decode_text(&bytes)?.into_owned())
}

fn read_stream(file: &Path) -> Result<tacita_vault::Value, Failure> {
    let bytes = input::read_up_to(input::open(file)?, MAX_DOCUMENT)
        .map_err(|error| input::unreadable(file, &error))?;
    if bytes.len() as u64 > MAX_DOCUMENT {
        let message = format!("the input is over the limit of {} MiB", MAX_DOCUMENT >> 20);
        return Err(Failure::usage(message, "Split it. JSON Lines in a file may be larger."));
    }
    Ok(bytes.into())
}
