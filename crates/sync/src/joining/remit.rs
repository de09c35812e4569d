//! An agent's terms in the owner's words, and the rights on spaces that they come to.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::{
    Access, Denied, Fingerprint, Member, Rights, Role, SpaceId, SpaceKind, Store, StoreError,
    agent_project,
};

use super::{JoinError, Offer};
use crate::error::Result;

const DAY: i64 = 24 * 60 * 60;
/// How many seconds an agent's lease lasts, unless the owner chooses otherwise.
pub const DEFAULT_LEASE: i64 = 30 * DAY;
/// How long before its end a lease is warned of.
const WARNING: i64 = 7 * DAY;
const OWNERS_SHELF: &str = "(owner)";
/// The part of a project that other people were given too.
const SHARED_PART: &str = "/shared";

/// What an agent may do. It always reads what it stored itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remit {
    /// To store files, cards, snapshots and secrets of its own.
    pub add: bool,
    /// To erase those, and to replace what the owner put among them.
    pub delete: bool,
    /// To send them to outsiders.
    pub share: bool,
    /// The owner's projects whose secrets it may use. `global` names those outside any.
    pub projects: BTreeSet<String>,
    /// Whether it may recall the owner's own cards.
    pub memory: bool,
}

/// Where a member stands in its lease.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// It has no lease, or over 7 days of it left.
    #[default]
    Active,
    /// Its lease ends within 7 days.
    Expiring,
    /// Its lease has ended. It may read for 7 more days.
    Paused,
    /// It may neither read nor write until it is renewed.
    Lapsed,
    /// It is shut out for good.
    Revoked,
}

impl Phase {
    /// The phase of `access` at `now`.
    pub fn of(access: &Access, now: Timestamp) -> Self {
        let now = now.as_second();
        match access.check_writing(now) {
            Err(Denied::Revoked) => Self::Revoked,
            Err(Denied::Paused { .. }) => Self::Paused,
            Err(_) => Self::Lapsed,
            Ok(()) if access.check_writing(now + WARNING).is_err() => Self::Expiring,
            Ok(()) => Self::Active,
        }
    }
}

impl Remit {
    /// The terms that the agent `member` has now.
    pub fn of(store: &Store, member: &Member) -> Option<Self> {
        let name = member.name.as_deref().filter(|_| member.role == Role::Agent)?;
        let (rights, mut remit) = (store.access(member.fingerprint)?.rights()?, Self::default());
        for (kind, space) in store.all_spaces() {
            let Some(rights) = rights.get(&space.id) else { continue };
            match kind {
                SpaceKind::Drive if space.name == name => {
                    [remit.add, remit.delete, remit.share] =
                        [Rights::ADD, Rights::DELETE, Rights::SHARE].map(|it| rights.include(it));
                }
                SpaceKind::Memory if space.name == OWNERS_SHELF => remit.memory = true,
                SpaceKind::Secrets if space.name != agent_project(name) => {
                    remit.projects.insert(space.name.trim_end_matches(SHARED_PART).to_owned());
                }
                _ => {}
            }
        }
        Some(remit)
    }

    /// These terms as an offer to a new agent.
    pub fn offer(&self, store: &Store, name: &str, lease_seconds: Option<i64>) -> Result<Offer> {
        let (name, rights, own) = (name.to_owned(), self.readable(store)?, Some(self.own()));
        Ok(Offer { name, role: Role::Agent, rights, own, lease_seconds })
    }

    /// Its rights on what it stores itself.
    pub fn own(&self) -> Rights {
        [(self.add, Rights::ADD), (self.delete, Rights::DELETE), (self.share, Rights::SHARE)]
            .into_iter()
            .filter(|(is_given, _)| *is_given)
            .fold(Rights::READ, |all, (_, right)| all | right)
    }

    fn readable(&self, store: &Store) -> Result<BTreeMap<SpaceId, Rights>> {
        let mut spaces = Vec::new();
        for project in &self.projects {
            let parts = [project.clone(), format!("{project}{SHARED_PART}")];
            let found = parts.map(|name| store.spaces_named(SpaceKind::Secrets, &name)).concat();
            if found.is_empty() || project.contains('/') {
                return Err(JoinError::NoProject(project.clone()).into());
            }
            spaces.extend(found);
        }
        if self.memory {
            store.space(SpaceKind::Memory, OWNERS_SHELF)?;
            spaces.extend(store.spaces_named(SpaceKind::Memory, OWNERS_SHELF));
        }
        Ok(spaces.into_iter().map(|space| (space, Rights::READ)).collect())
    }
}

/// Gives `member` a lease that ends at `expires`, and an agent the terms `remit` if there are any.
/// Nothing else about it changes.
pub fn amend(
    store: &Store,
    member: Fingerprint,
    remit: Option<&Remit>,
    expires: Option<Timestamp>,
) -> Result<()> {
    let rights = match remit {
        None => store.access(member).and_then(|access| access.rights()).unwrap_or_default(),
        Some(remit) => {
            let found = store.members().into_iter().find(|it| it.fingerprint == member);
            let Member { name, role, .. } = found.ok_or(StoreError::UnknownMember(member))?;
            let name = name.filter(|_| role == Role::Agent).ok_or(JoinError::NoAgent)?;
            let mut rights = remit.readable(store)?;
            rights.extend(store.agent_spaces(&name, member, remit.own())?);
            rights
        }
    };
    Ok(store.amend(member, rights, expires.map(Timestamp::as_second))?)
}
