//! Extending a log with records that were written elsewhere.

use tacita_core::{Frontier, LogId, Prefix, SealedRecord};

use super::{LogHead, verify_head};
use crate::change::Change;
use crate::erasure::{self, Tombstones};
use crate::error::{Result, unless_damaged};
use crate::listing::LogEntry;
use crate::log::{Bundler, Log, Row, Tip};
use crate::{Store, StoreError};

/// The end of a log, as a remote has it.
pub struct Incoming<'a, E> {
    /// The head that the records lead up to.
    pub head: LogHead,
    /// The position of the first record. The home must have all before it.
    pub first: u64,
    /// The records, as [`Store::sealed_records`] gave them.
    pub records: Box<dyn Iterator<Item = Result<Vec<u8>, E>> + 'a>,
}

impl Store {
    /// Stores what `logs` have beyond this home's copies, if all of it verifies, and returns how
    /// many records that was. Other writes wait meanwhile.
    ///
    /// The logs of one space belong in one call: a missing body's tombstone may lie in any of them.
    pub fn receive<E: From<StoreError>>(&self, logs: Vec<Incoming<'_, E>>) -> Result<u64, E> {
        self.change(|change| {
            let (mut added, mut bodiless) = (0, Vec::new());
            for incoming in logs {
                added += change.extend(incoming, &mut bodiless)?;
            }
            if added > 0 {
                change.settle_erasures(bodiless)?;
            }
            Ok(added)
        })
    }
}

impl Change<'_> {
    fn extend<E: From<StoreError>>(
        &mut self,
        mut incoming: Incoming<'_, E>,
        bodiless: &mut Vec<(LogId, u64)>,
    ) -> Result<u64, E> {
        let head = self.admit_head(&incoming.head.note)?;
        let (db, catalog) = (self.db, self.catalog());
        let log = catalog.log(head.log)?;
        let tip = log.tip(db, self.known.size(log.id))?;
        let (first, held) = (incoming.first, tip.size());
        if first > held.min(head.size) {
            return Err(log.rejected(format!("its records from {held} on are missing")).into());
        }
        let forked = || StoreError::Forked { log: log.id, own: log.is_own };
        let kept = log.limit().map(|limit| limit.kept).filter(|kept| kept.size > held);
        let mut tree = log.tree_at(db, &tip, first)?;
        let (mut agrees, mut bundler) = (true, Bundler::default());
        while tree.size() < head.size {
            let row = incoming.next_row(&log, &mut tree)?;
            if row.position < held {
                agrees &= log.row(db, row.position)?.leaf == row.leaf;
            } else if agrees {
                log.insert(db, &row)?;
                if let Some(bundle) = bundler.add(db, &log, &row)? {
                    bundle.insert(db)?;
                }
                bodiless.extend(row.content.is_none().then_some((log.id, row.position)));
            }
            if kept.is_some_and(|kept| kept.size == tree.size() && kept != Prefix::from(&tree)) {
                return Err(log
                    .rejected("it is not the log that its author's revocation names")
                    .into());
            }
        }
        match incoming.finish(&log, &head, &tree) {
            // Each record given is authentic, so the difference lies in those not given.
            Err(_) if first > 0 && tree.root() != head.root => return Err(forked().into()),
            Ok(()) if !agrees => return Err(forked().into()),
            outcome => outcome?,
        }
        if head.size <= held {
            return Ok(0);
        }
        log.check_reaches_limit(&head)?;
        self.take_over(&log, &head, tree)?;
        Ok(head.size - held)
    }

    /// Verifies `note`, and makes sure that the home lists its log.
    pub(super) fn admit_head(&mut self, note: &str) -> Result<LogHead> {
        let catalog = self.catalog();
        let head @ LogHead { space, log, author, .. } = verify_head(&catalog, note)?;
        let rejected = |cause| Err(StoreError::rejected(Some(log), cause));
        match catalog.listing.logs.get(&log) {
            _ if head.size == 0 => rejected("its head covers no record"),
            Some(entry) if (entry.space, entry.author) == (space, author) => Ok(head),
            Some(_) => rejected("another member or space has a log of that id"),
            None if catalog.space(space).is_err() => rejected("this device cannot open its space"),
            None => self.put_log(log, LogEntry { space, author, received: true }).map(|()| head),
        }
    }

    /// Makes `head` the end of `log`. If that was this home's, a copy of the home writes there.
    pub(super) fn take_over(
        &mut self,
        log: &Log<'_>,
        head: &LogHead,
        tree: Frontier,
    ) -> Result<()> {
        log.store_head(self.db, &Tip { tree, signed: head.size }, &head.note)?;
        self.known.sizes.insert(log.id, head.size);
        if log.is_own {
            self.put_log(
                log.id,
                LogEntry { space: head.space, author: head.author, received: true },
            )?;
        }
        Ok(())
    }

    /// Checks that records that came without a body have a tombstone, and obeys new tombstones.
    pub(super) fn settle_erasures(&mut self, bodiless: Vec<(LogId, u64)>) -> Result<()> {
        let catalog = self.catalog();
        let mut tombstones = Tombstones::new(self.db, &catalog);
        for (log, position) in bodiless {
            let log = catalog.log(log)?;
            if unless_damaged(tombstones.check(&log, &log.row(self.db, position)?))?.is_none() {
                let cause = format!("record {position} lacks its body, and no tombstone erased it");
                return Err(log.rejected(cause));
            }
        }
        self.erased |= erasure::erase_all(self.db, &catalog)?;
        Ok(())
    }
}

impl<E: From<StoreError>> Incoming<'_, E> {
    /// Opens the record that follows `tree`, and adds it to that.
    pub(super) fn next_row(&mut self, log: &Log<'_>, tree: &mut Frontier) -> Result<Row, E> {
        let position = tree.size();
        let bytes = (self.records.next())
            .ok_or_else(|| log.rejected(format!("its records from {position} on are missing")))??;
        let row = SealedRecord::from_bytes(&bytes)
            .and_then(|sealed| log.open(position, sealed))
            .map_err(|error| log.rejected(format!("at record {position}, {error}")))?;
        tree.push(row.leaf);
        Ok(row)
    }

    /// Checks that `tree` is what `head` signed, and that no record follows.
    pub(super) fn finish(&mut self, log: &Log<'_>, head: &LogHead, tree: &Frontier) -> Result<()> {
        if tree.root() != head.root || self.records.next().is_some() {
            return Err(log.rejected("its records are not those that its head signed"));
        }
        Ok(())
    }
}

impl Log<'_> {
    /// A copy that stops short of what its author's revocation names cannot be told from one that
    /// the author has rewritten since.
    pub(super) fn check_reaches_limit(&self, head: &LogHead) -> Result<()> {
        if self.limit().is_some_and(|limit| limit.kept.size > head.size) {
            return Err(
                self.rejected("it ends before the record that its author's revocation names")
            );
        }
        Ok(())
    }

    pub(super) fn rejected(&self, cause: impl ToString) -> StoreError {
        StoreError::rejected(Some(self.id), cause)
    }
}
