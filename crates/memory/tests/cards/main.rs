//! What the binary cannot show: the passing of time, the records themselves, and many generated documents.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod cutting;
mod erasing;
mod framing;

use tacita_memory::{Actor, Audience, Card, CardId, Filter, Memory, Screen, Trust};
use tacita_scrub::Scrubber;
use tacita_store::{Home, NewKeystore, Store};
use tempfile::TempDir;

struct Device {
    store: Store,
    memory: Memory,
    _folder: TempDir,
}

impl Device {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store =
            Store::init(&Home::at(folder.path().join("home")), NewKeystore::File, "test").unwrap();
        Self { memory: Memory::load(&store).unwrap(), store, _folder: folder }
    }

    fn add(&mut self, actor: &Actor, text: &str, corrects: Option<CardId>) -> CardId {
        let card = screen().admit(Card::new(text, actor.trust)).unwrap();
        self.memory.add(&self.store, actor, card, corrects).unwrap().id
    }

    fn texts(&self) -> Vec<String> {
        let page = self.memory.list(&Actor::owner(), &Filter::default(), 0, usize::MAX);
        page.cards.iter().map(|found| found.card.text.clone()).collect()
    }
}

fn screen() -> Screen {
    Screen::new(Scrubber::new(Vec::new()), |_| None)
}

fn agent() -> Actor {
    Actor {
        agent: Some("hermes".to_owned()),
        trust: Trust::Agent,
        audience: Audience::Within(Vec::new()),
    }
}
