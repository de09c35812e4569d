//! Reading a log from its segments.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use tacita_store::{Frontier, Incoming, LogHead, LogId, Rights, SealedRecord, SpaceId, StoreError};

use super::{Visit, spool_failed};
use crate::SyncError;
use crate::error::Result;
use crate::layout::{Body, Contents, Segment, Tag};
use crate::spool::Spool;

pub(crate) type Place = (SpaceId, LogId);

/// The records from `first` up to a verified head, waiting in a file.
pub(crate) struct Download<'a> {
    pub(crate) head: LogHead,
    pub(crate) first: u64,
    /// Of the record before `first`.
    pub(crate) before: Tag,
    spool: Spool,
    store: &'a tacita_store::Store,
}

impl Download<'_> {
    pub(crate) fn incoming(&self) -> Result<Incoming<'_, SyncError>> {
        let failed = spool_failed(self.store);
        let mut spool = self.spool.reader().map_err(&failed)?;
        let records = (self.first..self.head.size)
            .map(move |_| Ok(read_record(&mut spool).map_err(&failed)?));
        Ok(Incoming { head: self.head.clone(), first: self.first, records: Box::new(records) })
    }
}

impl<'a> Visit<'a> {
    pub(crate) fn list_logs(&mut self) -> Result<BTreeMap<Place, Vec<Segment>>> {
        self.listing = self.link.list("")?;
        Ok(Contents::of(self.store, self.listing.values())?.logs)
    }

    /// The log from `first` up to the newest head that intact segments lead to, if any does.
    pub(crate) fn download(
        &mut self,
        place: Place,
        segments: &[Segment],
        first: u64,
    ) -> Result<Option<Download<'a>>> {
        let (store, failed) = (self.store, spool_failed(self.store));
        // A failed reading marks one more segment as damaged, so this ends.
        while let Some(chain) = self.best_chain(segments, first) {
            let mut spool = Spool::new(store.home()).map_err(&failed)?;
            let mut writer = spool.writer();
            let keep = |record: &[u8]| Ok(write_record(&mut writer, record).map_err(&failed)?);
            let read = self.read_chain(place, &chain, first, keep)?;
            writer.flush().map_err(&failed)?;
            drop(writer);
            if let Some((head, before)) = read {
                return Ok(Some(Download { head, first, before, spool, store }));
            }
        }
        Ok(None)
    }

    pub(super) fn best_chain<'s>(
        &self,
        segments: &'s [Segment],
        first: u64,
    ) -> Option<Vec<&'s Segment>> {
        let usable: Vec<_> =
            segments.iter().filter(|it| !self.damaged.contains(&it.name)).collect();
        let mut heads: Vec<_> = usable.iter().filter(|it| it.has_head && it.end > first).collect();
        heads.sort_by_key(|head| seniority(head));
        heads.into_iter().rev().find_map(|head| chain(&usable, head, first))
    }

    /// Gives each record from `first` on to `each`, and returns the verified head with the tag of
    /// the record before them. `None` if a segment turns out to be damaged.
    pub(super) fn read_chain(
        &mut self,
        place: Place,
        chain: &[&Segment],
        first: u64,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<Option<(LogHead, Tag)>> {
        let mut before = chain.first().map(|segment| segment.before).unwrap_or_default();
        let (mut tree, mut head) = (Frontier::default(), None);
        for (index, segment) in chain.iter().enumerate() {
            let bytes = self.fetch(&segment.name, &segment.digest, Segment::LARGEST)?;
            let body = match bytes.as_ref().map(|bytes| segment.open(bytes)).transpose() {
                // An outsider must not halt every sync by claiming a newer format. A device that
                // has one shows it in its witness.
                Err(_) if !self.store.outsiders(Rights::READ, place.0).is_empty() => None,
                opened => opened?.flatten(),
            };
            let Some(Body { records, head: note }) = body else { return Ok(self.reject(segment)) };
            let stop = chain.get(index + 1).map_or(segment.end, |next| next.start);
            for (position, record) in (segment.start..stop).zip(records) {
                if first == 0 || position + 1 == first {
                    let Ok(sealed) = SealedRecord::from_bytes(record) else {
                        return Ok(self.reject(segment));
                    };
                    match first {
                        0 => tree.push(sealed.version()),
                        _ => before = sealed.version().into(),
                    }
                }
                if position >= first {
                    each(record)?;
                }
            }
            self.link.progress.advance(stop.saturating_sub(segment.start.max(first)))?;
            if index + 1 == chain.len() {
                let is_theirs = |head: &LogHead| {
                    ((head.space, head.log), head.size) == (place, segment.end)
                        && (first > 0 || head.root == tree.root())
                };
                head = match self.store.verify_head(note.unwrap_or_default()) {
                    Ok(head) if is_theirs(&head) => Some((head, before)),
                    Ok(_) | Err(StoreError::Rejected { .. }) => self.reject(segment),
                    Err(error) => return Err(error.into()),
                };
            }
        }
        Ok(head)
    }

    fn reject<T>(&mut self, segment: &Segment) -> Option<T> {
        self.damaged.insert(segment.name.clone());
        None
    }
}

/// Of two heads the greater counts, on every device alike.
pub(super) fn seniority(head: &Segment) -> (u64, Tag, u64) {
    (head.end, head.last, head.erased)
}

/// The segments that lead from `first` to `head`, in order. Each is read up to the next one's start.
fn chain<'s>(usable: &[&'s Segment], head: &'s Segment, first: u64) -> Option<Vec<&'s Segment>> {
    let (mut chain, mut next) = (vec![head], head);
    while next.start > first {
        // One that ends there shows whether it is on this branch. One that reaches past cannot.
        let joins = |it: &Segment| it.end == next.start && it.last == next.before;
        let overlaps = |it: &Segment| it.start < next.start && it.end > next.start;
        let candidates = usable.iter().filter(|it| joins(it) || overlaps(it));
        next = candidates.max_by_key(|it| (joins(it), it.end - it.start, it.erased))?;
        chain.push(next);
    }
    chain.reverse();
    Some(chain)
}

fn write_record(spool: &mut impl Write, record: &[u8]) -> io::Result<()> {
    spool.write_all(&record.len().to_ne_bytes())?;
    spool.write_all(record)
}

fn read_record(spool: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; size_of::<usize>()];
    spool.read_exact(&mut length)?;
    let mut record = vec![0; usize::from_ne_bytes(length)];
    spool.read_exact(&mut record)?;
    Ok(record)
}
