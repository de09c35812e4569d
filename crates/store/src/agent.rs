//! The spaces of an agent that has keys of its own.
//!
//! Only an admin can make a space, so all that an agent's machine will need is made as it joins.

use std::collections::BTreeMap;

use tacita_core::{Fingerprint, Rights, Role, SpaceId, SpaceKind};

use crate::Store;
use crate::error::Result;

/// The project that holds the secrets of the agent `name`.
pub fn agent_project(name: &str) -> String {
    format!("agent.{name}")
}

/// What the agent `name` has in place of the owner's space of snapshots `shelf`.
pub fn agent_snapshots(name: &str, shelf: &str) -> String {
    format!("{shelf}/{name}")
}

/// The spaces that hold what the agent `name` chooses to keep. Its memory and drive are named as a
/// local agent's are, so the owner reads them alike, and an agent that moves out keeps them.
fn belongings(name: &str) -> [(SpaceKind, String); 5] {
    [
        (SpaceKind::Secrets, agent_project(name)),
        (SpaceKind::Memory, name.to_owned()),
        (SpaceKind::Drive, name.to_owned()),
        (SpaceKind::Snapshots, agent_snapshots(name, "owner")),
        (SpaceKind::Snapshots, agent_snapshots(name, "hermes")),
    ]
}

/// The spaces without which its machine could not scrub. It always adds to them.
fn workings(name: &str, member: Fingerprint) -> [(SpaceKind, String); 4] {
    [
        (SpaceKind::Audit, member.to_string()),
        (SpaceKind::Settings, member.to_string()),
        (SpaceKind::Settings, format!("{member}/broker")),
        (SpaceKind::Captured, name.to_owned()),
    ]
}

impl Store {
    /// The name of the agent whose home this is, if it is an agent's.
    pub fn agent_name(&self) -> Option<String> {
        let catalog = self.catalog();
        if catalog.authority.access(self.device())?.role() != Role::Agent {
            return None;
        }
        let mut captured = catalog.spaces().filter(|space| space.kind() == SpaceKind::Captured);
        captured.next().map(|space| space.name().to_owned())
    }

    /// Finds or makes the spaces of the agent `name`, and returns the rights to grant on them:
    /// `own` on its belongings, which it always reads.
    pub fn agent_spaces(
        &self,
        name: &str,
        member: Fingerprint,
        own: Rights,
    ) -> Result<BTreeMap<SpaceId, Rights>> {
        let belongings = belongings(name).map(|space| (space, own | Rights::READ));
        let workings = workings(name, member).map(|space| (space, Rights::READ | Rights::ADD));
        let mut rights = BTreeMap::new();
        for ((kind, name), right) in belongings.into_iter().chain(workings) {
            self.space(kind, &name)?;
            rights.extend(self.spaces_named(kind, &name).into_iter().map(|space| (space, right)));
        }
        Ok(rights)
    }

    /// Every space of this kind and name. Two devices may each have made one.
    pub fn spaces_named(&self, kind: SpaceKind, name: &str) -> Vec<SpaceId> {
        self.spaces(kind).into_iter().filter(|it| it.name == name).map(|it| it.id).collect()
    }

    /// A space that this home has from its first day, and so the source of its lasting keys.
    pub fn first_space(&self) -> Result<SpaceId> {
        let project = self.agent_name().map(|name| agent_project(&name));
        self.space(SpaceKind::Secrets, project.as_deref().unwrap_or("global"))
    }
}
