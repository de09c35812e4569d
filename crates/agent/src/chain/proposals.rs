//! What agents ask for and only the owner does. It waits here, so no host's way of approving has to be trusted.

use serde_json::json;
use tacita_audit::{Decision, Event, Receipt};
use tacita_memory::Actor;

use super::TURN;
use crate::Failure;
use crate::lock::wait_for;
use crate::protocol::{AnswerProposal, ListProposals, Proposal, Wish};
use crate::service::Session;

const NOTE: &str = "chain/proposals";
const MOST: usize = 20;
/// Too many for an agent to find two requests with one id.
const ID_DIGITS: usize = 32;

impl Session<'_> {
    pub(crate) fn list_proposals(&self, _: ListProposals) -> Result<Vec<Proposal>, Failure> {
        let mut proposals = self.waiting()?;
        for Proposal { wish, cards, .. } in &mut proposals {
            if let Wish::Send(ids) = wish {
                *cards = self.shown(self.with_memory(|memory| {
                    Ok(ids.iter().filter_map(|id| memory.get(&Actor::owner(), *id).ok()).collect())
                })?)?;
            }
        }
        Ok(proposals)
    }

    /// Returns the id by which the owner answers.
    pub(crate) fn propose(&self, wish: Wish) -> Result<String, Failure> {
        let (_turn, agent) = (self.chain_turn(&self.progress())?, self.agent().cloned());
        let id = blake3::hash(json!([agent, wish]).to_string().as_bytes()).to_hex()[..ID_DIGITS]
            .to_owned();
        let mut proposals = self.waiting()?;
        proposals.retain(|it| it.id != id);
        if proposals.len() >= MOST {
            let message = format!("{MOST} requests are waiting already");
            return Err(Failure::denied(
                message,
                "The owner can answer them: `tacita chain requests`.",
            ));
        }
        self.record_answer(&id, Decision::Requested)?;
        proposals.push(Proposal { id: id.clone(), agent, wish, cards: Vec::new() });
        self.store().set_note(NOTE, &proposals)?;
        Ok(id)
    }

    pub(crate) fn answer_proposal(
        &self,
        AnswerProposal { id, approved }: AnswerProposal,
    ) -> Result<(), Failure> {
        let _turn = wait_for(&TURN, &self.progress())?;
        let mut proposals = self.waiting()?;
        proposals.retain(|it| it.id != id);
        self.record_answer(&id, if approved { Decision::Allowed } else { Decision::Refused })?;
        Ok(self.store().set_note(NOTE, &proposals)?)
    }

    fn waiting(&self) -> Result<Vec<Proposal>, Failure> {
        Ok(self.store().note(NOTE)?.unwrap_or_default())
    }

    fn record_answer(&self, id: &str, decision: Decision) -> Result<(), Failure> {
        let (rule, decision) = (Some(format!("chain request {id}")), Some(decision));
        self.record(Receipt { rule, decision, ..Receipt::new(Event::Approval) })
    }
}
