//! Reading the spaces that a project's secrets can lie in.
//!
//! | Space | Holds |
//! | --- | --- |
//! | `P` | What the owner's devices and agents write |
//! | `P/shared` | Once `P` is shared: copies of those for the guests, and what the guests write |
//! | `P/personal` | Overrides, which no guest is given and no other owner sees |
//!
//! The first two have one history. A project of another owner's is that owner's `P/shared`, in a guest store.

use std::collections::BTreeMap;
use std::sync::Arc;

use tacita_store::{Record, Space, SpaceId, SpaceKind, Store};

use crate::allowance::Spent;
use crate::change::check_value;
use crate::history::History;
use crate::record::{self, SECRET};
use crate::secret::Filed;
use crate::{GLOBAL, Label, ProjectName, Revision, Secret, VaultError};

const SHARED: &str = "shared";
const PERSONAL: &str = "personal";

/// Another owner's project.
#[derive(Clone)]
pub struct Received {
    /// Its name here.
    pub project: ProjectName,
    /// The store that holds it.
    pub store: Arc<Store>,
    /// Its space there.
    pub space: SpaceId,
    /// Whether this home may change it.
    pub is_writable: bool,
    /// Whether its owner has ended the share. Its values are then masked, and no longer used.
    pub is_ended: bool,
}

/// Every secret's history, by layer.
#[derive(Default)]
pub(crate) struct Layers {
    pub(crate) common: Histories,
    pub(crate) personal: Histories,
    pub(crate) ended: Histories,
    /// The spaces through which this owner's projects are shared.
    pub(crate) given: BTreeMap<ProjectName, Vec<SpaceId>>,
}

#[derive(Default)]
pub(crate) struct Histories(BTreeMap<Label, History<Filed>>);

/// Whose records a space may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Own,
    Given,
    Received,
}

/// The project whose guests read the space of this name, if it is such a space.
pub fn shared_project(space_name: &str) -> Option<ProjectName> {
    space_name.strip_suffix(SHARED)?.strip_suffix('/')?.parse().ok()
}

pub(crate) fn shared_space(project: &ProjectName) -> String {
    format!("{project}/{SHARED}")
}

pub(crate) fn personal_space(project: &ProjectName) -> String {
    format!("{project}/{PERSONAL}")
}

impl Layers {
    pub(crate) fn read(store: &Store, received: &[Received]) -> Result<Self, VaultError> {
        let mut layers = Self::default();
        for Space { id, name } in store.spaces(SpaceKind::Secrets) {
            let (name, layer) = name.split_once('/').unwrap_or((&name, ""));
            let project = (name != GLOBAL).then(|| name.parse::<ProjectName>()).transpose()?;
            // Should devices have made and accepted a project of one name at once, this owner's values stay private.
            let is_taken =
                received.iter().any(|it| !it.is_ended && Some(&it.project) == project.as_ref());
            match (layer, &project) {
                ("", _) if !is_taken => layers.common.read(store, id, project, Reach::Own)?,
                (SHARED, Some(given)) if !is_taken => {
                    layers.given.entry(given.clone()).or_default().push(id);
                    layers.common.read(store, id, project, Reach::Given)?;
                }
                (SHARED, Some(_)) => layers.ended.read(store, id, project, Reach::Given)?,
                ("" | PERSONAL, Some(_)) => layers.personal.read(store, id, project, Reach::Own)?,
                _ => return Err(VaultError::Newer(SECRET.to_owned())),
            }
        }
        for Received { project, store, space, is_ended, .. } in received {
            let layer = if *is_ended { &mut layers.ended } else { &mut layers.common };
            layer.read(store, *space, Some(project.clone()), Reach::Received)?;
        }
        Ok(layers)
    }
}

impl Histories {
    pub(crate) fn fold(self) -> BTreeMap<Label, Secret> {
        self.0
            .into_iter()
            .map(|(label, history)| {
                let secret = Secret::fold(label.name.as_str(), history);
                (label, secret)
            })
            .collect()
    }

    fn read(
        &mut self,
        store: &Store,
        space: SpaceId,
        project: Option<ProjectName>,
        reach: Reach,
    ) -> Result<(), VaultError> {
        let members = if reach == Reach::Given { store.members() } else { Vec::new() };
        let mut spent = Spent::default();
        store.read(space, |stored| {
            if !spent.admits(&stored) {
                return Ok(());
            }
            // An agent's own machine obeys the rules that it has set for itself.
            let by_admin =
                stored.by_admin || (reach == Reach::Own && stored.author == store.device());
            let is_the_owners = by_admin && reach != Reach::Received;
            let (label, mut revision) = match parse(&stored, project.clone()) {
                Ok(parsed) if is_the_owners || is_harmless(&parsed) => parsed,
                Err(error) if is_the_owners => return Err(error),
                // Nobody else gets to close the vault with a record that it cannot read.
                _ => return Ok(()),
            };
            let mut replaces = stored.replaces;
            let follows = std::mem::take(&mut revision.follows);
            if reach != Reach::Own {
                replaces.extend(
                    follows.iter().filter_map(|it| it.parse::<tacita_store::Version>().ok()),
                );
                let author = members.iter().find(|it| it.fingerprint == stored.author && !by_admin);
                revision.agent = author.and_then(|member| member.name.clone());
                // `secret refresh` runs a source.
                revision.state.iter_mut().for_each(|state| state.source = None);
            }
            let filed = Filed { revision, by_admin, is_shared: reach != Reach::Own };
            self.0.entry(label).or_default().add(stored.version, replaces, filed);
            Ok(())
        })
    }
}

fn parse(stored: &Record, project: Option<ProjectName>) -> Result<(Label, Revision), VaultError> {
    Ok((Label { project, name: stored.id.parse()? }, record::decode(stored, SECRET)?))
}

fn is_harmless((label, revision): &(Label, Revision)) -> bool {
    !label.name.steers_programs()
        && revision.state.iter().all(|state| check_value(label, state.value.expose()).is_ok())
}
