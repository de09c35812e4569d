//! Sending cards by a link that opens once, and reviewing those that came by one.

use jiff::{SignedDuration, Timestamp};
use tacita_api::cards::{self, LIFETIME, Link, LinkError};
use tacita_audit::{Decision, Event, Receipt};
use tacita_memory::import::Incoming;
use tacita_memory::{Actor, Card, Found, Imported, Trust};
use tacita_store::{Progress, Rights, Role, SpaceKind};
use tacita_sync::{Caller, Opened, Remote, Remotes, SyncError};

use super::REMOTE;
use crate::drive::OWNER;
use crate::protocol::{CardReader, CardsSent, KeepCards, OpenLink, Review, SendCards, SentCard};
use crate::service::Session;
use crate::{Failure, Kind};

/// More cards than this cannot fit into a drop.
const MOST: usize = cards::LARGEST / 32;

impl Session<'_> {
    pub(crate) fn send_cards(
        &self,
        request: SendCards,
        _: &Progress,
    ) -> Result<CardsSent, Failure> {
        tacita_sync::check_writing(self.store())?;
        let remote = self.meeting_place(request.remote.as_deref())?;
        let scrubber = self.scrubber()?;
        let cards = self.cards_to_send(&request)?.into_iter().map(|found| {
            let shown = found.masked(&scrubber);
            cards::Card { text: shown.text, title: shown.title, tags: shown.tags }
        });
        let (cards, now, link) =
            (Vec::from_iter(cards), Timestamp::now(), Link::new(&remote.url())?);
        let count = cards.len();
        let sealed = link.seal(cards, now.as_second())?;
        let (rule, decision) = (Some(format!("memory send {count}")), Some(Decision::Allowed));
        self.record(Receipt { rule, decision, ..Receipt::new(Event::Message) })?;
        let connection = remote.open(&Caller::device(self.store()))?;
        (connection.drops().leave(&link.drop_id(), LIFETIME, &sealed))
            .map_err(|error| SyncError::unusable(remote.name(), error))?;
        let expires = now.saturating_add(SignedDuration::from_secs(LIFETIME.into())).unwrap_or(now);
        Ok(CardsSent { link: link.expose().to_string(), cards: count, expires })
    }

    pub(crate) fn open_link(
        &self,
        OpenLink { link, access }: OpenLink,
        _: &Progress,
    ) -> Result<Review, Failure> {
        let (link, scrubber) = (Link::parse(&link)?, self.scrubber()?);
        let own = Remotes::list(self.store())?.into_iter().find(|it| it.url() == link.address);
        let remote = own.map_or_else(|| Remote::parse(REMOTE, &link.address, access), Ok)?;
        let connection = remote.open(&Caller::stranger())?;
        let opened = connection.drops().open(&link.drop_id());
        let sealed = match opened.map_err(|error| SyncError::unusable(&remote.url(), error))? {
            Opened::Bytes(sealed) => sealed,
            Opened::Used => {
                let next_step =
                    "A link opens once. If that was not you, tell the sender. Ask for a new one.";
                return Err(Failure::denied("the link has been used", next_step));
            }
            Opened::Empty | Opened::NoDrop => {
                let next_step = "A link lasts 10 minutes. Ask for a new one.";
                return Err(Failure::denied(
                    "the link has expired, or leads to nothing",
                    next_step,
                ));
            }
        };
        let cards = link.open(&sealed, Timestamp::now().as_second())?.into_iter().map(|card| {
            let mask = |text: &String| scrubber.scrub_text(text);
            let (text, title, tags) =
                (mask(&card.text), mask(&card.title), card.tags.iter().map(mask).collect());
            let card = Card { title, tags, ..Card::new(text, Trust::External) };
            SentCard {
                flagged: card.is_flagged(),
                text: card.text,
                title: card.title,
                tags: card.tags,
            }
        });
        Ok(Review { cards: cards.collect(), readers: self.card_readers() })
    }

    pub(crate) fn keep_cards(&self, KeepCards(cards): KeepCards) -> Result<Imported, Failure> {
        let screen = self.screen()?;
        let admitted = cards.into_iter().map(|SentCard { text, title, tags, .. }| {
            let source = Some("a link".to_owned());
            screen
                .admit(Card { title, tags, source, ..Card::new(text, Trust::External) })
                .map(Incoming::from)
        });
        self.store_cards(&self.card_actor()?, admitted.collect::<Result<_, _>>()?)
    }

    fn cards_to_send(
        &self,
        SendCards { ids, among, .. }: &SendCards,
    ) -> Result<Vec<Found>, Failure> {
        let actor: Actor = self.reader_of(among)?;
        let mut cards = self.with_memory(|memory| match ids.is_empty() {
            true => Ok(memory.list(&actor, &among.filter, 0, usize::MAX).cards),
            false => ids.iter().map(|id| memory.get(&actor, memory.resolve(&actor, id)?)).collect(),
        })?;
        if ids.is_empty() {
            cards.retain(|card| card.shelf().is_some());
        }
        if cards.len() > MOST {
            return Err(LinkError::TooLarge.into());
        }
        if cards.is_empty() {
            return Err(Failure::usage("no card fits", "`tacita memory list` shows them."));
        }
        let shelves = self.store().spaces(SpaceKind::Memory);
        let may_share = |card: &Found| {
            let mut spaces =
                shelves.iter().filter(|space| Some(space.name.as_str()) == card.shelf());
            spaces.any(|space| self.store().may(Rights::SHARE, space.id))
        };
        match cards.iter().find(|card| !may_share(card)) {
            Some(card) => Err(Failure::denied(
                format!("this home has no right to pass the card {} on", card.id),
                "Ask the card's owner to send it.",
            )),
            None => Ok(cards),
        }
    }

    fn card_readers(&self) -> Vec<CardReader> {
        let store = self.store();
        let shelf =
            store.spaces_named(SpaceKind::Memory, store.agent_name().as_deref().unwrap_or(OWNER));
        let members = store.members().into_iter().filter(|member| {
            !member.revoked
                && (member.role == Role::Device
                    || shelf.iter().any(|it| store.is_reader(member.fingerprint, *it)))
        });
        members.map(CardReader::from).collect()
    }
}

impl From<tacita_store::Member> for CardReader {
    fn from(member: tacita_store::Member) -> Self {
        let name = member.name.unwrap_or_else(|| format!("{:.12}", member.fingerprint));
        Self { name, role: member.role.name().to_owned() }
    }
}

impl From<LinkError> for Failure {
    fn from(error: LinkError) -> Self {
        let kind = match error {
            LinkError::Malformed | LinkError::TooLarge => Kind::Usage,
            LinkError::Altered => Kind::No,
            LinkError::Expired | LinkError::NoRandomness => Kind::Denied,
        };
        Self::new(kind, error, error.next_step())
    }
}
