//! Writing logs to a remote.
//!
//! New records go into a new last segment, which takes in the small ones before it. So a log of
//! `n` bytes has about `log n` segments that are not full, however often it is synced.

use std::ops::Range;

use tacita_store::{LogHead, Rights, Unit};

use super::Visit;
use super::logs::{Holding, Surveyed};
use crate::error::Result;
use crate::layout::{Draft, Names, Segment};
use crate::memory::{Anchored, Remembered};

/// A segment below this size is always taken in.
const SMALL: u64 = 32 << 10;
/// About the least that a record takes.
const RECORD: u64 = 900;

impl Visit<'_> {
    pub(super) fn send_logs(&mut self, mut surveyed: Surveyed, heads: &[LogHead]) -> Result<()> {
        self.link.progress.begin("Sending records", Unit::Items, None);
        let mut heads: Vec<_> =
            heads.iter().filter(|head| self.store.may(Rights::ADD, head.space)).collect();
        // A tombstone must be there before a segment that lacks its body.
        heads.sort_by_key(|head| !self.store.writes_to(head.log));
        let mut extended = Vec::new();
        for head in heads {
            let holding = surveyed.remove(&head.log).unwrap_or_else(|| Some(Holding::default()));
            let is_behind = |it: &Holding| it.unknown_head().is_none() && it.reach() <= head.size;
            if let Some(mut holding) = holding.filter(is_behind)
                && self.try_to_send(head, |visit| visit.extend(head, &mut holding))?
            {
                extended.push((head, holding));
            }
        }
        // Another member's segments are for an admin to rewrite.
        extended.retain(|(head, _)| head.author == self.store.device() || self.store.is_admin());
        for (head, holding) in extended {
            self.try_to_send(head, |visit| visit.renew(head, holding))?;
        }
        Ok(())
    }

    /// Returns whether `work` was done. What stops one log need not stop the others.
    fn try_to_send(
        &mut self,
        head: &LogHead,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<bool> {
        let done = self.room_permitting(head.space, |visit| visit.despite_damage(work))?;
        Ok(done.flatten().is_some())
    }

    /// Fills the gaps, and brings the log up to `head`.
    fn extend(&mut self, head: &LogHead, holding: &mut Holding) -> Result<()> {
        let reach = holding.reach();
        let usable = |it: &&Segment| it.end < head.size || it.end == head.size && it.has_head;
        let listed: Vec<_> = holding.ours.iter().filter(usable).cloned().collect();
        let (mut cover, mut position) = (Vec::<Segment>::new(), 0);
        // Without the delete right, a home leaves each body on the remote, even one that it lacks.
        let may_erase = self.store.may(Rights::DELETE, head.space);
        let erased = if may_erase { Vec::new() } else { self.store.erased(head.log)? };
        while position < head.size {
            if let Some(next) =
                listed.iter().filter(|it| it.holds(position)).max_by_key(|it| it.end)
            {
                position = next.end;
                match holds_erased_body(next, &erased) {
                    true => cover.clear(),
                    false => cover.push(next.clone()),
                }
                continue;
            }
            let starts = listed.iter().map(|it| it.start).filter(|start| *start > position);
            let end = starts.min().unwrap_or(head.size);
            let taken_in = if end == head.size { take_in(&mut cover, position..end) } else { None };
            let range = taken_in.unwrap_or(position)..end;
            holding.ours.extend(self.write(head, range, position)?);
            position = end;
            cover.clear();
        }
        self.report.records_sent += head.size - reach;
        self.memory.logs.insert(head.log.to_string(), head.size);
        Ok(())
    }

    /// Writes anew the segments that are damaged or hold an erased body, and removes those that
    /// others have superseded.
    fn renew(&mut self, head: &LogHead, Holding { mut ours, left, .. }: Holding) -> Result<()> {
        let may_erase = self.store.may(Rights::DELETE, head.space);
        let erased = if may_erase { self.store.erased(head.log)? } else { Vec::new() };
        ours.retain(|it| it.end <= head.size);
        // A repair may have written a damaged segment again under its old name.
        ours.sort_by(|one, other| one.name.cmp(&other.name));
        ours.dedup_by(|one, other| one.name == other.name);
        let (mut spoilt, mut sound): (Vec<_>, Vec<_>) = ours
            .into_iter()
            .partition(|it| self.damaged.contains(&it.name) || holds_erased_body(it, &erased));
        // The last segment's head goes only for another.
        let replaces = |new: &Segment, old: &Segment| {
            new.supersedes(old) && (new.has_head || !old.has_head || old.end < head.size)
        };
        spoilt.sort_by_key(|it| std::cmp::Reverse(it.end - it.start));
        for old in &spoilt {
            if !sound.iter().any(|new| replaces(new, old)) {
                sound.extend(self.write(head, old.start..old.end, old.end)?);
            }
        }
        spoilt.retain(|old| sound.iter().all(|new| new.name != old.name));
        let superseded = sound.iter().filter(|old| sound.iter().any(|new| replaces(new, old)));
        superseded.chain(&spoilt).chain(&left).try_for_each(|old| self.link.delete(&old.name))
    }

    /// Writes `range` as segments. The first is not cut before `whole_until`, so that it holds all
    /// of the ones that it replaces.
    fn write(
        &mut self,
        head: &LogHead,
        range: Range<u64>,
        whole_until: u64,
    ) -> Result<Vec<Segment>> {
        let (store, names) = (self.store, Names::of(self.store, head.space)?);
        let before = self.tag_before(head.log, range.start)?.unwrap_or_default();
        let (mut draft, mut written) = (Draft::new(range.start, before), Vec::new());
        let mut position = range.start;
        store.sealed_records(head.log, range.clone(), |record| -> Result<()> {
            draft.push(&record)?;
            position += 1;
            if position == range.end || draft.is_full() && position >= whole_until {
                let next = draft.successor();
                let note = (position == head.size).then_some(head.note.as_str());
                let (segment, bytes) =
                    std::mem::replace(&mut draft, next).finish(&names, head.log, note);
                self.put(&segment.name, &bytes)?;
                written.push(segment);
            }
            Ok(self.link.progress.advance(1)?)
        })?;
        Ok(written)
    }

    /// Removes what the home could not take in, and stops expecting it.
    pub(super) fn give_up(&mut self, surveyed: &mut Surveyed, heads: &[LogHead]) -> Result<()> {
        for (log, holding) in surveyed {
            let Some(holding) = holding else { continue };
            let is_damaged = |it: &Segment| self.damaged.contains(&it.name);
            if holding.unknown_head().is_some() || holding.others.iter().any(is_damaged) {
                holding.left.append(&mut holding.others);
            }
            if heads.iter().all(|head| head.log != *log) {
                holding.left.iter().try_for_each(|segment| self.link.delete(&segment.name))?;
            }
        }
        self.memory.logs.clear();
        Anchored::default().save(self.store, self.link.remote)
    }
}

/// Whether `segment` still has the body of a record at one of the `erased` positions.
fn holds_erased_body(segment: &Segment, erased: &[u64]) -> bool {
    let below = |position| erased.partition_point(|erased| *erased < position) as u64;
    segment.erased < below(segment.end) - below(segment.start)
}

/// Where the last segment should start, if it takes in some of `cover` beside the `new` records.
fn take_in(cover: &mut Vec<Segment>, new: Range<u64>) -> Option<u64> {
    let (mut bytes, mut start) = ((new.end - new.start).saturating_mul(RECORD), None);
    while let Some(previous) =
        cover.pop_if(|it| it.bytes <= SMALL.max(2 * bytes) && it.bytes + bytes <= Segment::FULL)
    {
        bytes += previous.bytes;
        start = Some(previous.start);
    }
    start
}
