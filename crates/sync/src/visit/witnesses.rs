//! Holding a remote to what other devices saw there, and saying what this one sees.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tacita_store::{LogId, SpaceId, SpaceKind, StoreError};

use super::{Visit, control};
use crate::FaultKind;
use crate::error::Result;
use crate::layout::{Contents, Statement, Witness};

impl Visit<'_> {
    /// Returns the largest size that a witness gives for each log.
    pub(super) fn survey_witnesses(&mut self, contents: &Contents) -> Result<BTreeMap<LogId, u64>> {
        let (mut quoted, mut control) = (BTreeMap::new(), BTreeSet::new());
        for (&space, witnesses) in &contents.witnesses {
            for witness in witnesses {
                let Some(statement) = self.read_witness(space, witness)? else { continue };
                let time = Timestamp::from_second(statement.time).ok();
                self.report.newest = self.report.newest.max(time);
                control.extend(statement.control);
                self.witnessed.extend(statement.key_log);
                for (log, size) in statement.logs {
                    let largest = quoted.entry(log).or_default();
                    *largest = size.max(*largest);
                }
            }
        }
        if !self.store.is_admin() {
            // Its witness may be from before it lost a space.
            let logs = self.store.all_spaces().into_iter().flat_map(|it| self.store.logs(it.1.id));
            let logs: BTreeSet<_> = logs.map(|log| log.id).collect();
            quoted.retain(|log, _| logs.contains(log));
        }
        self.check_sequences(contents);
        self.check_control(&control)?;
        // Without its first epoch a space looks like a stranger's, and so does the witness in it.
        if self.report.newest.is_none()
            && self.memory.last_sync.is_none()
            && let Some(name) = contents.foreign.iter().find(|name| name.contains("/witness/"))
        {
            self.fault(FaultKind::Incomplete, format!("no intact control record opens {name}"));
        }
        Ok(quoted)
    }

    fn read_witness(&mut self, space: SpaceId, witness: &Witness) -> Result<Option<Statement>> {
        let bytes = self.fetch(&witness.name, &witness.digest, Witness::LARGEST)?;
        let opened = bytes.map(|bytes| witness.open(self.store, space, &bytes)).transpose()?;
        let statement = opened.flatten();
        if statement.is_none() {
            self.damaged.insert(witness.name.clone());
            self.altered(&witness.name, true);
        }
        Ok(statement)
    }

    fn check_sequences(&mut self, contents: &Contents) {
        let found: BTreeMap<_, _> = (contents.witnesses.keys())
            .map(|space| (space.to_string(), newest(contents, *space)))
            .collect();
        for (space, known) in self.memory.witnesses.clone() {
            match found.get(&space) {
                None => self.fault(FaultKind::Lost, format!("the witness in {space}")),
                Some(found) if *found < known => self.fault(
                    FaultKind::WentBack,
                    format!("it is at write {found} of a device that had made {known}"),
                ),
                Some(_) => {}
            }
        }
        for (space, found) in found {
            let known = self.memory.witnesses.entry(space).or_default();
            *known = found.max(*known);
        }
    }

    fn check_control(&mut self, quoted: &BTreeSet<String>) -> Result<()> {
        let held: BTreeSet<_> = control::held(self.store)?.into_iter().map(|it| it.0).collect();
        for name in quoted {
            match (self.listing.contains_key(name), held.contains(name)) {
                (false, true) => self.fault(FaultKind::Lost, name),
                (false, false) => self.fault(FaultKind::Incomplete, format!("{name} is gone")),
                (true, false) if self.damaged.contains(name) => self.altered(name, false),
                (true, _) => {}
            }
        }
        Ok(())
    }

    /// A member's witness lies in the space of its receipts. A guest has neither.
    pub(super) fn witness_space(&self) -> Result<Option<SpaceId>> {
        match self.store.space(SpaceKind::Audit, &self.store.device().to_string()) {
            Err(StoreError::Forbidden(_)) => Ok(None),
            space => Ok(Some(space?)),
        }
    }

    /// Whether a sync that sent nothing has a witness to write: after an anchoring, or after a
    /// sync that was killed.
    pub(super) fn owes_witness(
        &self,
        contents: &Contents,
        quoted: &BTreeMap<LogId, u64>,
    ) -> Result<bool> {
        let is_quoted = |(log, size): (&String, &u64)| {
            log.parse().is_ok_and(|log: LogId| quoted.get(&log) >= Some(size))
        };
        let Some(space) = self.witness_space()? else { return Ok(false) };
        let own = contents.witnesses.get(&space);
        Ok(own.is_none_or(|own| own.len() > 1) || !self.memory.logs.iter().all(is_quoted))
    }

    /// Writes this device's witness, and stands in for each that is damaged or lost, or for `all`.
    pub(super) fn send_witnesses(&mut self, contents: &Contents, all: bool) -> Result<()> {
        let Some(own) = self.witness_space()? else { return Ok(()) };
        for space in self.store.spaces(SpaceKind::Audit).into_iter().map(|space| space.id) {
            let Some(&known) = self.memory.witnesses.get(&space.to_string()) else { continue };
            let mut listed = contents.witnesses.get(&space).into_iter().flatten();
            let is_due = all
                || newest(contents, space) < known
                || listed.any(|witness| self.damaged.contains(&witness.name));
            if is_due && space != own {
                self.room_permitting(space, |visit| visit.send_witness(space, contents))?;
            }
        }
        self.room_permitting(own, |visit| visit.send_witness(own, contents)).map(drop)
    }

    fn send_witness(&mut self, space: SpaceId, contents: &Contents) -> Result<()> {
        let held = control::held(self.store)?.into_iter().map(|(name, _)| name);
        let logs =
            self.memory.logs.iter().filter_map(|(log, size)| Some((log.parse().ok()?, *size)));
        let statement = Statement {
            time: Timestamp::now().as_second(),
            control: held.filter(|name| self.seen.has(name)).collect(),
            logs: logs.collect(),
            key_log: self.checkpoint_to_quote()?,
        };
        let known = self.memory.witnesses.get(&space.to_string()).copied().unwrap_or(0);
        let sequence = known.saturating_add(1);
        let (name, bytes) = Witness::seal(self.store, space, sequence, &statement)?;
        self.link.put(&name, &bytes)?;
        self.memory.witnesses.insert(space.to_string(), sequence);
        let mut former = contents.witnesses.get(&space).into_iter().flatten();
        former.try_for_each(|witness| self.link.delete(&witness.name))
    }
}

fn newest(contents: &Contents, space: SpaceId) -> u64 {
    contents.witnesses.get(&space).into_iter().flatten().map(|it| it.sequence).max().unwrap_or(0)
}
