//! Reading only what is new, for views that stay in memory or in a cache.

use std::collections::BTreeMap;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tacita_core::{Frontier, LogId, SpaceId};

use crate::error::Result;
use crate::store::Known;
use crate::{Record, Store, StoreError};

/// How far a reader has come in each log. The default stands before every record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor(BTreeMap<String, Mark>);

/// The tree of the records given so far.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Mark {
    size: u64,
    peaks: Vec<u8>,
    /// The last leaf, which changes if a repair gives the log other records.
    last: [u8; 32],
}

impl Cursor {
    fn tree(&self, log: LogId) -> Result<Frontier> {
        let tree = |mark: &Mark| Frontier::from_peaks(mark.size, &mark.peaks);
        Ok(self.0.get(&log.to_string()).map(tree).transpose()?.unwrap_or_default())
    }

    fn is_level(&self, db: &Connection, known: &Known, space: SpaceId) -> Result<bool> {
        for log in known.catalog.logs_in(space) {
            if log.counted(db, &log.tip(db, known.size(log.id))?)? > self.tree(log.id)?.size() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn holds(&self, db: &Connection, known: &Known) -> Result<bool> {
        for (log, mark) in self.0.iter().filter(|(_, mark)| mark.size > 0) {
            let log = known.catalog.log(log.parse()?)?;
            if log.counted(db, &log.tip(db, known.size(log.id))?)? < mark.size
                || *log.row(db, mark.size - 1)?.leaf.as_bytes() != mark.last
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Store {
    /// Like [`read`](Self::read) for the records that `cursor` has not passed, which it then has.
    /// After an error some may be given again.
    pub fn read_since<E: From<StoreError>>(
        &self,
        space: SpaceId,
        cursor: &mut Cursor,
        mut each: impl FnMut(Record) -> Result<(), E>,
    ) -> Result<(), E> {
        let is_level = self.glance(|db, known| {
            known.catalog.space(space)?;
            cursor.is_level(db, known, space)
        })?;
        if is_level {
            return Ok(());
        }
        self.snapshot(|db, known| {
            for log in known.catalog.logs_in(space) {
                let (tip, tree) = (log.tip(db, known.size(log.id))?, cursor.tree(log.id)?);
                if log.counted(db, &tip)? > tree.size() {
                    let tree = log.read_from(self, db, &tip, tree, &mut each)?;
                    let last = *log.row(db, tree.size() - 1)?.leaf.as_bytes();
                    let mark = Mark { size: tree.size(), peaks: tree.peaks().to_vec(), last };
                    cursor.0.insert(log.id.to_string(), mark);
                }
            }
            Ok(())
        })
    }

    /// Whether a revocation or a repair has taken back records that `cursor` has passed, so that
    /// its view must be folded anew. If the home cannot tell, the answer is yes.
    pub fn outdates(&self, cursor: &Cursor) -> bool {
        !self.glance(|db, known| cursor.holds(db, known)).unwrap_or(false)
    }
}
