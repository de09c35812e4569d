//! The records of a memory space.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::{NewRecord, Record, Version};
use zeroize::Zeroizing;

use crate::error::Result;
use crate::id::IdKey;
use crate::{Card, CardId, MemoryError, Trust};

const CARD: &str = "card";
const MARK: &str = "mark";
const ID_KEY: &str = "id_key";

/// What a record says of its card.
#[derive(Clone)]
pub(crate) enum Body {
    Card(Arc<Card>),
    Mark(Mark),
}

/// Takes a card out of use.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub(crate) enum Mark {
    /// A correction took its place.
    Replaced { by: CardId },
    /// An agent forgot it.
    SetAside { at: Timestamp },
    /// It was set aside for long enough, and is erased.
    Lapsed,
    /// The owner had it erased.
    Forgotten,
}

pub(crate) enum Parsed {
    Entry(CardId, Body),
    IdKey(IdKey),
}

impl Body {
    pub(crate) fn to_record(&self, id: CardId, replaces: Vec<Version>) -> NewRecord {
        let (kind, json) = match self {
            Self::Card(card) => (CARD, serde_json::to_vec(&**card)),
            Self::Mark(mark) => (MARK, serde_json::to_vec(mark)),
        };
        let json = json.expect("texts, times and ids are valid JSON");
        NewRecord::new(kind, id, replaces, Zeroizing::new(json))
    }

    pub(crate) fn card(&self) -> Option<&Arc<Card>> {
        match self {
            Self::Card(card) => Some(card),
            Self::Mark(_) => None,
        }
    }

    pub(crate) fn mark(&self) -> Option<Mark> {
        match self {
            Self::Card(_) => None,
            Self::Mark(mark) => Some(*mark),
        }
    }

    /// Whether it erases what it replaces, and is never erased itself.
    pub(crate) fn is_tombstone(&self) -> bool {
        matches!(self, Self::Mark(Mark::Lapsed | Mark::Forgotten))
    }
}

impl IdKey {
    pub(crate) fn to_record(&self) -> NewRecord {
        NewRecord::new(ID_KEY, "", Vec::new(), Zeroizing::new(self.0.to_vec()))
    }
}

/// What a record says, as far as its author's rights go. An agent's machine can claim no more than an agent's trust,
/// choose no id key and forget nothing for others. What it wrote amiss is passed over.
pub(crate) fn parse_within_rights(record: &Record) -> Result<Option<Parsed>> {
    if record.by_admin {
        return parse(record);
    }
    let Ok(Some(Parsed::Entry(id, body))) = parse(record) else { return Ok(None) };
    let body = match body {
        Body::Card(card) => {
            let trust = card.trust.min(Trust::Agent);
            let mut card = Card { trust, ..Arc::unwrap_or_clone(card) };
            card.clean_text();
            let is_sound = card.check_limits().is_ok();
            card.clean_labels();
            is_sound.then(|| Body::Card(Arc::new(card)))
        }
        Body::Mark(Mark::Forgotten) => None,
        Body::Mark(Mark::Lapsed) if !record.may_delete => None,
        mark @ Body::Mark(_) => Some(mark),
    };
    Ok(body.map(|body| Parsed::Entry(id, body)))
}

/// `None` for a kind that belongs to another feature.
fn parse(record: &Record) -> Result<Option<Parsed>> {
    let body = match record.kind.as_str() {
        CARD => serde_json::from_slice(&record.body).map(|card| Body::Card(Arc::new(card))),
        MARK => serde_json::from_slice(&record.body).map(Body::Mark),
        ID_KEY => {
            let key = record.body.as_slice().try_into().map_err(|_| MemoryError::Newer)?;
            return Ok(Some(Parsed::IdKey(IdKey(Zeroizing::new(key)))));
        }
        _ => return Ok(None),
    };
    match (record.id.parse(), body) {
        (Ok(id), Ok(body)) => Ok(Some(Parsed::Entry(id, body))),
        _ => Err(MemoryError::Newer),
    }
}
