//! Memory cards, as the owner in person. Recall is by words alone: the embedding model needs a daemon.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacita_api::cards::{Link, LinkError};
use tacita_memory::browse::{Bookmark, Browsed, Wanted};
use tacita_memory::import::{self, Format, Incoming};
use tacita_memory::{
    Actor, Card, CardId, Filter, Found, Imported, Memory, MemoryError, Screen, Search, Shown,
    Trust, Visibility,
};
use tacita_store::{Progress, SpaceKind};
use tacita_sync::Opened;

use crate::Member;
use crate::failure::{Failure, Kind, Result};
use crate::member::OWNER;

const PAGE: usize = 100;

/// What the page says of a card. What it leaves out stays.
#[derive(Deserialize)]
pub(crate) struct Draft {
    text: Option<String>,
    title: Option<String>,
    tags: Option<Vec<String>>,
    visibility: Option<Visibility>,
    trust: Option<Trust>,
}

#[derive(Serialize)]
pub(crate) struct Listed {
    #[serde(flatten)]
    card: Shown,
    synced: bool,
}

impl Member {
    pub(crate) fn list_cards(&self, wanted: Wanted, from: Option<Bookmark>) -> Result<Value> {
        let masks = self.masks()?;
        let Browsed { cards, next, total } =
            self.with_memory(|it| Ok(it.browse(&Actor::owner(), &wanted, &masks, from, PAGE)))?;
        Ok(json!({"items": self.listed(cards)?, "next": next, "total": total}))
    }

    pub(crate) fn recall(&self, query: String, limit: usize) -> Result<Vec<Listed>> {
        let (limit, filter) = (limit.min(PAGE), &Filter::default());
        let search = Search { text: &query, limit, filter, vector: None };
        self.listed(self.with_memory(|memory| memory.recall(&Actor::owner(), &search))?)
    }

    pub(crate) fn add_card(&self, card: Draft) -> Result<()> {
        self.store_card(card.applied_to(Card::new("", Trust::Operator)), None)
    }

    pub(crate) fn edit_card(&self, id: String, changes: Draft) -> Result<()> {
        let owner = Actor::owner();
        let old = self.with_memory(|memory| memory.get(&owner, memory.resolve(&owner, &id)?))?;
        let mut card = Card::clone(&old.card);
        if changes.text.as_ref().is_some_and(|text| *text != card.text) {
            let Card { trust, created_at, .. } = Card::new("", owner.trust);
            card = Card { trust, created_at, ..card };
        }
        self.store_card(changes.applied_to(card), Some(old.id))
    }

    pub(crate) fn forget_card(&self, id: String) -> Result<()> {
        self.with_memory(|it| it.forget(&self.store, &[it.resolve(&Actor::owner(), &id)?]))?;
        self.deliver()
    }

    pub(crate) fn import_page(&self, document: String) -> Result<Imported> {
        let (bytes, source) = (document.as_bytes(), Some("pasted page".to_owned()));
        let template = Card { source, ..Card::new("", Trust::External) };
        let (format, progress) = (Format::of("", bytes), Progress::default());
        let cards = import::read(bytes, format, &template, &self.screen()?, &progress)?;
        let imported = self.with_memory(|it| it.import(&self.store, &Actor::owner(), cards))?;
        self.deliver().and(Ok(imported))
    }

    pub(crate) fn open_link(&self, link: String) -> Result<Value> {
        let link = Link::parse(&link).map_err(unusable)?;
        // All that can fail comes before the link is used up.
        let (scrubber, readers) = (self.scrubber()?, self.readers());
        let Opened::Bytes(sealed) = self.connection()?.drops().open(&link.drop_id())? else {
            let message = "that link was used before, has expired, or is another server's";
            return Err(Failure::new(Kind::UsedLink, message, "Ask for a new link."));
        };
        let cards = link.open(&sealed, Timestamp::now().as_second()).map_err(unusable)?;
        let cards = cards.into_iter().map(|sent| {
            let mask = |text: &String| scrubber.scrub_text(text);
            let (title, tags) = (mask(&sent.title), sent.tags.iter().map(mask).collect());
            let card = Card { title, tags, ..Card::new(mask(&sent.text), Trust::External) };
            json!({"flagged": card.is_flagged(), "text": card.text, "title": card.title, "tags": card.tags})
        });
        Ok(json!({"cards": Vec::from_iter(cards), "readers": readers}))
    }

    pub(crate) fn keep_cards(&self, cards: Vec<Draft>) -> Result<()> {
        let screen = self.screen()?;
        let admitted = cards.into_iter().map(|draft| {
            let card = draft.applied_to(Card::new("", Trust::External));
            let source = Some("a link".to_owned());
            screen.admit(Card { source, trust: Trust::External, ..card }).map(Incoming::from)
        });
        let admitted = admitted.collect::<Result<_, _>>()?;
        self.with_memory(|memory| memory.import(&self.store, &Actor::owner(), admitted))?;
        self.deliver()
    }

    pub(crate) fn with_memory<T>(
        &self,
        work: impl FnOnce(&mut Memory) -> Result<T, MemoryError>,
    ) -> Result<T> {
        let mut memory = self.memory.borrow_mut();
        memory.catch_up(&self.store)?;
        Ok(work(&mut memory)?)
    }

    /// Who can read what is kept on the owner's shelf.
    fn readers(&self) -> Vec<Value> {
        let shelves = self.store.spaces_named(SpaceKind::Memory, OWNER);
        let mut members = self.store.members();
        members.retain(|member| {
            let reads = |space: &_| self.store.is_reader(member.fingerprint, *space);
            !member.revoked
                && (member.role == tacita_store::Role::Device || shelves.iter().any(reads))
        });
        let name =
            |it: &tacita_store::Member| it.name.clone().unwrap_or(it.fingerprint.to_string());
        members.iter().map(|it| json!({"name": name(it), "role": it.role.name()})).collect()
    }

    fn store_card(&self, card: Card, corrects: Option<CardId>) -> Result<()> {
        let card = self.screen()?.admit(card)?;
        self.with_memory(|memory| memory.add(&self.store, &Actor::owner(), card, corrects))?;
        self.deliver()
    }

    fn listed(&self, cards: Vec<Found>) -> Result<Vec<Listed>> {
        let (scrubber, reach) = (self.scrubber()?, tacita_sync::reach(&self.store)?);
        let memory = self.memory.borrow();
        let list = |it: Found| Listed {
            synced: memory.is_within(it.id, &reach),
            card: it.show(&scrubber),
        };
        Ok(cards.into_iter().map(list).collect())
    }

    fn screen(&self) -> Result<Screen> {
        Ok(Screen::new(self.scrubber()?, tacita_recovery::find_seed))
    }
}

impl Draft {
    fn applied_to(self, card: Card) -> Card {
        Card {
            text: self.text.unwrap_or(card.text),
            title: self.title.unwrap_or(card.title),
            tags: self.tags.unwrap_or(card.tags),
            visibility: self.visibility.unwrap_or(card.visibility),
            trust: self.trust.unwrap_or(card.trust),
            ..card
        }
    }
}

fn unusable(error: LinkError) -> Failure {
    let kind = if matches!(error, LinkError::Expired) { Kind::UsedLink } else { Kind::Usage };
    Failure::new(kind, error, error.next_step())
}
