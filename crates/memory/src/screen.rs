//! Keeps secrets out of cards.

use std::borrow::Cow;

use tacita_scrub::Scrubber;

use crate::error::Result;
use crate::flag::is_invisible;
use crate::{Card, MemoryError};

/// Checks and cleans what is about to be stored.
pub struct Screen {
    scrubber: Scrubber,
    find_seed: fn(&str) -> Option<usize>,
}

/// A card that is within the limits, is clean, and holds no secret. Only a [`Screen`] makes one.
pub struct Admitted(pub(crate) Card);

/// A secret in a text.
pub(crate) struct Leak {
    /// How many line ends come before it.
    pub(crate) lines_before: usize,
    pub(crate) kind: String,
}

impl Screen {
    /// Refuses what `scrubber` would mask, and the recovery kits and shares whose offset `find_seed` gives.
    pub fn new(scrubber: Scrubber, find_seed: fn(&str) -> Option<usize>) -> Self {
        Self { scrubber, find_seed }
    }

    /// Checks every field, and then cleans it.
    pub fn admit(&self, mut card: Card) -> Result<Admitted> {
        card.clean_text();
        // Before cleaning, which may shorten a secret or change its case past recognition.
        if self.find(&joined(&card)).is_some() {
            card.fields().try_for_each(|(field, text)| self.check(field, text))?;
        }
        card.check_limits()?;
        card.clean_labels();
        Ok(Admitted(card))
    }

    pub(crate) fn check(&self, field: &'static str, text: &str) -> Result<()> {
        self.find(text).map_or(Ok(()), |Leak { kind, .. }| Err(MemoryError::Secret { field, kind }))
    }

    pub(crate) fn find(&self, text: &str) -> Option<Leak> {
        self.find_as_written(text).or_else(|| {
            // Whatever writes Markdown escapes the underscores of a token.
            let hides = text.contains("\\_") || (!text.is_ascii() && text.contains(is_invisible));
            let bare = || text.replace(is_invisible, "").replace("\\_", "_");
            hides.then(|| self.find_as_written(&bare())).flatten()
        })
    }

    fn find_as_written(&self, text: &str) -> Option<Leak> {
        let (at, kind) = match self.scrubber.scrub(text.as_bytes()).findings.into_iter().next() {
            Some(found) => {
                let stored = || format!("the value of {}", found.placeholder.label());
                (found.span.start as usize, found.detected.map_or_else(stored, |it| it.kind))
            }
            None => ((self.find_seed)(text)?, "a recovery kit or share".to_owned()),
        };
        let lines_before = text.bytes().take(at).filter(|&byte| byte == b'\n').count();
        Some(Leak { lines_before, kind })
    }
}

/// All of a card's fields as one text, since one search of it is quicker than one of each.
pub(crate) fn joined(card: &Card) -> Cow<'_, str> {
    let mut fields = card.fields().map(|(_, text)| text);
    let first = Cow::Borrowed(fields.next().unwrap_or_default());
    fields.fold(first, |all, text| all + "\n\n" + text)
}
