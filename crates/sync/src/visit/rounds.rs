//! The order of a visit.

use std::collections::BTreeMap;
use std::time::Duration;

use tacita_store::{LogHead, LogId, Unit};

use super::logs::Surveyed;
use super::packs::Stock;
use super::{Purpose, Repair, Visit, limits};
use crate::error::Result;
use crate::layout::Contents;
use crate::memory::{Anchored, Remembered, Seen};
use crate::{FaultKind, Report};

/// A listing is no snapshot, so what looks like a fault may be another device at work. It is
/// believed once the listing has stopped changing, or after this many surveys.
const MOST_SURVEYS: u32 = 6;
const BETWEEN_SURVEYS: Duration = Duration::from_millis(40);
const MOST_SENDINGS: usize = 3;
const FOREIGN_NAMED: usize = 10;

/// What a survey learnt, for the sending that follows.
struct Survey {
    contents: Contents,
    /// How far witnesses say that each log reaches.
    quoted: BTreeMap<LogId, u64>,
    logs: Surveyed,
    stock: Stock,
}

impl Visit<'_> {
    pub(super) fn run(&mut self, purpose: Purpose) -> Result<()> {
        self.link.progress.begin("Listing", Unit::Items, None);
        if purpose.repairs() && self.server.is_none() {
            self.link.prepare()?;
        }
        self.listing = self.list_all(purpose.writes())?;
        if purpose.writes() {
            self.link.objects.tidy();
        }
        let heads = self.signed_heads()?;
        if purpose == Purpose::Sync
            && self.faults.is_empty()
            && limits::check_writing(self.store).is_ok()
            && let Some((digest, found)) = self.memory.settled.clone()
            && digest == self.digest_with(&heads)?
            && self.survey_key_log()?
        {
            self.report = found;
            return Ok(());
        }
        self.seen = Seen::load(self.store, self.link.remote)?;
        if let Purpose::Check(_) = purpose {
            self.thorough = true;
            self.seen.doubt_all();
        }

        let mut survey = self.steady_survey()?;
        if purpose.writes()
            && let Err(paused) = limits::check_writing(self.store)
        {
            return self.sum_up(None).and(Err(paused));
        }
        let may_write = match purpose {
            Purpose::Sync => !self.must_not_write(),
            _ => purpose.writes() && self.settle_key_log(purpose)?,
        };
        if purpose == Purpose::Sync && !may_write {
            self.send_revocations()?;
        }
        let found = self.faults.clone();
        let mut sent = None;
        for _ in (0..MOST_SENDINGS).filter(|_| may_write) {
            let before = (self.report.records_moved, self.store.control_records()?.len());
            let makes_room = !survey.stock.droppable(&self.listing).is_empty();
            let (heads, wrote) = self.send(survey, purpose)?;
            sent = Some(heads);
            if !wrote {
                break;
            }
            // The next survey cannot find again what failed in the home.
            let unsent = std::mem::take(&mut self.faults);
            self.listing = self.list_all(false)?;
            survey = self.steady_survey()?;
            self.faults.extend(unsent.into_iter().filter(|it| it.kind == FaultKind::HomeDamaged));
            // Taking in another device's news can give this one something new to say.
            let after = (self.report.records_moved, self.store.control_records()?.len());
            let is_done = after == before && survey.stock.droppable(&self.listing).is_empty();
            let may_fit_now = makes_room && !self.backlog.is_empty();
            if is_done && !may_fit_now || self.must_not_write() {
                break;
            }
        }
        if let Err(full) = self.backlog.verdict() {
            // Or each sync would read back the same packs again.
            self.sum_up(None)?;
            return self.memory.save(self.store, self.link.remote).and(Err(full));
        }
        self.report.mended = found.difference(&self.faults).cloned().collect();
        self.sum_up(sent)
    }

    pub(super) fn must_not_write(&self) -> bool {
        self.faults.iter().any(|fault| fault.kind.stops_writing())
    }

    fn steady_survey(&mut self) -> Result<Survey> {
        let mut surveys = 0;
        loop {
            let survey = self.survey()?;
            surveys += 1;
            if self.faults.is_empty() || surveys == MOST_SURVEYS {
                return Ok(survey);
            }
            self.link.progress.pause(BETWEEN_SURVEYS * surveys)?;
            let listing = self.list_all(false)?;
            if listing == self.listing {
                return Ok(survey);
            }
            self.listing = listing;
        }
    }

    fn survey(&mut self) -> Result<Survey> {
        (self.damaged, self.faults, self.foreign, self.witnessed) = Default::default();
        self.survey_control()?;
        limits::check_reading(self.store)?;
        let mut contents = self.open_contents()?;
        self.foreign.extend(contents.foreign.iter().cloned());
        let quoted = self.survey_witnesses(&contents)?;
        self.disown_misplaced(&mut contents);
        self.receive_logs(&contents)?;
        self.disown_misplaced(&mut contents);
        let logs = self.survey_logs(&contents, quoted.clone())?;
        self.check_all_received(&logs);
        let stock = self.survey_packs(&contents)?;
        if self.faults.iter().any(|fault| fault.kind == FaultKind::Emptied) {
            self.faults.retain(|fault| fault.kind == FaultKind::Emptied);
        }
        self.survey_key_log()?;
        Ok(Survey { contents, quoted, logs, stock })
    }

    /// Each thing is durable before anything that names it, and goes only after its successor is.
    /// Returns the heads that were sent, and whether the remote changed.
    fn send(&mut self, survey: Survey, purpose: Purpose) -> Result<(Vec<LogHead>, bool)> {
        let Survey { contents, quoted, mut logs, stock } = survey;
        self.backlog = Default::default();
        self.witness_space()?;
        let (heads, before) = (self.signed_heads()?, self.link.changes());
        let gives_up = purpose == Purpose::Check(Repair::AcceptLoss);
        if gives_up {
            self.clear_leavings(&contents, &stock)?;
            self.give_up(&mut logs, &heads)?;
        }
        self.send_control()?;
        self.send_packs()?;
        self.send_logs(logs, &heads)?;
        let is_repair = purpose != Purpose::Sync && !self.faults.is_empty();
        if self.link.changes() > before || is_repair || self.owes_witness(&contents, &quoted)? {
            self.send_witnesses(&contents, gives_up)?;
        }
        self.drop_packs(&stock)?;
        Ok((heads, self.link.changes() > before))
    }

    fn sum_up(&mut self, sent: Option<Vec<LogHead>>) -> Result<()> {
        let mut faults: Vec<_> = self.faults.iter().cloned().collect();
        faults.iter_mut().take(1).for_each(|worst| self.name_suspects(worst));
        let Self { report, foreign, listing, .. } = self;
        report.faults = faults;
        report.foreign = foreign.iter().take(FOREIGN_NAMED).cloned().collect();
        report.foreign_count = foreign.len() as u64;
        report.objects = listing.len().saturating_sub(foreign.len()) as u64;
        if !self.must_not_write() {
            self.seen.keep_only(self.listing.keys());
        }
        self.seen.save(self.store, self.link.remote)?;
        if let Some(heads) = sent {
            let Report { remote, objects, newest, foreign, foreign_count, .. } =
                self.report.clone();
            let found =
                Report { remote, objects, newest, foreign, foreign_count, ..Report::default() };
            let has_all = self.memory.control == self.store.control_records()?.len();
            self.memory.settled = has_all.then_some((self.digest_with(&heads)?, found));
        }
        Ok(())
    }

    /// Stands for the listing together with the state of the home.
    fn digest_with(&self, heads: &[LogHead]) -> Result<String> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&self.store.control_records()?.len().to_be_bytes());
        for head in heads {
            hasher.update(head.log.as_bytes()).update(&head.root);
        }
        // An anchor that was written and lost again leaves the listing as it was.
        let anchored = Anchored::load(self.store, self.link.remote)?.0;
        let listed = self.listing.values().map(|it| (&it.name, it.size, &it.stamp));
        let state = (anchored, listed.collect::<Vec<_>>());
        serde_json::to_writer(&mut hasher, &state).expect("a hasher takes any bytes");
        Ok(hasher.finalize().to_string())
    }
}
