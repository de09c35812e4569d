//! Cutting a manual, whose sections are read whole and are never joined.

use super::{JOINT, length, markdown, split, with_contexts};
use crate::MAX_CHARACTERS;

/// The text under one heading, or as much of it as a card holds.
pub struct Section {
    /// Outermost first.
    pub headings: Vec<String>,
    /// Markdown. Each part of a table has its header.
    pub text: String,
}

impl Section {
    /// Those of a Markdown page, in order.
    pub fn all_of(page: &str) -> Vec<Self> {
        let mut sections: Vec<Self> = Vec::new();
        for (context, block) in with_contexts(markdown(page).blocks, "") {
            for text in split::parts(&block, super::USUAL, MAX_CHARACTERS) {
                match sections.last_mut() {
                    Some(last) if last.headings == context.headings && last.has_room(&text) => {
                        last.text.extend([JOINT, &text]);
                    }
                    _ => sections
                        .push(Self { headings: context.headings.clone(), text: text.into_owned() }),
                }
            }
        }
        sections
    }

    fn has_room(&self, part: &str) -> bool {
        length(&self.text) + JOINT.len() + length(part) <= MAX_CHARACTERS
    }
}
