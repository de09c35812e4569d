//! How much an agent or a guest may write to one project.
//!
//! Every home masks those values, and counts them toward its own limits. So readers pass over
//! what goes beyond the allowance, and a writer that keeps the rules is refused first.

use std::collections::BTreeMap;

use tacita_store::{Fingerprint, NewRecord, Record, SpaceId, Store, Version};

use crate::VaultError;

pub(crate) const ALLOWANCE: usize = 8 << 20;
/// So that empty records count too.
const OVERHEAD: usize = 256;

/// What each author who is no device has written to one space so far.
#[derive(Default)]
pub(crate) struct Spent(BTreeMap<Fingerprint, usize>);

impl Spent {
    /// Counts `record`, and says whether it is within its author's allowance.
    pub(crate) fn admits(&mut self, record: &Record) -> bool {
        record.by_admin || self.add(record.author, &record.body)
    }

    fn add(&mut self, author: Fingerprint, body: &[u8]) -> bool {
        let spent = self.0.entry(author).or_default();
        *spent = spent.saturating_add(OVERHEAD + body.len());
        *spent <= ALLOWANCE
    }
}

/// Appends `records`, unless readers would pass over any of them.
pub(crate) fn append(
    store: &Store,
    space: SpaceId,
    records: Vec<NewRecord>,
) -> Result<Vec<Version>, VaultError> {
    if !store.is_admin() {
        let mut spent = Spent::default();
        store.read(space, |record| {
            spent.admits(&record);
            Ok::<_, VaultError>(())
        })?;
        if !records.iter().all(|record| spent.add(store.device(), &record.body)) {
            return Err(VaultError::OverAllowance);
        }
    }
    Ok(store.append(space, records)?)
}
