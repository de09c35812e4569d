//! Requests about memory cards. None has `Debug`: a text that is about to be refused holds a secret.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
pub use tacita_memory::import::{
    Format as CardFormat, MAX_DOCUMENT, decode as decode_text, end_of, start_of,
};
pub use tacita_memory::{
    Added as AddedCard, CardId, Filter as CardFilter, Imported as ImportedCards, MAX_TAGS,
    MemoryError, RESTORABLE_DAYS, Scope as CardScope, Shown as ShownCard, Trust, Visibility,
};

use super::RawPath;
use crate::Failure;

/// What a caller says about a card. What is left out stays as it was, or takes its default.
#[derive(Default, Serialize, Deserialize)]
pub struct CardLabels {
    /// Its title.
    pub title: Option<String>,
    /// Its tags.
    pub tags: Option<Vec<String>>,
    /// Whether it may be published.
    pub visibility: Option<Visibility>,
    /// Who vouches for it.
    pub trust: Option<Trust>,
    /// Where an agent recalls it.
    pub reach: Option<Reach>,
}

/// Where an agent recalls a card.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reach {
    /// With everybody.
    Everyone,
    /// Only there.
    Within(CardScope),
}

impl FromStr for Reach {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self, MemoryError> {
        if text == "everyone" { Ok(Self::Everyone) } else { text.parse().map(Self::Within) }
    }
}

/// Stores one card.
#[derive(Serialize, Deserialize)]
pub struct AddCard {
    /// What it says.
    pub text: String,
    /// The rest of it.
    pub labels: CardLabels,
    /// The id of the card that it corrects, or the start of that.
    pub replaces: Option<String>,
}

/// Changes a card. Another text or scope gives it another id.
#[derive(Serialize, Deserialize)]
pub struct EditCard {
    /// Its id, or the start of that.
    pub id: String,
    /// Its new text.
    pub text: Option<String>,
    /// Its other changes.
    pub labels: CardLabels,
}

/// Stores the cards of a file: all of them, or none.
#[derive(Serialize, Deserialize)]
pub struct ImportCards {
    /// Where the file is.
    pub path: RawPath,
    /// What a pipe at that path held, since the daemon cannot read it.
    pub piped: Option<tacita_vault::Value>,
    /// `None` goes by its name and content.
    pub format: Option<CardFormat>,
    /// For each card, unless the file says otherwise.
    pub labels: CardLabels,
}

/// Which cards a recall or a list is about.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CardSelection {
    /// By tag, trust and date.
    pub filter: CardFilter,
    /// The owner's way to see what an agent would in these scopes.
    pub scopes: Vec<CardScope>,
}

/// Answers each query with its best cards.
#[derive(Serialize, Deserialize)]
pub struct RecallCards {
    /// Several at once spare round trips.
    pub queries: Vec<String>,
    /// The most cards for each.
    pub limit: usize,
    /// Among which cards.
    pub among: CardSelection,
}

/// For each query of a [`RecallCards`], its cards or what is wrong with it.
pub type RecalledCards = Vec<Result<Vec<ShownCard>, Failure>>;

/// Lists a page of cards, in the order in which they were stored.
#[derive(Serialize, Deserialize)]
pub struct ListCards {
    /// Which cards.
    pub among: CardSelection,
    /// 0, or the last page's `next`.
    pub start: usize,
}

/// Part of a list.
#[derive(Serialize, Deserialize)]
pub struct CardPage {
    /// Its cards.
    pub cards: Vec<ShownCard>,
    /// Where the next page starts, if there may be one.
    pub next: Option<usize>,
}

/// Lists the cards that the owner can restore.
#[derive(Serialize, Deserialize)]
pub struct ListWithdrawnCards(pub CardFilter);

/// Forgets the cards with these ids. The owner erases them; an agent sets them aside.
#[derive(Serialize, Deserialize)]
pub struct ForgetCards(pub Vec<String>);

/// Puts back a card that was set aside or corrected.
#[derive(Serialize, Deserialize)]
pub struct RestoreCard(pub String);

/// Writes the caller's cards to a file, as JSON Lines.
#[derive(Serialize, Deserialize)]
pub struct ExportCards {
    /// The file.
    pub out: RawPath,
    /// Whether it may exist already.
    pub overwrite: bool,
}
