//! Moving a memory to another owner's store.

use std::collections::{BTreeMap, HashMap, HashSet};

use tacita_store::{SpaceKind, Store, Version};

use crate::error::Result;
use crate::history::Entry;
use crate::{CardId, Memory};

impl Memory {
    /// Writes every card, correction and forgetting into `target`, which must have no memory yet. Ids stay the same.
    pub fn copy_to(&self, target: &Store) -> Result<()> {
        let mut waiting: Vec<(CardId, &Entry)> = (self.histories.iter())
            .flat_map(|history| history.entries.iter().map(|entry| (history.id, entry)))
            .collect();
        let known: HashSet<Version> = waiting.iter().map(|(_, entry)| entry.version).collect();
        let mut spaces = HashMap::new();
        for (_, entry) in &waiting {
            if !spaces.contains_key(entry.shelf()) {
                let space = target.space(SpaceKind::Memory, entry.shelf())?;
                target.append(space, vec![self.key(target)?.to_record()])?;
                spaces.insert(entry.shelf(), space);
            }
        }

        // A record gets a new version there, so it can go only after those that it replaces.
        let mut renamed: HashMap<Version, Version> = HashMap::new();
        while !waiting.is_empty() {
            let is_ready = |(_, entry): &mut (CardId, &Entry)| {
                entry.replaces.iter().all(|old| renamed.contains_key(old) || !known.contains(old))
            };
            let mut round: BTreeMap<&str, Vec<_>> = BTreeMap::new();
            for (id, entry) in waiting.extract_if(.., is_ready) {
                round.entry(entry.shelf()).or_default().push((id, entry));
            }
            for (shelf, entries) in round {
                let records = entries.iter().map(|&(id, entry)| {
                    let replaces = entry.replaces.iter().filter_map(|old| renamed.get(old));
                    entry.body.to_record(id, replaces.copied().collect())
                });
                let versions = target.append(spaces[shelf], records.collect())?;
                renamed.extend(entries.iter().map(|(_, entry)| entry.version).zip(versions));
            }
        }
        Ok(())
    }
}
