//! Judging each log on a remote, once the home has taken in what it can.

use std::collections::{BTreeMap, BTreeSet};

use tacita_store::{LogId, Unit};

use super::Visit;
use super::download::{Place, seniority};
use super::receive::sizes;
use crate::FaultKind;
use crate::error::Result;
use crate::layout::{Contents, Segment};

/// The logs that a remote holds anything of. `None` where damage in the home hides how they compare.
pub(super) type Surveyed = BTreeMap<LogId, Option<Holding>>;

/// One log's segments on a remote.
#[derive(Default)]
pub(super) struct Holding {
    /// Those whose records the home has.
    pub(super) ours: Vec<Segment>,
    /// Those of a branch that the home has left.
    pub(super) left: Vec<Segment>,
    /// Those that go further than the home's log, or another way.
    pub(super) others: Vec<Segment>,
}

impl Holding {
    /// How far the heads that the home agrees with reach.
    pub(super) fn reach(&self) -> u64 {
        self.ours.iter().filter(|it| it.has_head).map(|it| it.end).max().unwrap_or(0)
    }

    /// The newest head, if the home does not have its records.
    pub(super) fn unknown_head(&self) -> Option<&Segment> {
        let heads = self.ours.iter().chain(&self.others).filter(|it| it.has_head);
        heads.max_by_key(|head| seniority(head)).filter(|head| self.others.contains(head))
    }

    /// The first position below `end` that no segment holds.
    fn gap(&self, end: u64) -> Option<u64> {
        let all = || self.ours.iter().chain(&self.left).chain(&self.others);
        let mut position = 0;
        while position < end {
            match all().filter(|it| it.holds(position)).map(|it| it.end).max() {
                Some(further) => position = further,
                None => return Some(position),
            }
        }
        None
    }
}

impl Visit<'_> {
    /// `expected` is how far witnesses say that each log reached.
    pub(super) fn survey_logs(
        &mut self,
        contents: &Contents,
        mut expected: BTreeMap<LogId, u64>,
    ) -> Result<Surveyed> {
        self.link.progress.begin("Checking records", Unit::Items, None);
        let mut surveyed = Surveyed::new();
        for (&place, segments) in &contents.logs {
            surveyed.insert(place.1, self.despite_damage(|visit| visit.judge(place, segments))?);
        }
        let held = sizes(&self.store.heads()?);
        for (log, known) in &self.memory.logs {
            if let Ok(log) = log.parse() {
                let largest = expected.entry(log).or_default();
                *largest = (*known).max(*largest);
            }
        }
        for log in expected.keys().chain(surveyed.keys()).copied().collect::<BTreeSet<_>>() {
            let (held, expected) = (held.get(&log).copied().unwrap_or(0), expected.get(&log));
            let nothing = Some(Holding::default());
            if let Some(holding) = surveyed.get(&log).unwrap_or(&nothing) {
                self.check_reach(log, holding, held, expected.copied().unwrap_or(0));
            }
        }
        Ok(surveyed)
    }

    /// After receiving, a head that the home still lacks is one that it could not get to.
    pub(super) fn check_all_received(&mut self, surveyed: &Surveyed) {
        for (log, holding) in surveyed {
            let Some(head) = holding.as_ref().and_then(Holding::unknown_head) else { continue };
            if self.faults.iter().all(|fault| !fault.detail.contains(&log.to_string())) {
                let detail =
                    format!("log {log} lacks records that lead to its head at {}", head.end);
                self.fault(FaultKind::Incomplete, detail);
            }
        }
    }

    fn check_reach(&mut self, log: LogId, holding: &Holding, held: u64, mut expected: u64) {
        let reach = holding.reach();
        // What was seen or quoted may have been the longer branch, whose records are elsewhere now.
        if self.left.has(log) {
            expected = expected.min(if holding.left.is_empty() { held } else { reach });
        }
        let remembered = self.memory.logs.remove(&log.to_string()).unwrap_or(0).min(expected);
        if remembered.max(reach) > 0 {
            self.memory.logs.insert(log.to_string(), remembered.max(reach));
        }
        if reach < expected && holding.unknown_head().is_none() {
            let kind = if held >= expected { FaultKind::WentBack } else { FaultKind::Incomplete };
            self.fault(
                kind,
                format!("log {log} has {reach} of the {expected} records that it had"),
            );
        }
    }

    pub(super) fn judge(
        &mut self,
        place @ (_, log): Place,
        segments: &[Segment],
    ) -> Result<Holding> {
        let mut holding = Holding::default();
        for segment in segments {
            match self.holds(log, segment)? {
                true => &mut holding.ours,
                false if self.is_left(log, segment)? => &mut holding.left,
                false => &mut holding.others,
            }
            .push(segment.clone());
        }
        let read = if self.thorough { self.verify_root(place, &holding.ours)? } else { Vec::new() };
        for segment in &holding.ours {
            if !read.contains(&segment.name) && !self.is_vouched_for(&segment.name) {
                self.fetch(&segment.name, &segment.digest, Segment::LARGEST)?;
            }
            self.remember(&segment.name);
        }
        for segment in holding.left.iter().chain(&holding.others) {
            if self.thorough {
                self.fetch(&segment.name, &segment.digest, Segment::LARGEST)?;
            }
        }
        for segment in segments {
            if self.damaged.contains(&segment.name) {
                self.altered(&segment.name, !holding.others.contains(segment));
            }
        }
        if let Some(position) = holding.gap(holding.reach()) {
            self.fault(FaultKind::Lost, format!("the segment of log {log} with record {position}"));
        }
        Ok(holding)
    }

    /// Reads the log as a new machine would, up to its signed root. Returns the segments read.
    fn verify_root(&mut self, place: Place, ours: &[Segment]) -> Result<Vec<String>> {
        if ours.iter().all(|segment| self.is_vouched_for(&segment.name)) {
            return Ok(Vec::new());
        }
        let Some(chain) = self.best_chain(ours, 0) else { return Ok(Vec::new()) };
        let is_sound = self.read_chain(place, &chain, 0, |_| Ok(()))?.is_some();
        Ok(chain.into_iter().filter(|_| is_sound).map(|segment| segment.name.clone()).collect())
    }
}
