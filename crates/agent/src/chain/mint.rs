//! Minting in two steps, with the wallet's approval between them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tacita_chain::{Anchor, ChainError, Draft, Fate, Ledger, View, Word};
use tacita_guide::{Pack, PackCard};
use tacita_memory::{Actor, Card, CardId, Filter, Found, Trust};
use tacita_store::{Progress, Role, SpaceId, SpaceKind};

use crate::Failure;
use crate::protocol::{
    CardReader, ChainSynced, NumberedCard, PrepareMint, PreparePayload, Prepared, SettleMint,
    Settled,
};
use crate::service::Session;

const PENDING: &str = "chain/pending";
const WARNING: &str = "What is minted cannot be erased: it stays on the chain for ever, and whoever can read it now \
    always can.";

/// The last transaction that was prepared. It is durable before a wallet sees it.
#[derive(Serialize, Deserialize)]
struct Pending {
    /// The list's link before and after it.
    after: Word,
    id: Word,
    cards: Vec<CardId>,
    /// Known once the wallet has sent it.
    hash: Option<Word>,
}

impl Session<'_> {
    pub(crate) fn prepare_mint(
        &self,
        request: PrepareMint,
        progress: &Progress,
    ) -> Result<Prepared, Failure> {
        let (_turn, settings, store) = (self.chain_turn(progress)?, self.chain()?, self.store());
        let (ledger, mut synced) = (Ledger::connect(&settings)?, ChainSynced::default());
        let view = self.follow_own(&settings, &ledger, &mut synced, progress)?;
        // The chain may just have told of this device's revocation.
        store.check_standing()?;
        let mut notices = synced.notices;
        notices.extend(self.review_pending(&ledger, view.head.link)?);
        notices.extend(super::check_faults(&view.faults).err().map(|it| format!("warning: {it}")));
        if view.closed > 0 {
            let message = "this device cannot open all that the wallet has minted, so it might mint a card twice";
            return Err(Failure::denied(
                message,
                "Run `tacita sync` on the device that minted, and then here.",
            ));
        }

        let mut wanted = self.mintable(&request, &view, &mut notices)?;
        let chosen = wanted.len();
        wanted.retain(|found| request.public || !found.is_publishable());
        let (held_back, due) = (chosen - wanted.len(), wanted.len());
        let (id_key, withdrawn) = self.with_memory(|memory| {
            let withdrawn = view.cards.iter().filter(|(id, _)| memory.is_withdrawn(**id));
            Ok((memory.id_key(store)?, Vec::from_iter(withdrawn.map(|(_, number)| *number))))
        })?;
        let withdraws = !withdrawn.is_empty() || view.has_disowned();
        if due == 0 && !request.anchor && (!withdraws || !request.ids.is_empty()) {
            return Err(nothing_to_mint(held_back, &notices));
        }
        if !withdrawn.is_empty() {
            notices.push(format!("It tells new homes to pass over {} of the earlier cards, since forgotten or corrected.", withdrawn.len()));
        }

        let anchors = if request.anchor { self.receipt_heads()? } else { Vec::new() };
        let mut draft = Draft::new(store, &view, withdrawn, anchors)?;
        let (mut cards, mut spaces) = (Vec::new(), BTreeMap::new());
        for found in wanted {
            let shelf = found.shelf().unwrap_or_default().to_owned();
            let space = match spaces.get(&shelf) {
                Some(space) => *space,
                None => store.space(SpaceKind::Memory, &shelf)?,
            };
            if !draft.add(space, found.id, &found.card, found.is_publishable())? {
                break;
            }
            spaces.insert(shelf, space);
            cards.push(found);
        }
        let payload = draft.finish(&settings, &id_key)?;
        let prepared =
            self.offer(&ledger, view.head.link, &payload, cards.iter().map(|it| it.id).collect())?;
        let (remaining, readers) =
            (due - cards.len(), self.readers_of(&Vec::from_iter(spaces.into_values())));
        Ok(Prepared {
            public: cards.iter().filter(|it| it.is_publishable()).map(|it| it.id).collect(),
            cards: self.shown(cards)?,
            readers,
            held_back,
            remaining,
            notices,
            ..prepared
        })
    }

    pub(crate) fn prepare_payload(
        &self,
        PreparePayload(hex): PreparePayload,
        progress: &Progress,
    ) -> Result<Prepared, Failure> {
        let bytes =
            hex::decode(hex).map_err(|_| Failure::usage("the payload is not hex", "Encode it."))?;
        // A value may have been stored after the pack was made.
        let screen = self.screen()?;
        for PackCard { title, text } in Pack::open_as_claimed(&bytes)?.0.into_cards() {
            screen.admit(Card { title, ..Card::new(text, Trust::External) })?;
        }
        let (_turn, ledger) = (self.chain_turn(progress)?, Ledger::connect(&self.chain()?)?);
        let link = ledger.head()?.link;
        let notices = Vec::from_iter(self.review_pending(&ledger, link)?);
        Ok(Prepared {
            notices,
            ..self.offer(&ledger, link, &tacita_chain::public_payload(&bytes), Vec::new())?
        })
    }

    pub(crate) fn settle_mint(
        &self,
        request: SettleMint,
        progress: &Progress,
    ) -> Result<Settled, Failure> {
        let SettleMint { id, hash, wait_seconds } = request;
        let (turn, settings, store) = (self.chain_turn(progress)?, self.chain()?, self.store());
        let pending = store.note::<Pending>(PENDING)?.filter(|it| it.id == id);
        let pending = pending.map(|it| Pending { hash: Some(hash), ..it });
        pending.iter().try_for_each(|pending| store.set_note(PENDING, pending))?;
        self.record_change(format!("chain mint {hash}"))?;
        drop(turn);

        let (ledger, after) = (Ledger::connect(&settings)?, pending.as_ref().map(|it| it.after));
        let has_moved = |link| link == id || after.is_some_and(|after| link != after);
        let limit = Duration::from_secs(wait_seconds);
        let fate =
            ledger.node.wait(hash, limit, progress, || Ok(has_moved(ledger.head()?.link)))?;

        // The list decides, and not the receipt: a wallet may have sent the same batch under another hash.
        let _turn = self.chain_turn(progress)?;
        let view = self.follow_own(&settings, &ledger, &mut ChainSynced::default(), progress)?;
        if !view.links.contains(&id) {
            return Err(match fate.receipt(hash) {
                _ if has_moved(view.head.link) => ChainError::Overtaken,
                Ok(_) => ChainError::Withheld(view.head.count + 1),
                Err(error) => error,
            }
            .into());
        }
        let numbered = |id| Some(NumberedCard { id, number: *view.cards.get(&id)? });
        let cards = pending.into_iter().flat_map(|it| it.cards).filter_map(numbered).collect();
        Ok(Settled { transaction: hash, receipt: fate.receipt(hash).ok(), cards })
    }

    fn offer(
        &self,
        ledger: &Ledger,
        after: Word,
        payload: &[u8],
        cards: Vec<CardId>,
    ) -> Result<Prepared, Failure> {
        let (quote, id) = (ledger.quote(after, payload)?, after.followed_by(payload));
        self.store().set_note(PENDING, &Pending { after, id, cards, hash: None })?;
        Ok(Prepared {
            id,
            cards: Vec::new(),
            public: Vec::new(),
            readers: Vec::new(),
            held_back: 0,
            remaining: 0,
            notices: Vec::new(),
            warning: WARNING.to_owned(),
            quote,
        })
    }

    /// Fails while an earlier transaction may yet succeed: the next would be paid for, and fail.
    fn review_pending(&self, ledger: &Ledger, link: Word) -> Result<Option<String>, Failure> {
        let pending = self.store().note::<Pending>(PENDING)?.filter(|it| it.after == link);
        let Some(hash) = pending.and_then(|it| it.hash) else { return Ok(None) };
        match ledger.node.fate(hash)? {
            Fate::Pending => Err(ChainError::Pending(hash).into()),
            fate => Ok(fate
                .receipt(hash)
                .err()
                .map(|error| format!("This is a new try, since {error}."))),
        }
    }

    /// The chosen cards that are this owner's, hold no secret and are not on the chain.
    fn mintable(
        &self,
        request: &PrepareMint,
        view: &View,
        notices: &mut Vec<String>,
    ) -> Result<Vec<Found>, Failure> {
        let (owner, screen, ids) = (Actor::owner(), self.screen()?, &request.ids);
        let found: Vec<Found> = self.with_memory(|memory| match ids.is_empty() {
            _ if request.no_cards => Ok(Vec::new()),
            true => Ok(memory.list(&owner, &Filter::default(), 0, usize::MAX).cards),
            false => ids.iter().map(|id| memory.get(&owner, memory.resolve(&owner, id)?)).collect(),
        })?;
        let (mut seen, mut cards) = (BTreeSet::new(), Vec::new());
        for found in
            found.into_iter().filter(|it| !view.cards.contains_key(&it.id) && seen.insert(it.id))
        {
            // A value may have been stored after the card that holds it.
            let refusal = match (found.shelf(), screen.admit(Card::clone(&found.card))) {
                (None, _) if ids.is_empty() => continue,
                (None, _) => Failure::denied("it is another owner's", "Ask them to mint it."),
                (_, Err(error)) => error.into(),
                // Another device has forgotten it, and no remote has told this one.
                _ if ids.is_empty() && view.withdrawn.contains(&found.id) => Failure::no(
                    "it was withdrawn from the chain, and is minted again only by its id",
                    "",
                ),
                (_, Ok(_)) => {
                    cards.push(found);
                    continue;
                }
            };
            let message = format!("the card {} is not minted: {refusal}", found.id);
            if !ids.is_empty() {
                return Err(Failure { message, ..refusal });
            }
            notices.push(format!("warning: {message}"));
        }
        Ok(cards)
    }

    fn receipt_heads(&self) -> Result<Vec<Anchor>, Failure> {
        let store = self.store();
        store.sign_heads()?;
        let audit = store.spaces(SpaceKind::Audit);
        let heads = store.heads()?.into_iter();
        let own = heads
            .filter(|it| store.writes_to(it.log) && audit.iter().any(|space| space.id == it.space));
        Ok(own.map(|head| Anchor::new(head.log, head.size, head.root)).collect())
    }

    fn readers_of(&self, spaces: &[SpaceId]) -> Vec<CardReader> {
        let store = self.store();
        let readers = store.members().into_iter().filter(|member| {
            let reads = |space: &SpaceId| {
                member.role == Role::Device || store.is_reader(member.fingerprint, *space)
            };
            !member.revoked && spaces.iter().any(reads)
        });
        readers.map(CardReader::from).collect()
    }
}

fn nothing_to_mint(held_back: usize, notices: &[String]) -> Failure {
    match held_back {
        0 if !notices.is_empty() => Failure::no("there is nothing to mint", notices.join("\n")),
        0 => Failure::no(
            "there is nothing to mint",
            "`tacita memory list` shows what is on the chain already.",
        ),
        _ => Failure::usage(
            "only public cards are left, and those need a confirmation of their own",
            "Pass `--public` to let anyone read them for ever, or run `tacita memory edit ID --private`.",
        ),
    }
}
