//! `tacita chain requests|approve|decline`

use serde_json::json;
use tacita_agent::protocol::{
    AnswerProposal, CardSelection, ListProposals, OfferShare, Proposal, SendCards, Shareable, Wish,
};
use tacita_agent::{AgentName, Failure};
use tacita_chain::Settings;

use crate::commands::share::offer;
use crate::commands::{Outcome, memory};
use crate::context::Context;
use crate::output::{self, join};

pub(super) fn list(context: &Context) -> Outcome {
    let requests = context.client()?.call(&ListProposals)?;
    context.report(&json!({ "requests": requests }), || match requests.is_empty() {
        true => "No agent is waiting for an answer.".to_owned(),
        false => output::table(requests.iter().map(|it| [it.id.clone(), describe(it)])),
    })
}

pub(super) fn approve(context: &Context, id: &str) -> Outcome {
    let proposal = find(context, id)?;
    output::note(&describe(&proposal));
    for card in &proposal.cards {
        output::note(&format!("{}  {}  {:?}", card.id, card.title, card.text));
    }
    context.confirm(
        "Approve?",
        Failure::usage("the request was not approved", "Pass `--yes` to confirm."),
    )?;
    let Proposal { id, agent, wish, .. } = proposal;
    // One that cannot be carried out stays on the list.
    let status = carry_out(context, agent, wish)?;
    context.client()?.call(&AnswerProposal { id, approved: true })?;
    Ok(status)
}

fn carry_out(context: &Context, agent: Option<AgentName>, wish: Wish) -> Outcome {
    match wish {
        Wish::SetWallet(wallet) => super::set(
            context,
            Some(Settings { wallet: Some(wallet), ..super::settings(context)? }),
        ),
        Wish::Pair(name) => {
            let (what, with) = (Shareable::Memory([agent].into()), name.to_string());
            offer::invite(
                context,
                &OfferShare { what, with, write: false, remote: None, valid_minutes: None },
            )
        }
        Wish::Send(ids) => {
            let ids = ids.into_iter().map(String::from).collect();
            memory::link::send(
                context,
                &SendCards { ids, among: CardSelection::default(), remote: None },
                false,
            )
        }
    }
}

pub(super) fn decline(context: &Context, id: &str) -> Outcome {
    let id = find(context, id)?.id;
    context.client()?.call(&AnswerProposal { id: id.clone(), approved: false })?;
    context.report(&json!({ "declined": id }), || "Declined.".to_owned())
}

fn find(context: &Context, id: &str) -> Result<Proposal, Failure> {
    let mut requests = context.client()?.call(&ListProposals)?.into_iter();
    (requests.find(|it| it.id.eq_ignore_ascii_case(id.trim()))).ok_or_else(|| {
        Failure::usage("there is no such request", "`tacita chain requests` lists them.")
    })
}

fn describe(Proposal { agent, wish, .. }: &Proposal) -> String {
    let who = agent.as_ref().map_or("An agent".to_owned(), |agent| format!("The agent {agent}"));
    let whose = if agent.is_some() { "its" } else { "your" };
    match wish {
        Wish::SetWallet(wallet) => format!("{who} asks to mint from and read the wallet {wallet}."),
        Wish::Pair(name) => format!(
            "{who} asks to let a reader named {name} read all of {whose} cards, present and future."
        ),
        Wish::Send(ids) => {
            format!("{who} asks for a link that gives its holder the cards {}.", join(ids))
        }
    }
}
