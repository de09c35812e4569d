//! Hermes's memory provider, and the memory commands of `/tacita`.

use serde::Deserialize;
use serde_json::{Value, json};
use tacita_memory::import::Format;
use tacita_memory::{
    Actor, Audience, Card, Filter, Found, MAX_CHARACTERS, RESTORABLE_DAYS, Shown, Trust, frame,
};

use super::Hooks;
use crate::Failure;
use crate::memory::{Venue, recall_tokens};
use crate::protocol::SyncRemotes;
use crate::service::Session;
use crate::tools;

/// The budget decides how many of these reach the prompt.
const CANDIDATES: usize = 12;
/// A long message is mostly something pasted, and the question stands at its start or its end.
const QUERY_END: usize = 1_000;
/// These two keep a reply within what a chat will carry.
const MOST_LISTED: usize = 10;
const LISTED_LENGTH: usize = 300;

/// What the plugin wants of the memory.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// A turn is about to start with this message.
    Prefetch(String),
    Mirror(Written),
    Search(String),
    List,
    Forget(String),
    Sync,
}

/// Hermes's own `memory` tool has changed one entry of a file.
#[derive(Deserialize)]
pub(crate) struct Written {
    /// `MEMORY.md` or `USER.md`.
    file: String,
    /// The new entry. Empty for a removal.
    entry: String,
    /// Some of the entry that was replaced or removed. Empty for an addition.
    old_text: String,
    /// All that the file holds now.
    content: String,
}

impl Hooks<'_> {
    pub(super) fn memory(&self, request: Request, venue: &Venue) -> Result<Value, Failure> {
        let session = self.session()?;
        // These are the tools' work by another way, and are turned off with them.
        let allowed = |tool| tools::find(session, tool);
        let text = match request {
            Request::Prefetch(message) => {
                allowed("tacita_recall").and_then(|_| prefetch(session, venue, &message))?
            }
            Request::Mirror(written) => {
                allowed("tacita_remember")?;
                mirror(session, venue, &written).map(|()| String::new())?
            }
            Request::Search(query) => {
                let actor = allowed("tacita_recall").and_then(|_| session.recaller(venue))?;
                listed(&session.recall_one(&actor, &query, MOST_LISTED, &Filter::default())?)
            }
            Request::List => {
                let actor = allowed("tacita_recall").and_then(|_| session.recaller(venue))?;
                listed(&session.newest_cards(&actor, MOST_LISTED)?)
            }
            Request::Sync => {
                allowed("tacita_push")?;
                session.sync(SyncRemotes::default(), &session.progress())?.verdict()?;
                "Every remote is in step.".to_owned()
            }
            Request::Forget(id) => {
                allowed("tacita_forget")?;
                session.set_aside(&session.saver(venue)?, &[id])?;
                format!(
                    "Forgotten. The owner can restore it for {RESTORABLE_DAYS} days, or erase it now."
                )
            }
        };
        Ok(json!({ "text": text }))
    }
}

fn prefetch(session: &Session<'_>, venue: &Venue, message: &str) -> Result<String, Failure> {
    let characters: Vec<char> = message.trim().chars().collect();
    let query: String = match characters.len() {
        0 => return Ok(String::new()),
        length if length <= 2 * QUERY_END => characters.iter().collect(),
        length => [&characters[..QUERY_END], &[' '], &characters[length - QUERY_END..]]
            .concat()
            .iter()
            .collect(),
    };
    let cards =
        session.recall_one(&session.recaller(venue)?, &query, CANDIDATES, &Filter::default())?;
    Ok(frame::for_prompt(&cards, recall_tokens(session.settings()?.recall_tokens.as_deref())?))
}

/// Follows one change, and never the file as a whole: on a new machine that starts out empty.
fn mirror(session: &Session<'_>, venue: &Venue, written: &Written) -> Result<(), Failure> {
    // Every chat shares these files, so an entry may be changed from another than its own.
    let actor = Actor { audience: Audience::Owner, ..session.saver(venue)? };
    let mut gone = gone_with(session, &actor, written)?;
    let mut card = Card {
        source: Some(written.file.clone()),
        ..venue.card(written.entry.trim(), Trust::Agent)
    };
    let stored = match card.text.chars().count() {
        0 => Ok(()),
        1..=MAX_CHARACTERS => {
            let stale = gone.first().map(|stale| stale.id.to_string());
            let added = session.remember(&actor, card, Default::default(), stale.as_deref());
            added.map(|_| drop(gone.drain(..usize::from(stale.is_some()))))
        }
        _ => {
            // Its parts share a ref, by which they later go together.
            card.refs = vec![format!("entry of {}", jiff::Timestamp::now())];
            session
                .make_cards(card.text.as_bytes(), Format::Text, &card, &session.progress())
                .and_then(|cards| session.store_cards(&actor, cards).map(drop))
        }
    };
    // The old entry is out of date even if the new one was refused.
    let ids: Vec<_> = gone.iter().map(|card| card.id.to_string()).collect();
    if !ids.is_empty() {
        session.set_aside(&actor, &ids)?;
    }
    stored
}

/// The cards of the entry that was replaced or removed.
fn gone_with(
    session: &Session<'_>,
    actor: &Actor,
    written: &Written,
) -> Result<Vec<Found>, Failure> {
    let old_text = written.old_text.trim();
    if old_text.is_empty() {
        return Ok(Vec::new());
    }
    let mut cards = session.with_memory(|memory| Ok(memory.with_source(actor, &written.file)))?;
    let remains = |card: &Card| match card.refs.is_empty() {
        true => written.content.split("\n§\n").any(|entry| entry.trim() == card.text),
        false => written.content.contains(&card.text),
    };
    cards.retain(|found| !remains(&found.card));
    // Hermes knows one entry by these words. Older cards that have them came from another machine's file.
    let Some(entry) = cards.iter().rfind(|found| found.card.text.contains(old_text)) else {
        return Ok(Vec::new());
    };
    let (id, refs) = (entry.id, entry.card.refs.clone());
    cards.retain(|found| found.id == id || found.card.refs.iter().any(|it| refs.contains(it)));
    Ok(cards)
}

fn listed(cards: &[Shown]) -> String {
    let line = |card: &Shown| {
        let words: Vec<_> = card.text.split_whitespace().collect();
        let mut text: String = words.join(" ").chars().take(LISTED_LENGTH + 1).collect();
        if text.chars().count() > LISTED_LENGTH {
            text.pop();
            text.push('…');
        }
        let flag = if card.flagged { ", flagged" } else { "" };
        format!("`{}` ({}{flag}) {text}", card.id, card.created_at.strftime("%Y-%m-%d"))
    };
    match cards {
        [] => "No cards.".to_owned(),
        cards => cards.iter().map(line).collect::<Vec<_>>().join("\n"),
    }
}
