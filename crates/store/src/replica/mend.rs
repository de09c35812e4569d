//! Making a log agree with a verified copy, after damage or a fork.

use rusqlite::Connection;
use tacita_core::{Frontier, Header};

use super::{Incoming, LogHead};
use crate::change::Change;
use crate::erasure::Tombstones;
use crate::error::{Result, unless_damaged};
use crate::log::{Log, Row, Tip};
use crate::{Store, StoreError};

/// What [`Store::mend`] did, in records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mended {
    /// Taken from the copy.
    pub replaced: u64,
    /// This home's own, which did not fit the copy and went into a new log.
    pub moved: u64,
    /// Beyond the copy's end, and not to be had from this home any more.
    pub lost: u64,
}

impl Store {
    /// Takes from `copy`, which starts at the log's first record, whatever this home lacks, has
    /// damaged, or has otherwise because a copy of the home wrote to the same log.
    ///
    /// This home's own records that no longer fit go on in a new log, under their old versions.
    pub fn mend<E: From<StoreError>>(&self, mut copy: Incoming<'_, E>) -> Result<Mended, E> {
        self.change(|change| {
            let head = change.admit_head(&copy.head.note)?;
            let (db, catalog) = (change.db, change.catalog());
            let log = catalog.log(head.log)?;
            let mut tombstones = Tombstones::new(db, &catalog);
            let (mut mended, mut tree) = (Mended::default(), Frontier::default());
            let (mut displaced, mut bodiless) = (Vec::new(), Vec::new());
            while tree.size() < head.size {
                let theirs = copy.next_row(&log, &mut tree)?;
                match unless_damaged(log.row(db, theirs.position))? {
                    Some(ours) if ours.sealed.header != theirs.sealed.header => {
                        displaced.push(ours)
                    }
                    Some(ours)
                        if ours.leaf == theirs.leaf
                            && unless_damaged(tombstones.check(&log, &ours))?.is_some() =>
                    {
                        continue;
                    }
                    _ => {}
                }
                remove(db, &log, theirs.position, "=")?;
                log.insert(db, &theirs)?;
                bodiless.extend(theirs.content.is_none().then_some((log.id, theirs.position)));
                mended.replaced += 1;
            }
            copy.finish(&log, &head, &tree)?;
            if !displaced.is_empty() && !log.is_own {
                return Err(StoreError::Forked { log: log.id, own: false }.into());
            }
            remove(db, &log, 0, "<")?;
            if !keep_rest(db, &log, &head, &tree)? {
                log.check_reaches_limit(&head)?;
                mended.lost = take_rest(db, &log, head.size, &mut displaced)?;
                change.take_over(&log, &head, tree)?;
            }
            reindex(db, &log)?;
            mended.moved = change.move_records(&log, displaced)?;
            change.settle_erasures(bodiless)?;
            // A row that was taken out may have held a body that is erased elsewhere by now.
            change.erased |= mended != Mended::default();
            Ok(mended)
        })
    }
}

impl Change<'_> {
    /// A seal holds for one place only, so each record is sealed anew.
    fn move_records(&mut self, from: &Log<'_>, rows: Vec<Row>) -> Result<u64> {
        if rows.is_empty() {
            return Ok(0);
        }
        let records = rows.into_iter().filter_map(|row| {
            let formerly = Some(from.version(&row));
            Some((Header { formerly, ..row.header }, row.content?.body))
        });
        Ok(self.write(from.space.id(), records)?.len() as u64)
    }
}

/// Whether the records past `copied` lead from there to the home's tip. If so the log keeps them,
/// and gets `head` if its own is damaged.
fn keep_rest(db: &Connection, log: &Log<'_>, head: &LogHead, copied: &Frontier) -> Result<bool> {
    let Some(tip) = unless_damaged(log.stored_tip(db))? else { return Ok(false) };
    let mut tree = copied.clone();
    let read = log.rows(db, tree.size()..tip.size(), |row| {
        tree.push(row.leaf);
        Ok(())
    });
    if unless_damaged(read)?.is_none() || tree != tip.tree {
        return Ok(false);
    }
    remove(db, log, tip.size(), ">=")?;
    if unless_damaged(log.head(db, &tip))?.is_none() {
        // Only the author can sign for the rest again.
        if !log.is_own && tip.size() > head.size {
            return Ok(false);
        }
        log.store_head(db, &Tip { signed: head.size, ..tip }, &head.note)?;
    }
    Ok(true)
}

/// Takes the records from `first` on out of the log. Those that can be saved go to `saved`, and the
/// number of the others is returned.
fn take_rest(db: &Connection, log: &Log<'_>, first: u64, saved: &mut Vec<Row>) -> Result<u64> {
    let positions: Vec<u64> = db
        .prepare("SELECT position FROM records WHERE log = ? AND position >= ? ORDER BY position")?
        .query_map((log.id.as_bytes(), first), |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let expected = unless_damaged(log.stored_tip(db))?
        .map_or(positions.len() as u64, |tip| tip.size().saturating_sub(first));
    let before = saved.len();
    for position in positions.into_iter().filter(|_| log.is_own) {
        saved.extend(unless_damaged(log.row(db, position))?);
    }
    remove(db, log, first, ">=")?;
    Ok(expected.saturating_sub((saved.len() - before) as u64))
}

fn reindex(db: &Connection, log: &Log<'_>) -> Result<()> {
    for table in ["versions", "tombstones", "bundles"] {
        db.execute(&format!("DELETE FROM {table} WHERE log = ?"), [log.id.as_bytes()])?;
    }
    log.rows(db, 0..log.stored_tip(db)?.size(), |row| log.index(db, &row))
}

fn remove(db: &Connection, log: &Log<'_>, position: u64, comparison: &str) -> Result<()> {
    db.prepare_cached(&format!("DELETE FROM records WHERE log = ? AND position {comparison} ?"))?
        .execute((log.id.as_bytes(), position))?;
    Ok(())
}
