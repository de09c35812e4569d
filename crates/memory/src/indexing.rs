//! The index, which is filled only when something needs it. Listing and changing cards do not.

use std::hash::{DefaultHasher, Hash, Hasher};

use tacita_recall::Document;

use crate::Memory;
use crate::memory::Held;

impl Memory {
    /// Gives the index the copies that came into use since it was last needed.
    pub(crate) fn fill_index(&mut self) {
        for held in &self.held[self.index.slots()..] {
            match held {
                Some(held) => _ = self.index.insert(document(held)),
                None => self.index.skip(),
            }
        }
    }
}

fn document(held: &Held) -> Document<'_> {
    Document {
        text: &held.card.text,
        title: &held.card.title,
        tags: &held.card.tags,
        created_at: held.card.created_at.as_second(),
        thread: thread(held),
    }
}

/// Cards are neighbours within one conversation or file. One that was added alone has none.
fn thread(Held { id, card, space, .. }: &Held) -> u64 {
    let mut hasher = DefaultHasher::new();
    match card.conversation.as_ref().or(card.source.as_ref()) {
        Some(origin) => (&space.shelf, &card.scope, origin).hash(&mut hasher),
        None => id.hash(&mut hasher),
    }
    hasher.finish()
}
