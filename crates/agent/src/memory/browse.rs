//! Cards as the pages list them.

use tacita_memory::browse::Browsed;
use tacita_memory::{Filter, Shown};

use crate::Failure;
use crate::protocol::{BrowseCards, BrowsedCards, ListedCard, TryRecall};
use crate::service::Session;

const PAGE: usize = 100;

impl Session<'_> {
    pub(crate) fn browse_cards(
        &self,
        BrowseCards { wanted, from }: BrowseCards,
    ) -> Result<BrowsedCards, Failure> {
        let (actor, stored) = (self.card_actor()?, self.scrubber_for(false, &[])?);
        let Browsed { cards, next, total } =
            self.with_memory(|memory| Ok(memory.browse(&actor, &wanted, &stored, from, PAGE)))?;
        Ok(BrowsedCards { items: self.with_standing(self.shown(cards)?)?, next, total })
    }

    pub(crate) fn try_recall(
        &self,
        TryRecall { query, limit }: TryRecall,
    ) -> Result<Vec<ListedCard>, Failure> {
        let (actor, all) = (self.card_actor()?, Filter::default());
        self.with_standing(self.recall_one(&actor, &query, limit.min(PAGE), &all)?)
    }

    fn with_standing(&self, cards: Vec<Shown>) -> Result<Vec<ListedCard>, Failure> {
        let reach = tacita_sync::reach(self.store())?;
        self.with_memory(|memory| {
            let listed =
                |card: Shown| ListedCard { synced: memory.is_within(card.id, &reach), card };
            Ok(cards.into_iter().map(listed).collect())
        })
    }
}
