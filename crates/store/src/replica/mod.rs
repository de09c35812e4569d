//! Replication: control records and logs going out and coming in, all as ciphertext.
//!
//! Whatever comes in is a stranger's word until its signatures lead to the owner.

mod mend;
mod receive;

use std::ops::Range;
use std::sync::Arc;

use tacita_core::{
    Checkpoint, ControlId, ControlRecord, Fingerprint, LogId, Prefix, SpaceId, Version,
};

use crate::catalog::Catalog;
use crate::erasure::{self, Tombstones};
use crate::error::{Result, unless_damaged};
use crate::{Store, StoreError};
pub use mend::Mended;
pub use receive::Incoming;

/// A log's signed head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogHead {
    /// The log's space.
    pub space: SpaceId,
    /// The log.
    pub log: LogId,
    /// Who signed.
    pub author: Fingerprint,
    /// How many records the head covers.
    pub size: u64,
    /// The root of their tree.
    pub root: [u8; 32],
    /// The checkpoint.
    pub note: String,
}

/// What became of the records given to [`Store::accept_control`].
#[derive(Debug, Default)]
pub struct Intake {
    /// How many were new and valid.
    pub added: usize,
    /// The index of each that was not taken, with the cause.
    pub refused: Vec<(usize, String)>,
}

impl Store {
    /// Every control record, each after the grant that it was signed under.
    pub fn control_records(&self) -> Result<Vec<(ControlId, ControlRecord)>> {
        let catalog = self.known()?.catalog;
        catalog.listing.control.iter().map(|record| Ok((record.id()?, record.clone()))).collect()
    }

    /// Takes in those of `records` that lead to the owner, given in any order. If that shows a
    /// member who lacks keys, this device signs a record that hands them over.
    pub fn accept_control(&self, records: Vec<ControlRecord>) -> Result<Intake> {
        self.change(|change| {
            let outcomes = Arc::make_mut(&mut change.known.catalog).authority.accept_all(&records);
            let (mut accepted, mut refused) = (Vec::new(), Vec::new());
            for (index, outcome) in outcomes {
                match outcome {
                    Ok(()) => accepted.push(records[index].clone()),
                    Err(error) => refused.push((index, error.to_string())),
                }
            }
            let added = accepted.len();
            if added > 0 {
                change.store_control(accepted)?;
                change.serve_members()?;
                change.erased |= erasure::erase_all(change.db, &change.known.catalog)?;
            }
            refused.sort_unstable();
            Ok(Intake { added, refused })
        })
    }

    /// The newest head of each log that has one, unless its tip or head is damaged.
    pub fn heads(&self) -> Result<Vec<LogHead>> {
        self.glance(|db, known| {
            let mut heads = Vec::new();
            for log in known.catalog.logs() {
                let stored =
                    log.tip(db, known.size(log.id)).and_then(|tip| Ok((tip, log.note(db)?)));
                if let Some((tip, Some(note))) = unless_damaged(stored)?
                    && let Ok(prefix @ Prefix { size, root }) = Checkpoint::claimed_prefix(&note)
                    && size == tip.signed
                    && (size < tip.size() || prefix == Prefix::from(&tip.tree))
                {
                    let (space, author) = (log.space.id(), log.author);
                    heads.push(LogHead { space, log: log.id, author, size, root, note });
                }
            }
            Ok(heads)
        })
    }

    /// Checks that `note` was signed by a member who was let add to its space.
    pub fn verify_head(&self, note: &str) -> Result<LogHead> {
        verify_head(&self.known()?.catalog, note)
    }

    /// Whether this home appends to `log`.
    pub fn writes_to(&self, log: LogId) -> bool {
        self.catalog().log(log).is_ok_and(|log| log.is_own)
    }

    /// The root of the first `size` records of `log`, if this home has that many. Short of the
    /// log's tip or head, that reads the whole log.
    pub fn root_at(&self, log: LogId, size: u64) -> Result<Option<[u8; 32]>> {
        self.snapshot(|db, known| {
            let Ok(log) = known.catalog.log(log) else { return Ok(None) };
            let tip = log.tip(db, known.size(log.id))?;
            if size > tip.size() {
                return Ok(None);
            }
            if size == tip.signed
                && size < tip.size()
                && let Some(head) = log.head(db, &tip)?
            {
                return Ok(Some(head.prefix().root));
            }
            Ok(Some(log.tree_at(db, &tip, size)?.root()))
        })
    }

    /// The leaf at `position` in `log`, if this home has it.
    pub fn version_at(&self, log: LogId, position: u64) -> Result<Option<Version>> {
        self.glance(|db, known| match known.catalog.log(log) {
            Ok(log) if position < log.tip(db, known.size(log.id))?.size() => {
                Ok(Some(log.row(db, position)?.leaf))
            }
            _ => Ok(None),
        })
    }

    /// Gives each record at `positions` of `log` to `each`, as it travels. Damage is not passed on.
    pub fn sealed_records<E: From<StoreError>>(
        &self,
        log: LogId,
        positions: Range<u64>,
        mut each: impl FnMut(Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.with_log(log, |db, log, _| {
            let mut tombstones = Tombstones::new(db, log.catalog);
            log.rows(db, positions, |row| {
                tombstones.check(log, &row)?;
                each(row.sealed.to_bytes())
            })
        })
    }

    /// The positions in `log` whose bodies were erased, in order.
    pub fn erased(&self, log: LogId) -> Result<Vec<u64>> {
        self.glance(|db, known| {
            known.catalog.log(log).map_or(Ok(Vec::new()), |log| log.erased(db, 0..i64::MAX as u64))
        })
    }
}

fn verify_head(catalog: &Catalog, note: &str) -> Result<LogHead> {
    let rejected = |error: tacita_core::Error| StoreError::rejected(None, error);
    let space = Checkpoint::claimed_space(note).map_err(rejected)?;
    let mut fault = tacita_core::Error::Unauthorised("checkpoint");
    // The note's key id fails all but its signer before any signature is checked.
    for author in catalog.authority.authors(space) {
        match Checkpoint::verify(note, &author) {
            Ok(checkpoint) => {
                let (log, Prefix { size, root }) = (checkpoint.log(), checkpoint.prefix());
                let (author, note) = (author.fingerprint(), note.to_owned());
                return Ok(LogHead { space, log, author, size, root, note });
            }
            Err(error) => fault = error,
        }
    }
    Err(rejected(fault))
}
