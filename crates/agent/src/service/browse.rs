//! Receipts and secrets as the pages list them, and the room that the home takes.

use std::path::Path;
use std::{fs, io};

use tacita_audit::Entry;
use tacita_vault::Label;

use super::Session;
use crate::Failure;
use crate::protocol::{
    BrowseReceipts, BrowseSecrets, BrowsedReceipts, CheckPasted, DayTally, ListSecrets,
    ListedSecret, MeasureHome, SecretInfo, TallyReceipts,
};

impl Session<'_> {
    pub(crate) fn browse_receipts(
        &self,
        BrowseReceipts { wanted, from }: BrowseReceipts,
    ) -> Result<BrowsedReceipts, Failure> {
        Ok(self.audit().browse(&wanted, from.as_ref())?)
    }

    pub(crate) fn tally_receipts(
        &self,
        TallyReceipts(days): TallyReceipts,
    ) -> Result<Vec<DayTally>, Failure> {
        let recent = self.audit().digest()?.last_days(days);
        Ok(recent.map(|(day, counts)| DayTally { day, counts }).collect())
    }

    pub(crate) fn check_pasted(
        &self,
        CheckPasted(pasted): CheckPasted,
    ) -> Result<Option<Entry>, Failure> {
        Ok(self.audit().find_pasted(pasted.expose())?)
    }

    pub(crate) fn browse_secrets(&self, _: BrowseSecrets) -> Result<Vec<ListedSecret>, Failure> {
        let uses = self.audit().digest()?.last_used;
        let listed = |secret: SecretInfo| {
            let label = Label { project: secret.project.clone(), name: secret.name.clone() };
            ListedSecret { last_used: uses.get(&label.to_string()).copied(), secret }
        };
        Ok(self.list_secrets(ListSecrets::default())?.into_iter().map(listed).collect())
    }

    pub(crate) fn measure_home(&self, _: MeasureHome) -> Result<u64, Failure> {
        size(self.home().path()).map_err(|error| Failure::io("measure the home", &error))
    }
}

/// Drafts come and go meanwhile, so what is gone counts as nothing.
fn size(folder: &Path) -> io::Result<u64> {
    let entries = fs::read_dir(folder)?.flatten();
    let sizes = entries.filter_map(|entry| match entry.metadata().ok()? {
        found if found.is_dir() => size(&entry.path()).ok(),
        found => Some(found.len()),
    });
    Ok(sizes.sum())
}
