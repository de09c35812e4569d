//! Moving the secrets to another owner's store.

use std::collections::BTreeMap;

use tacita_store::{SpaceKind, Store, Version};

use crate::layers::personal_space;
use crate::record::{self, SECRET};
use crate::{GLOBAL, Label, ProjectName, Secret, Vault, VaultError};

impl Vault {
    /// Writes every secret, with its history and conflicts, into `target`, which must have none yet.
    ///
    /// The revisions go as they count here: there, all will bear the owner's authority. No project is shared there.
    pub fn copy_to(&self, target: &Store) -> Result<(), VaultError> {
        let in_use = self.all().map(|(label, it)| (label, it, self.is_overridden(label)));
        let beneath =
            self.beneath.iter().map(|(label, it)| (label, it, !self.is_overridden(label)));
        let mut spaces = BTreeMap::<_, Vec<_>>::new();
        for (label, secret, is_personal) in in_use.chain(beneath) {
            let name = match &label.project {
                Some(project) if is_personal => personal_space(project),
                project => project.as_ref().map_or(GLOBAL, ProjectName::as_str).to_owned(),
            };
            spaces.entry(name).or_default().push((label, secret, Vec::new()));
        }
        spaces.into_iter().try_for_each(|(name, secrets)| copy(target, &name, secrets))
    }
}

/// A record gets a new version, so it can go only after those that it replaces: each round takes every secret's next.
fn copy(
    target: &Store,
    space: &str,
    mut waiting: Vec<(&Label, &Secret, Vec<Version>)>,
) -> Result<(), VaultError> {
    let space = target.space(SpaceKind::Secrets, space)?;
    while !waiting.is_empty() {
        let records = waiting.iter().map(|(label, secret, copied)| {
            let replaces = secret.parents(copied.len()).iter().map(|it| copied[*it]).collect();
            record::encode(SECRET, label.name.as_str(), replaces, &secret.revisions()[copied.len()])
        });
        let versions = target.append(space, records.collect::<Result<_, _>>()?)?;
        waiting.iter_mut().zip(versions).for_each(|((.., copied), version)| copied.push(version));
        waiting.retain(|(_, secret, copied)| copied.len() < secret.revisions().len());
    }
    Ok(())
}
