//! Answers the broker's questions from the vault, as one caller sees it.

use std::time::Duration;

use tacita_audit::{Decision, Event, Receipt};
use tacita_proxy::broker::{HostRule, Keeper, Note, Secret, Terms, Unavailable, Usage};
use tacita_scrub::Scrubber;
use tacita_vault::{Label, Placement, Scope, State, Vault};
use zeroize::Zeroizing;

use crate::Failure;
use crate::budget::{Budget, CALL};
use crate::daemon::Handle;
use crate::protocol::Caller;
use crate::service::Session;

/// The `tool` of the broker's receipts.
pub(super) const TOOL: &str = "broker";

/// It looks in the vault alone, so a captured value, which has no hosts, is never sent.
pub(super) struct SessionKeeper {
    daemon: Handle,
    caller: Caller,
    approved: Vec<String>,
    budget: Budget,
}

impl SessionKeeper {
    pub(super) fn new(session: &Session<'_>, approved: Vec<String>) -> Self {
        let caller =
            Caller { agent: session.agent().cloned(), folder: session.folder().to_owned() };
        Self { daemon: session.handle(), caller, approved, budget: Budget::new() }
    }

    fn ask<T>(
        &self,
        act: impl FnOnce(&Session<'_>) -> Result<T, Failure>,
    ) -> Result<T, Unavailable> {
        let answer = self.daemon.with_session(&self.caller, act);
        answer.map_err(|Failure { message, next_step, .. }| Unavailable { message, next_step })
    }

    fn look<T>(&self, look: impl FnOnce(&Vault, &Scope) -> T) -> Result<T, Unavailable> {
        self.ask(|session| session.with_scope(look))
    }
}

impl Keeper for SessionKeeper {
    /// A host that repeats requests confirms a right guess, and so does the receipt of a refusal.
    fn delay(&self) -> Duration {
        self.budget.charge(CALL / 4)
    }

    fn bound_hosts(&self) -> Result<Vec<HostRule>, Unavailable> {
        self.look(|vault, scope| {
            bound(vault, scope).flat_map(|(_, state)| host_rules(state)).collect()
        })
    }

    fn secret(&self, label: &str) -> Result<Option<Secret>, Unavailable> {
        self.look(|vault, scope| {
            let (label, state) = vault.find(scope, &label.parse().ok()?).ok()?;
            let is_open = vault.opens_hosts(scope, &label);
            let label = label.to_string();
            let unapproved = state.ask && !self.approved.contains(&label);
            let terms = Terms {
                hosts: host_rules(state).filter(|_| is_open).collect(),
                usages: usages(&state.placements),
                unapproved,
            };
            Some(Secret::new(label, Zeroizing::new(state.value.expose().to_vec()), terms))
        })
    }

    fn signing_labels(&self) -> Result<Vec<String>, Unavailable> {
        self.look(|vault, scope| {
            let keys = bound(vault, scope)
                .filter(|(_, state)| state.placements.contains(&Placement::Sigv4));
            keys.flat_map(|(label, _)| [label.to_string(), label.name.to_string()]).collect()
        })
    }

    fn scrubber(&self) -> Result<Scrubber, Unavailable> {
        self.ask(|session| session.scrubber_for(false, &[]))
    }

    fn record(&self, Note { endpoint, secrets, refused_by }: Note) -> Result<(), Unavailable> {
        self.ask(|session| {
            // The client chose these texts, and may have put a value where a name belongs.
            let scrubber = session.scrubber_for(false, &[])?;
            let scrub = |text: String| scrubber.scrub_text(&text);
            let (event, decision) = match refused_by {
                None => (Event::SecretUsed, Decision::Allowed),
                Some(_) => (Event::Refusal, Decision::Refused),
            };
            session.record(Receipt {
                tool: Some(TOOL.to_owned()),
                host: endpoint.map(|endpoint| scrub(endpoint.to_string())),
                decision: Some(decision),
                rule: refused_by.map(str::to_owned),
                secrets: secrets.into_iter().map(scrub).collect(),
                ..Receipt::new(event)
            })
        })
    }
}

/// The secrets within `scope` that have hosts.
pub(super) fn bound<'v>(
    vault: &'v Vault,
    scope: &Scope,
) -> impl Iterator<Item = (&'v Label, &'v State)> {
    vault
        .present()
        .filter(|(label, state)| !state.hosts.is_empty() && vault.opens_hosts(scope, label))
}

fn host_rules(state: &State) -> impl Iterator<Item = HostRule> {
    state.hosts.iter().filter_map(|host| host.as_str().parse().ok())
}

fn usages(placements: &[Placement]) -> Vec<Usage> {
    let opted = placements.iter().map(|placement| match placement {
        Placement::Path => Usage::Path,
        Placement::Query => Usage::Query,
        Placement::Sigv4 => Usage::Signature,
    });
    opted.chain((!placements.contains(&Placement::Sigv4)).then_some(Usage::Header)).collect()
}
