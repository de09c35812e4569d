//! Hermes's dashboard tab and Desktop pane.
//!
//! Whatever runs in Hermes can send these requests, so each does only what one of the agent's tools could.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacita_drive::{DrivePath, Scope};
use tacita_memory::{Card, Filter};
use tacita_proxy::model::Document;

use super::Hooks;
use crate::hooks::Masker;
use crate::memory::Venue;
use crate::protocol::{
    CardLabels, DriveItem, EditCard, GetStatus, ListFiles, ListPoints, ShowAudit, Surroundings,
    SyncRemotes, WhichMemory,
};
use crate::service::Session;
use crate::{Failure, tools};

const MOST_ROWS: usize = 200;
const MOST_CARDS: usize = 1_000;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Status,
    Files,
    Points,
    Receipts,
    /// What a query recalls, or with an empty one the newest.
    Cards {
        query: String,
        limit: usize,
    },
    Save(Draft),
    Forget(String),
    Sync,
}

/// A new card, or with an id the new form of one.
#[derive(Deserialize)]
pub(crate) struct Draft {
    id: Option<String>,
    text: String,
    title: Option<String>,
    tags: Option<Vec<String>>,
}

impl Request {
    /// The tool with which it is turned off.
    fn tool(&self) -> &'static str {
        match self {
            Self::Status => "tacita_status",
            Self::Files | Self::Points => "tacita_list",
            Self::Receipts => "tacita_audit",
            Self::Cards { .. } => "tacita_recall",
            Self::Save(_) => "tacita_remember",
            Self::Forget(_) => "tacita_forget",
            Self::Sync => "tacita_push",
        }
    }
}

impl Hooks<'_> {
    pub(super) fn panel(&self, request: Request) -> Result<Value, Failure> {
        let session = self.session()?;
        tools::find(session, request.tool())?;
        let mut answer = answer(session, request)?;
        Masker::new(self.scrubber.clone()).value(&mut answer, Document::ToolResult)?;
        Ok(answer)
    }
}

fn answer(session: &Session<'_>, request: Request) -> Result<Value, Failure> {
    let actor = || session.saver(&Venue::default());
    Ok(match request {
        Request::Status => json!(session.status(GetStatus)?.standing),
        Request::Files => {
            let top = DriveItem { holder: None, path: DrivePath::default(), version: None };
            newest(session.list_files(ListFiles(top, Scope::Tree))?.entries, |it| it.time)
        }
        Request::Points => {
            let own = WhichMemory { holder: None, surroundings: Surroundings::default() };
            newest(session.list_points(ListPoints(own))?, |it| it.time)
        }
        Request::Receipts => {
            newest(session.show_audit(ShowAudit { limit: MOST_ROWS + 1 })?, |it| it.time)
        }
        Request::Cards { query, limit } => {
            let (actor, limit) = (actor()?, limit.min(MOST_CARDS));
            let mut cards = match query.trim() {
                "" => session.newest_cards(&actor, limit + 1)?,
                query => session.recall_one(&actor, query, limit + 1, &Filter::default())?,
            };
            let more = cards.len() > limit && limit < MOST_CARDS;
            cards.truncate(limit);
            json!({"cards": cards, "more": more})
        }
        Request::Save(Draft { id, text, title, tags }) => {
            let (actor, labels) = (actor()?, CardLabels { title, tags, ..CardLabels::default() });
            json!(match id {
                Some(id) =>
                    session.change_card(&actor, EditCard { id, text: Some(text), labels })?,
                None => session.remember(&actor, Card::new(text, actor.trust), labels, None)?,
            })
        }
        Request::Forget(id) => json!(session.set_aside(&actor()?, &[id])?),
        Request::Sync => {
            session.sync(SyncRemotes::default(), &session.progress())?.verdict()?;
            Value::Null
        }
    })
}

fn newest<T: Serialize>(mut items: Vec<T>, time: impl Fn(&T) -> jiff::Timestamp) -> Value {
    items.sort_by_key(|item| Reverse(time(item)));
    let more = items.len() > MOST_ROWS;
    items.truncate(MOST_ROWS);
    json!({"items": items, "more": more})
}
