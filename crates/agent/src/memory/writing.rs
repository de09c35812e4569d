//! Adding, changing and forgetting.

use tacita_memory::{Actor, Added, Card, CardId, Found, Trust};

use super::CHORE;
use crate::Failure;
use crate::protocol::{AddCard, CardLabels, EditCard, ForgetCards, Reach, RestoreCard};
use crate::service::Session;

impl Session<'_> {
    pub(crate) fn add_card(
        &self,
        AddCard { text, labels, replaces }: AddCard,
    ) -> Result<Added, Failure> {
        let actor = self.card_writer(&labels)?;
        self.remember(&actor, Card::new(text, actor.trust), labels, replaces.as_deref())
    }

    /// A correction keeps the scope and the tags of its card, unless `labels` has others.
    pub(crate) fn remember(
        &self,
        actor: &Actor,
        mut card: Card,
        labels: CardLabels,
        replaces: Option<&str>,
    ) -> Result<Added, Failure> {
        let stale = replaces.map(|id| self.card(actor, id)).transpose()?;
        if let Some(Found { card: stale, .. }) = &stale {
            (card.scope, card.tags) = (stale.scope.clone(), stale.tags.clone());
        }
        self.store_card(actor, labels.applied_to(card), stale.map(|stale| stale.id))
    }

    pub(crate) fn edit_card(&self, edit: EditCard) -> Result<Added, Failure> {
        self.change_card(&self.card_writer(&edit.labels)?, edit)
    }

    pub(crate) fn change_card(
        &self,
        actor: &Actor,
        EditCard { id, text, labels }: EditCard,
    ) -> Result<Added, Failure> {
        let old = self.card(actor, &id)?;
        let mut card = Card::clone(&old.card);
        if let Some(text) = text.filter(|text| *text != card.text) {
            let Card { text, trust, created_at, .. } = Card::new(text, actor.trust);
            card = Card { text, trust, created_at, ..card };
        } else if card.trust > actor.trust || (actor.agent.is_some() && !old.is_an_agents()) {
            return Err(Failure::denied("that card is the owner's", "Ask the owner to change it."));
        }
        self.store_card(actor, labels.applied_to(card), Some(old.id))
    }

    pub(crate) fn forget_cards(
        &self,
        ForgetCards(ids): ForgetCards,
    ) -> Result<Vec<CardId>, Failure> {
        let actor = self.card_actor()?;
        if actor.agent.is_some() {
            return self.set_aside(&actor, &ids);
        }
        self.with_memory(|memory| {
            let ids = ids.iter().map(|id| memory.resolve(&actor, id));
            let ids = ids.collect::<Result<Vec<_>, _>>()?;
            memory.forget(self.store(), &ids).map(|()| ids)
        })
    }

    pub(crate) fn set_aside(&self, actor: &Actor, ids: &[String]) -> Result<Vec<CardId>, Failure> {
        let ids = ids.iter().map(|id| Ok(self.card(actor, id)?.id));
        let ids = ids.collect::<Result<Vec<_>, Failure>>()?;
        self.with_memory(|memory| memory.set_aside(self.store(), actor, &ids))?;
        self.wake(CHORE.name);
        Ok(ids)
    }

    pub(crate) fn restore_card(&self, RestoreCard(id): RestoreCard) -> Result<CardId, Failure> {
        self.with_memory(|memory| {
            let id = memory.resolve(&Actor::owner(), &id)?;
            memory.restore(self.store(), id).map(|()| id)
        })
    }

    /// The caller of a command, unless it claims more trust than it has.
    pub(super) fn card_writer(&self, labels: &CardLabels) -> Result<Actor, Failure> {
        if labels.trust == Some(Trust::Operator) {
            self.require_owner()?;
        }
        self.card_actor()
    }

    fn card(&self, actor: &Actor, typed: &str) -> Result<Found, Failure> {
        self.with_memory(|memory| memory.get(actor, memory.resolve(actor, typed)?))
    }

    pub(super) fn store_card(
        &self,
        actor: &Actor,
        card: Card,
        corrects: Option<CardId>,
    ) -> Result<Added, Failure> {
        let card = self.screen()?.admit(card)?;
        self.with_memory(|memory| memory.add(self.store(), actor, card, corrects))
    }
}

impl CardLabels {
    pub(crate) fn applied_to(self, card: Card) -> Card {
        let scope = match self.reach {
            None => card.scope,
            Some(Reach::Everyone) => None,
            Some(Reach::Within(scope)) => Some(scope),
        };
        Card {
            title: self.title.unwrap_or(card.title),
            tags: self.tags.unwrap_or(card.tags),
            visibility: self.visibility.unwrap_or(card.visibility),
            trust: self.trust.unwrap_or(card.trust),
            scope,
            ..card
        }
    }
}
