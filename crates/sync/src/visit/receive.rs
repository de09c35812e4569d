//! Taking in the records that a remote has and the home lacks.

use std::collections::BTreeMap;

use tacita_store::{LogHead, LogId, SpaceId, SpaceKind, StoreError, Unit};

use super::Visit;
use super::download::{Download, Place, seniority};
use crate::error::Result;
use crate::layout::{Contents, Segment, Tag};
use crate::{FaultKind, Setbacks, SyncError};

impl<'a> Visit<'a> {
    pub(super) fn receive_logs(&mut self, contents: &Contents) -> Result<()> {
        self.link.progress.begin("Receiving records", Unit::Items, None);
        let held = sizes(&self.signed_heads()?);
        let (mut news, mut forked) = (Vec::new(), Vec::new());
        for (&place @ (_, log), segments) in &contents.logs {
            let held = held.get(&log).copied().unwrap_or(0);
            self.despite_damage(|visit| {
                let segments = visit.without_left_branch(log, segments)?;
                match visit.compare(place, &segments, held)? {
                    News::None => {}
                    News::More(download) => news.push(download),
                    News::Fork => forked.push(place),
                }
                Ok(())
            })?;
        }
        let mut by_space = BTreeMap::<SpaceId, Vec<_>>::new();
        for download in self.without_impostors(news) {
            by_space.entry(download.head.space).or_default().push(download);
        }
        for downloads in by_space.into_values() {
            forked.extend(self.receive_space(downloads)?);
        }
        for place in forked {
            self.despite_damage(|visit| visit.settle_fork(place, &contents.logs[&place]))?;
        }
        Ok(())
    }

    /// Signs what this home has written, and returns every head that it holds.
    pub(super) fn signed_heads(&mut self) -> Result<Vec<LogHead>> {
        self.despite_damage(|visit| Ok(visit.store.sign_heads()?))?;
        let (store, heads) = (self.store, self.store.heads()?);
        // A log is left out of those if it is empty, but also if it is damaged.
        for log in store.all_spaces().into_iter().flat_map(|(_, space)| store.logs(space.id)) {
            if heads.iter().all(|head| head.log != log.id) {
                self.despite_damage(|_| Ok(store.count(log.id)?))?;
            }
        }
        Ok(heads)
    }

    /// Whether the home holds all of `segment`'s records.
    pub(super) fn holds(&self, log: LogId, segment: &Segment) -> Result<bool> {
        Ok(self.tag_before(log, segment.end)? == Some(segment.last))
    }

    pub(super) fn tag_before(&self, log: LogId, position: u64) -> Result<Option<Tag>> {
        match position.checked_sub(1) {
            None => Ok(Some(Tag::default())),
            Some(position) => Ok(self.store.version_at(log, position)?.map(Tag::from)),
        }
    }

    /// Whether the home held `segment` once, and has since moved those records to a new log.
    pub(super) fn is_left(&self, log: LogId, segment: &Segment) -> Result<bool> {
        Ok(self.left.has(log) && self.seen.has(&segment.name) && !self.holds(log, segment)?)
    }

    pub(super) fn without_left_branch(
        &self,
        log: LogId,
        segments: &[Segment],
    ) -> Result<Vec<Segment>> {
        let mut kept = Vec::new();
        for segment in segments {
            if !self.is_left(log, segment)? {
                kept.push(segment.clone());
            }
        }
        Ok(kept)
    }

    fn compare(
        &mut self,
        place @ (_, log): Place,
        segments: &[Segment],
        held: u64,
    ) -> Result<News<'a>> {
        let heads = segments.iter().filter(|segment| segment.has_head);
        let Some(newest) = heads.max_by_key(|head| seniority(head)) else { return Ok(News::None) };
        if newest.end <= held {
            return Ok(if self.holds(log, newest)? { News::None } else { News::Fork });
        }
        let Some(download) = self.download(place, segments, held)? else { return Ok(News::None) };
        if self.tag_before(log, held)? != Some(download.before) {
            return Ok(News::Fork);
        }
        if self.is_own_receipts(&download.head) {
            let anchored = download.head.size;
            let cause = format!("the home had {held} of the {anchored} receipts anchored in a log");
            Setbacks::note(self.store, self.link.remote, cause)?;
        }
        Ok(News::More(download))
    }

    /// Whether only this home should have been able to sign `head`, a head over receipts.
    pub(super) fn is_own_receipts(&self, head: &LogHead) -> bool {
        let known = self.store.logs(head.space).into_iter().find(|log| log.id == head.log);
        head.author == self.store.device()
            && known.is_none_or(|log| log.is_own)
            && self.store.spaces(SpaceKind::Audit).iter().any(|space| space.id == head.space)
    }

    /// Stores one space's news together, less any log that fails. Returns those that forked.
    fn receive_space(&mut self, mut downloads: Vec<Download<'a>>) -> Result<Vec<Place>> {
        let mut forked = Vec::new();
        while !downloads.is_empty() {
            let incoming = downloads.iter().map(Download::incoming).collect::<Result<_>>()?;
            let error = match self.store.receive(incoming) {
                Ok(added) => {
                    self.report.records_received += added;
                    break;
                }
                Err(SyncError::Store(error)) => error,
                Err(error) => return Err(error),
            };
            let culprit = match &error {
                StoreError::Forked { log, .. } => {
                    forked.push((downloads[0].head.space, *log));
                    Some(*log)
                }
                StoreError::Rejected { log, .. } => {
                    self.fault(FaultKind::Incomplete, &error);
                    *log
                }
                _ => {
                    self.despite_damage(|_| Err::<(), _>(error.into()))?;
                    None
                }
            };
            let Some(index) = downloads.iter().position(|it| Some(it.head.log) == culprit) else {
                break;
            };
            downloads.remove(index);
        }
        Ok(forked)
    }

    /// In a log of its own the home takes the remote's branch, and moves its own records to a new
    /// log. Another member's records are not this home's to move.
    fn settle_fork(&mut self, place @ (_, log): Place, segments: &[Segment]) -> Result<()> {
        let Some(download) = self.download(place, segments, 0)? else { return Ok(()) };
        let LogHead { size, root, .. } = download.head;
        if self.store.root_at(log, size)? == Some(root) {
            return Ok(());
        }
        if !self.store.writes_to(log) {
            let detail =
                format!("its {size} records of log {log} are not those that this home has");
            self.fault(FaultKind::Forked, detail);
            return Ok(());
        }
        if self.is_own_receipts(&download.head) {
            let cause = format!("the home had other receipts in place of the {size} anchored");
            Setbacks::note(self.store, self.link.remote, cause)?;
        }
        for segment in segments {
            if self.holds(log, segment)? {
                self.seen.doubt(&segment.name);
            }
        }
        self.left.add(self.store, log)?;
        let mended = self.store.mend(download.incoming()?)?;
        self.report.records_received += mended.replaced;
        self.report.records_moved += mended.moved;
        Ok(())
    }
}

enum News<'a> {
    None,
    More(Download<'a>),
    Fork,
}

pub(super) fn sizes(heads: &[LogHead]) -> BTreeMap<LogId, u64> {
    heads.iter().map(|head| (head.log, head.size)).collect()
}
