//! Cards of other owners, which are recalled here and changed only there.

use std::sync::Arc;

use tacita_store::{Record, Store};

use crate::record::{self, Body, Mark, Parsed};
use crate::{Card, CardId, Trust};

/// Starts the name of each such shelf. No agent's can.
const PREFIX: &str = "(shared) ";

/// Another owner's memory.
#[derive(Clone)]
pub struct Received {
    /// What its cards show as their origin.
    pub name: String,
    /// The store that holds it.
    pub store: Arc<Store>,
}

impl Received {
    pub(crate) fn shelf(&self) -> String {
        format!("{PREFIX}{}", self.name)
    }
}

impl PartialEq for Received {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && Arc::ptr_eq(&self.store, &other.store)
    }
}

/// The name of the share, if `shelf` is another owner's.
pub(crate) fn origin(shelf: &str) -> Option<&str> {
    shelf.strip_prefix(PREFIX)
}

/// What a record of another owner's says here. Its ids are made anew, so that it can name no card of this home, and
/// nobody here has vouched for its text. One that breaks the format or its limits is passed over.
pub(crate) fn parse(guest: &Store, record: &Record) -> Option<(CardId, Body)> {
    let Parsed::Entry(id, body) = record::parse_within_rights(record).ok()?? else { return None };
    let local = |id: CardId| id.under(guest.device());
    let body = match body {
        Body::Card(card) => unvouched(Arc::unwrap_or_clone(card))?,
        Body::Mark(Mark::Replaced { by }) => Body::Mark(Mark::Replaced { by: local(by) }),
        mark @ Body::Mark(_) => mark,
    };
    Some((local(id), body))
}

/// Another owner's card as it is held here, if it is within the limits.
pub(crate) fn unvouched(card: Card) -> Option<Body> {
    let mut card = Card { trust: Trust::External, ..card };
    card.clean_text();
    card.check_limits().ok()?;
    card.clean_labels();
    Some(Body::Card(Arc::new(card)))
}
