//! Why a card was not stored, found or read. No message repeats a card's text.

use tacita_store::{Class, StoreError};

use crate::card::{MAX_CHARACTERS, MAX_DETAIL};
use crate::import::{MAX_DOCUMENT, MAX_LINES_FILE};
use crate::reading::MAX_QUERY;
use crate::writing::MAX_CARDS;

pub(crate) type Result<T, E = MemoryError> = std::result::Result<T, E>;

/// Why the memory did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MemoryError {
    /// A card has no text.
    #[error("the card has no text")]
    Empty,
    /// A card's text has this many characters.
    #[error("the card has {0} characters, over the limit of {MAX_CHARACTERS}")]
    TooLong(usize),
    /// This field of a card's provenance is too long.
    #[error("the card's {0} is over the limit of {MAX_DETAIL} characters")]
    LongDetail(&'static str),
    /// Refused content.
    #[error("the {field} holds a secret ({kind})")]
    Secret {
        /// Where it is.
        field: &'static str,
        /// A stored secret's name, or the kind of a detected one.
        kind: String,
    },
    /// An agent tried to store what the owner has erased.
    #[error("the owner has had that forgotten")]
    Forgotten,
    /// No card that the caller may see has that id.
    #[error("there is no card with that id")]
    UnknownCard,
    /// The card comes by a share.
    #[error("that card is another owner's, and can only be read here")]
    Received,
    /// Several ids start with what was given.
    #[error("more than one card's id starts like that")]
    AmbiguousId,
    /// The card is in use, or erased.
    #[error("that card is in use or was erased, so there is nothing to restore")]
    NotRestorable,
    /// A shelf is at its limit.
    #[error("the memory would be over its limit of {MAX_CARDS} cards")]
    Full,
    /// There is nothing to search for.
    #[error("the query is empty")]
    EmptyQuery,
    /// A query is too long.
    #[error("the query is over the limit of {MAX_QUERY} characters")]
    LongQuery,
    /// A word is none of those that a field takes.
    #[error("`{field}` must be {expected}")]
    Unexpected {
        /// The field.
        field: &'static str,
        /// What it takes.
        expected: &'static str,
    },
    /// A document is too large to cut.
    #[error("the document is over the limit of {} MiB", MAX_DOCUMENT >> 20)]
    LargeDocument,
    /// A file of JSON Lines is too large.
    #[error("the file is over the limit of {} MiB", MAX_LINES_FILE >> 20)]
    LargeFile,
    /// The input is not text.
    #[error("the file is binary, not text")]
    Binary,
    /// The input is text in an encoding that it does not declare.
    #[error("the text is not UTF-8")]
    NotUtf8,
    /// The input has no text.
    #[error("there is no text to make cards from")]
    NoText,
    /// A line of JSON Lines does not parse, from this column on.
    #[error("not a valid JSON object (column {0})")]
    NotJson(usize),
    /// The cause lies in one line of the input.
    #[error("line {line}: {cause}")]
    Line {
        /// Counted from 1.
        line: usize,
        /// What is wrong there.
        cause: Box<Self>,
    },
    /// An authentic record does not parse.
    #[error("a card was saved by a newer Tacita")]
    Newer,
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl MemoryError {
    /// The remedy.
    pub fn next_step(&self) -> String {
        let step = match self {
            Self::Store(error) => return error.next_step(),
            Self::Line { cause, .. } => {
                return format!("Nothing was imported. {}", cause.next_step());
            }
            Self::Empty => "Give it some text.",
            Self::TooLong(_) => "Shorten it, or have it cut into cards as a document.",
            Self::LongDetail(_) | Self::LongQuery => "Shorten it.",
            Self::Secret { .. } => {
                "Write a placeholder such as {{SECRET:NAME}} in its place; `tacita secret set NAME` keeps the value."
            }
            Self::Forgotten => "Only the owner can add it again, with `tacita memory add`.",
            Self::UnknownCard => "Recall or list the cards to see their ids.",
            Self::Received => "Ask its owner to change it. `tacita unpair` gives up all of them.",
            Self::AmbiguousId => "Give more of the id.",
            Self::NotRestorable => "`tacita memory list --withdrawn` shows what can be restored.",
            Self::Full => "Forget some cards first.",
            Self::EmptyQuery => "Give some words to search for, or list the cards.",
            Self::Unexpected { .. } => "Correct it, then try again.",
            Self::LargeDocument | Self::LargeFile => "Split it, and import each part.",
            Self::Binary | Self::NoText => "Import Markdown, text, HTML or JSON Lines.",
            Self::NotUtf8 => "Save it as UTF-8.",
            Self::NotJson(_) => r#"Each line holds one object, such as {"text": "…"}."#,
            Self::Newer => "Upgrade Tacita.",
        };
        step.to_owned()
    }

    /// What a caller can do about it.
    pub fn class(&self) -> Class {
        match self {
            Self::Store(error) => error.class(),
            Self::Received => Class::Unavailable,
            _ => Class::Invalid,
        }
    }

    /// Whether the request was sound, and its content is refused.
    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Line { cause, .. } => cause.is_refusal(),
            _ => matches!(self, Self::Secret { .. } | Self::Forgotten),
        }
    }

    pub(crate) fn at_line(self, line: usize) -> Self {
        Self::Line { line, cause: Box::new(self) }
    }
}
