//! The daemon's side of a chain: its settings, and keeping the home in step with it. Nothing here signs a transaction.

mod mint;
mod proposals;

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use tacita_chain::{ChainError, Head, Ledger, News, Node, Settings, View};
use tacita_memory::{Actor, Card, CardId, Shown};
use tacita_store::{Progress, SpaceKind};

use crate::Failure;
use crate::protocol::{
    ChainStatus, ChainSynced, GetChain, GetChainSettings, SetChain, SyncChain, VerifyChainAnchors,
};
use crate::service::Session;

/// Held by whoever changes what is remembered of the chain.
static TURN: Mutex<()> = Mutex::new(());

impl Session<'_> {
    pub(crate) fn chain_settings(&self, _: GetChainSettings) -> Result<Option<Settings>, Failure> {
        Ok(Settings::load(self.store())?)
    }

    pub(crate) fn chain_status(&self, _: GetChain) -> Result<Option<ChainStatus>, Failure> {
        let Some(settings) = Settings::load(self.store())? else { return Ok(None) };
        let view = self.last_view(&settings)?;
        Ok(Some(ChainStatus {
            chain_id: settings.chain_id,
            node: settings.rpc.host(),
            contract: settings.contract,
            wallet: settings.wallet,
            has_signer: settings.signer.is_some(),
            entries: view.head.count,
            cards: view.cards.len(),
        }))
    }

    pub(crate) fn set_chain(
        &self,
        SetChain(settings): SetChain,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let _turn = self.chain_turn(progress)?;
        if let Some(settings) = &settings {
            let node = Node::connect(settings)?;
            settings.contract.map_or(Ok(()), |contract| node.check_code(contract))?;
        }
        self.record_change(
            if settings.is_some() { "chain set" } else { "chain unset" }.to_owned(),
        )?;
        Ok(Settings::save(settings.as_ref(), self.store())?)
    }

    pub(crate) fn sync_chain(
        &self,
        request: SyncChain,
        progress: &Progress,
    ) -> Result<ChainSynced, Failure> {
        let _turn = self.chain_turn(progress)?;
        let mut settings = self.chain()?;
        settings.wallet = request.wallet.or(settings.wallet);
        let (ledger, mut synced) = (Ledger::connect(&settings)?, ChainSynced::default());
        let own = self.follow_chain(&settings, &ledger, request.adopt, &mut synced, progress)?;
        let (mut faults, mut closed, mut unclaimed) = (own.faults, own.closed, own.foreign as u64);
        for guest in self.received().memories().iter().map(|it| &*it.store) {
            let mut view = View::load(guest, &settings)?;
            let news = view.follow(guest, &ledger, progress)?;
            synced.notices.extend(losses(&news));
            if let doubted @ 1.. = news.doubted.len() {
                synced.notices.push(format!(
                    "Not taken, since their author is revoked: {doubted} of the cards."
                ));
            }
            // The chain may just have told of this reader's revocation.
            if guest.check_standing().is_ok() {
                let cards = news.cards.into_iter().map(|it| (it.id, it.card)).collect();
                synced.added += self
                    .with_memory(|memory| memory.receive_minted(guest, cards, &news.withdrawn))?;
                synced.cards += view.cards.len();
            }
            view.save(guest, &settings)?;
            (closed, unclaimed) = (closed + view.closed, unclaimed.min(view.foreign as u64));
            faults.append(&mut view.faults);
        }
        self.reload()?;
        if closed > 0 {
            synced.notices.push(format!(
                "Sealed to other readers, and not opened: {closed} of the batches' parts."
            ));
        }
        if unclaimed > 0 {
            synced.notices.push(format!("Of an owner who shares nothing with you, and not opened: {unclaimed} of the batches."));
        }
        check_faults(&faults)?;
        Ok(ChainSynced { rpc_calls: ledger.node.calls(), ..synced })
    }

    /// Whether a wallet's list is set, which a sync of everything then reads too.
    pub(crate) fn follows_chain(&self) -> Result<bool, Failure> {
        Ok(Settings::load(self.store())?.is_some_and(|it| it.contract.and(it.wallet).is_some()))
    }

    pub(crate) fn verify_chain_anchors(
        &self,
        _: VerifyChainAnchors,
        progress: &Progress,
    ) -> Result<u64, Failure> {
        let (_turn, settings) = (self.chain_turn(progress)?, self.chain()?);
        let mut synced = ChainSynced::default();
        let view =
            self.follow_own(&settings, &Ledger::connect(&settings)?, &mut synced, progress)?;
        check_faults(&view.faults)?;
        let mut covered = BTreeMap::new();
        for anchor in &view.anchors {
            if self.store().root_at(anchor.log(), anchor.size)? != Some(anchor.root) {
                return Err(Failure::no(
                    format!(
                        "this home does not hold the {} receipts that it anchored on the chain",
                        anchor.size
                    ),
                    "It was put back to an earlier copy, or its log was rewritten. Keep it as evidence.",
                ));
            }
            covered.insert(anchor.log(), anchor.size);
        }
        if covered.is_empty() {
            return Err(Failure::no(
                "the node shows no anchor of this device",
                "`tacita chain anchor` makes one.",
            ));
        }
        Ok(covered.values().sum())
    }

    /// The public payloads in the list of `wallet`, oldest first. The caller verifies them.
    pub(crate) fn chain_payloads(
        &self,
        wallet: &str,
        progress: &Progress,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let ledger = Ledger::connect(&Settings { wallet: Some(wallet.parse()?), ..self.chain()? })?;
        Ok(tacita_chain::public_payloads(&ledger.entries(Head::default(), progress)?))
    }

    /// Gives each of `cards` that is on the chain its number.
    pub(crate) fn mark_minted(&self, cards: &mut [Shown]) -> Result<(), Failure> {
        if let Some(settings) = Settings::load(self.store())? {
            let numbers: BTreeMap<CardId, u64> = self.last_view(&settings)?.cards;
            cards.iter_mut().for_each(|card| card.minted = numbers.get(&card.id).copied());
        }
        Ok(())
    }

    pub(crate) fn chain(&self) -> Result<Settings, Failure> {
        Settings::load(self.store())?.ok_or_else(|| {
            Failure::usage(
                "no chain is set",
                "The owner can run `tacita chain set --rpc URL --chain-id ID`.",
            )
        })
    }

    fn chain_turn(&self, progress: &Progress) -> Result<MutexGuard<'static, ()>, Failure> {
        if !self.store().is_admin() {
            return Err(Failure::denied(
                "only the owner's devices use a chain",
                "Ask the owner to do it.",
            ));
        }
        crate::lock::wait_for(&TURN, progress)
    }

    fn last_view(&self, settings: &Settings) -> Result<View, Failure> {
        match View::load(self.store(), settings) {
            Err(ChainError::Unset(_)) => Ok(View::default()),
            view => Ok(view?),
        }
    }

    /// Takes in this owner's new batches. The caller holds the turn.
    fn follow_own(
        &self,
        settings: &Settings,
        ledger: &Ledger,
        synced: &mut ChainSynced,
        progress: &Progress,
    ) -> Result<View, Failure> {
        self.follow_chain(settings, ledger, false, synced, progress)
    }

    /// The same, and if it `adopts` with the cards of revoked devices.
    fn follow_chain(
        &self,
        settings: &Settings,
        ledger: &Ledger,
        adopts: bool,
        synced: &mut ChainSynced,
        progress: &Progress,
    ) -> Result<View, Failure> {
        let store = self.store();
        let mut view = View::load(store, settings)?;
        let news = view.follow(store, ledger, progress)?;
        synced.notices.extend(losses(&news));
        let arrivals = news.cards.iter().chain(news.doubted.iter().filter(|_| adopts));
        let (screen, shelves, arrived) =
            (self.screen()?, store.spaces(SpaceKind::Memory), arrivals.clone().count());
        let cards = Vec::from_iter(arrivals.filter_map(|it| {
            let shelf = shelves.iter().find(|shelf| shelf.id == it.space)?;
            Some((shelf.name.clone(), it.id, screen.admit(it.card.clone()).ok()?))
        }));
        if cards.len() < arrived {
            let refused = arrived - cards.len();
            synced.notices.push(format!(
                "Not taken, since they hold what is now known as a secret: {refused} of the cards."
            ));
        }
        if let Some(id_key) = news.id_key {
            synced.added += self.with_memory(|memory| memory.take_minted(store, id_key, cards))?;
        }
        let strays =
            self.with_memory(|memory| {
                let held = |id| memory.get(&Actor::owner(), id).ok();
                let doubted = news.doubted.iter().filter(|it| !memory.is_withdrawn(it.id));
                Ok(Vec::from_iter(doubted.filter(|it| {
                    held(it.id).is_none_or(|held| !say_the_same(&held.card, &it.card))
                })))
            })?;
        strays.iter().for_each(|stray| view.disown(stray));
        if !strays.is_empty() {
            synced.notices.push(format!(
                "warning: a revoked device minted {} of the cards, which this home does not hold as they are. The next mint or anchor \
                 withdraws them for good. If they are yours, first run `tacita chain sync --adopt`.",
                strays.len()
            ));
        }
        view.save(store, settings)?;
        (synced.entries, synced.cards) = (view.head.count, view.cards.len());
        Ok(view)
    }
}

/// In all that a model is told of a card, and where.
fn say_the_same(a: &Card, b: &Card) -> bool {
    (&a.text, &a.title, &a.tags, &a.scope, a.trust)
        == (&b.text, &b.title, &b.tags, &b.scope, b.trust)
}

fn losses(News { lost, .. }: &News) -> Option<String> {
    (*lost > 0).then(|| {
        format!(
            "warning: the node no longer shows {lost} of the entries seen before. The chain was reorganised, or the node \
             lags or withholds them. Their cards stay in this home, and count as not minted."
        )
    })
}

fn check_faults(faults: &[String]) -> Result<(), Failure> {
    let Some(first) = faults.first() else { return Ok(()) };
    Err(Failure::no(
        format!(
            "the node shows an altered or forged batch, and none of its cards was taken ({first})"
        ),
        "Use another node: `tacita chain set --rpc URL`. If that shows the same, someone else has used the wallet.",
    ))
}

impl From<ChainError> for Failure {
    fn from(error: ChainError) -> Self {
        Self::new(error.class().into(), &error, error.next_step())
    }
}
