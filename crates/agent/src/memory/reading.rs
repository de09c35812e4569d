//! Recalling and listing.

use tacita_memory::{Actor, Audience, Filter, Found, Search, Shown};

use crate::Failure;
use crate::protocol::{
    CardPage, CardSelection, ListCards, ListWithdrawnCards, RecallCards, RecalledCards,
};
use crate::service::Session;

/// Keeps each reply small, however many cards there are.
const PAGE: usize = 2_000;

impl Session<'_> {
    pub(crate) fn recall_cards(&self, request: RecallCards) -> Result<RecalledCards, Failure> {
        let RecallCards { queries, limit, among } = request;
        self.recall(&self.reader_of(&among)?, &queries, limit, &among.filter)
    }

    pub(crate) fn recall_one(
        &self,
        actor: &Actor,
        query: &str,
        limit: usize,
        filter: &Filter,
    ) -> Result<Vec<Shown>, Failure> {
        self.recall(actor, &[query.to_owned()], limit, filter)?.pop().unwrap_or(Ok(Vec::new()))
    }

    /// Every recall passes through here.
    fn recall(
        &self,
        actor: &Actor,
        queries: &[String],
        limit: usize,
        filter: &Filter,
    ) -> Result<RecalledCards, Failure> {
        let vectors = self.embed_queries(queries);
        let answers: Vec<_> = self.with_memory(|memory| {
            let answer = |(at, text): (usize, &String)| {
                let vector = vectors.get(at).map(Vec::as_slice);
                memory.recall(actor, &Search { text, limit, filter, vector })
            };
            Ok(queries.iter().enumerate().map(answer).collect())
        })?;
        Ok(answers.into_iter().map(|found| self.shown(found?)).collect())
    }

    pub(crate) fn list_cards(
        &self,
        ListCards { among, start }: ListCards,
    ) -> Result<CardPage, Failure> {
        let actor = self.reader_of(&among)?;
        let page =
            self.with_memory(|memory| Ok(memory.list(&actor, &among.filter, start, PAGE)))?;
        Ok(CardPage { cards: self.shown(page.cards)?, next: page.next })
    }

    pub(crate) fn list_withdrawn_cards(
        &self,
        ListWithdrawnCards(filter): ListWithdrawnCards,
    ) -> Result<Vec<Shown>, Failure> {
        self.shown(self.with_memory(|memory| Ok(memory.withdrawn(&filter)))?)
    }

    pub(crate) fn newest_cards(&self, actor: &Actor, limit: usize) -> Result<Vec<Shown>, Failure> {
        self.shown(self.with_memory(|memory| Ok(memory.newest(actor, limit)))?)
    }

    pub(crate) fn shown(&self, cards: Vec<Found>) -> Result<Vec<Shown>, Failure> {
        let scrubber = self.scrubber()?;
        let mut shown = Vec::from_iter(cards.into_iter().map(|card| card.show(&scrubber)));
        self.mark_minted(&mut shown)?;
        Ok(shown)
    }

    pub(crate) fn reader_of(&self, among: &CardSelection) -> Result<Actor, Failure> {
        if among.scopes.is_empty() {
            return self.card_actor();
        }
        self.require_owner()?;
        Ok(Actor { audience: Audience::Within(among.scopes.clone()), ..Actor::owner() })
    }
}
