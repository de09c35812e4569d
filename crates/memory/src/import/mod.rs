//! Reading files and documents as cards. Nothing is stored here, so a fault anywhere stores nothing.

mod date;
mod lines;

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};
use tacita_store::Progress;

pub use self::date::{end_of, start_of};
use crate::cut::{self, Block};
use crate::error::Result;
use crate::{Admitted, Card, CardId, MemoryError, Screen};

/// The largest document that is cut into cards, in bytes.
pub const MAX_DOCUMENT: u64 = 32 << 20;
/// The largest file of JSON Lines, in bytes.
pub const MAX_LINES_FILE: u64 = 1 << 30;
/// Enough of a file to tell its format.
pub const SAMPLE: u64 = 4 << 10;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Markdown, of which any HTML is reduced to its text.
    Markdown,
    /// Plain text: as Markdown, but nothing is dropped.
    Text,
    /// A web page.
    Html,
    /// A card on each line.
    Jsonl,
}

/// A card that is ready for [`Memory::import`](crate::Memory::import).
pub struct Incoming {
    pub(crate) card: Admitted,
    /// In an export, the shelf that it was on.
    pub(crate) agent: Option<String>,
    pub(crate) exported_as: Option<CardId>,
    pub(crate) lost_tags: bool,
}

impl Incoming {
    fn admit(card: Card, screen: &Screen) -> Result<Self> {
        let lost_tags = card.has_too_many_tags();
        Ok(Self { lost_tags, ..screen.admit(card)?.into() })
    }

    /// What will be stored.
    pub fn card(&self) -> &Card {
        &self.card.0
    }
}

impl From<Admitted> for Incoming {
    fn from(card: Admitted) -> Self {
        Self { card, agent: None, exported_as: None, lost_tags: false }
    }
}

/// Makes the cards of `bytes`. `template` gives every field that the input does not.
pub fn read(
    bytes: &[u8],
    format: Format,
    template: &Card,
    screen: &Screen,
    progress: &Progress,
) -> Result<Vec<Incoming>> {
    format.check_size(bytes.len() as u64)?;
    let text = decode(bytes)?;
    let cards = match format {
        Format::Jsonl => return lines::read(&text, template, screen, progress),
        Format::Markdown => from_blocks(cut::markdown(&text), template, screen, progress)?,
        Format::Text => from_blocks(cut::text(&text), template, screen, progress)?,
        Format::Html => from_blocks(cut::html(&text), template, screen, progress)?,
    };
    if cards.is_empty() { Err(MemoryError::NoText) } else { Ok(cards) }
}

impl Format {
    /// Goes by the file's name, and where that says nothing, by its first [`SAMPLE`] bytes.
    pub fn of(name: &str, bytes: &[u8]) -> Self {
        let sample = &bytes[..bytes.len().min(SAMPLE as usize)];
        let start = encoding_rs::UTF_8.decode(sample).0.trim_start().to_ascii_lowercase();
        let extension = Path::new(name).extension().unwrap_or_default().to_string_lossy();
        let after_bracket = start.trim_start_matches('[').trim_start();
        let is_json =
            after_bracket.strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'));
        let has_preamble = start.starts_with("<?xml") || start.starts_with("<!--");
        let is_page = (has_preamble && start.contains("<html"))
            || ["<!doctype html", "<html", "<body", "<head"].iter().any(|it| start.starts_with(it));
        match extension.parse() {
            Ok(Self::Text) | Err(_) if is_json => Self::Jsonl,
            Ok(Self::Text) | Err(_) if is_page => Self::Html,
            named => named.unwrap_or(Self::Markdown),
        }
    }

    /// Refuses an input that is over this format's limit.
    pub fn check_size(self, bytes: u64) -> Result<()> {
        match self {
            Self::Jsonl if bytes > MAX_LINES_FILE => Err(MemoryError::LargeFile),
            Self::Markdown | Self::Text | Self::Html if bytes > MAX_DOCUMENT => {
                Err(MemoryError::LargeDocument)
            }
            _ => Ok(()),
        }
    }
}

impl FromStr for Format {
    type Err = MemoryError;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "markdown" | "md" => Ok(Self::Markdown),
            "text" | "txt" => Ok(Self::Text),
            "html" | "htm" | "xhtml" => Ok(Self::Html),
            "jsonl" | "ndjson" | "json" => Ok(Self::Jsonl),
            _ => Err(MemoryError::Unexpected {
                field: "format",
                expected: "markdown, text, html or jsonl",
            }),
        }
    }
}

/// UTF-8, or what a byte order mark names, with every line ending in LF.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
    let (text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 0x0e..=0x1a | 0x1c..=0x1f);
    let controls = text.as_bytes().iter().filter(|byte| is_control(byte)).count();
    if text.contains('\0') || controls * 50 > text.len() || text.starts_with("%PDF-") {
        return Err(MemoryError::Binary);
    }
    if is_malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(MemoryError::NotUtf8.at_line(before.matches('\n').count() + 1));
    }
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text
    })
}

fn from_blocks(
    document: cut::Document,
    template: &Card,
    screen: &Screen,
    progress: &Progress,
) -> Result<Vec<Incoming>> {
    screen_whole(&document.blocks, screen)?;
    let pieces = cut::into_cards(document.blocks, &template.title);
    let tags = [template.tags.as_slice(), &document.tags].concat();
    progress.add_total(pieces.len() as u64);
    let admit = |piece: cut::Piece| {
        progress.advance(1)?;
        let (text, title, tags) = (piece.text, piece.title, tags.clone());
        let card = Card { text, title, tags, ..template.clone() };
        Incoming::admit(card, screen).map_err(|error| error.at_line(piece.line))
    };
    pieces.into_iter().map(admit).collect()
}

/// Cutting may part a secret from what gives it away, so the document is searched first.
fn screen_whole(blocks: &[Block], screen: &Screen) -> Result<()> {
    let whole: String = blocks.iter().flat_map(|block| [block.text.as_str(), "\n"]).collect();
    let Some(leak) = screen.find(&whole) else { return Ok(()) };
    let (mut lines_left, mut line) = (leak.lines_before, 1);
    for block in blocks {
        line = block.line + lines_left;
        match lines_left.checked_sub(block.text.matches('\n').count() + 1) {
            Some(left) => lines_left = left,
            None => break,
        }
    }
    Err(MemoryError::Secret { field: "document", kind: leak.kind }.at_line(line))
}
