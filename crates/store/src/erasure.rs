//! Tombstones, and the bodies that they erase.
//!
//! Two tables lead from a version to its record and to its tombstones. They are only hints: the
//! record that a row points to is opened, and must itself say the same.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use rusqlite::Connection;
use tacita_core::{Fingerprint, LogId, SpaceId, Version};

use crate::catalog::Catalog;
use crate::error::{Result, unless_damaged};
use crate::log::{Log, Row};

/// Finds tombstones. It opens each once, however many records that one erases.
pub(crate) struct Tombstones<'a> {
    db: &'a Connection,
    catalog: &'a Catalog,
    opened: HashMap<(LogId, u64), HashSet<Version>>,
}

impl<'a> Tombstones<'a> {
    pub(crate) fn new(db: &'a Connection, catalog: &'a Catalog) -> Self {
        Self { db, catalog, opened: HashMap::new() }
    }

    /// Checks that `row` has its body, or a tombstone.
    ///
    /// One that a revocation or an amendment has since set aside will do. A device may have obeyed
    /// it before it heard of that, and cannot bring the body back.
    pub(crate) fn check(&mut self, log: &Log<'_>, row: &Row) -> Result<()> {
        if row.content.is_some() || !self.over(log, row)?.is_empty() {
            return Ok(());
        }
        Err(log.damaged_at(row.position, "its body is missing, and no tombstone erased it"))
    }

    /// Whether a tombstone that counts erases `row`.
    pub(crate) fn condemn(&mut self, log: &Log<'_>, row: &Row) -> Result<bool> {
        for (holder, position) in self.over(log, row)? {
            let counts = holder.limit().is_none()
                || position < holder.counted(self.db, &holder.stored_tip(self.db)?)?;
            if counts && position < holder.deletes_before(self.db)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The tombstones for `row` in its own space, by members who were let delete there.
    fn over(&mut self, log: &Log<'_>, row: &Row) -> Result<Vec<(Log<'a>, u64)>> {
        let version = log.version(row);
        let mut found = Vec::new();
        for (holder, position) in listed(self.db, self.catalog, "tombstones", version)? {
            if holder.space.id() != log.space.id() || !holder.was_let_delete() {
                continue;
            }
            let erases = match self.opened.entry((holder.id, position)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(holder.row(self.db, position)?.erases().iter().copied().collect())
                }
            };
            if erases.contains(&version) {
                found.push((holder, position));
            }
        }
        Ok(found)
    }
}

/// Overwrites the bodies of those of `versions` that a tombstone condemns. Returns whether any was
/// still there.
pub(crate) fn erase(db: &Connection, catalog: &Catalog, versions: &[Version]) -> Result<bool> {
    let (mut tombstones, mut erased) = (Tombstones::new(db, catalog), false);
    for version in versions {
        for (log, position) in listed(db, catalog, "versions", *version)? {
            // A bundle would go on serving the body of a damaged row, and hide the damage.
            let mut row = log
                .row(db, position)
                .or_else(|error| log.drop_bundle(db, position).and(Err(error)))?;
            if row.content.is_some() && tombstones.condemn(&log, &row)? {
                // At an equal length SQLite writes over the old bytes, and moves no other row.
                row.sealed.erase();
                db.prepare_cached("UPDATE records SET body = ? WHERE log = ? AND position = ?")?
                    .execute((&row.sealed.body, log.id.as_bytes(), position))?;
                log.drop_bundle(db, position)?;
                erased = true;
            }
        }
    }
    Ok(erased)
}

/// Like [`erase`] for every tombstone, whichever came first, it or its record. One that meets
/// damage waits for the repair.
pub(crate) fn erase_all(db: &Connection, catalog: &Catalog) -> Result<bool> {
    let due: Vec<_> = db
        .prepare_cached(
            "SELECT DISTINCT version FROM tombstones CROSS JOIN versions USING (version)
             WHERE NOT EXISTS (SELECT 1 FROM records INDEXED BY records_erased
                 WHERE log = versions.log AND position = versions.position AND body < x'01')",
        )?
        .query_map([], |row| row.get(0).map(Version::from_bytes))?
        .collect::<Result<_, _>>()?;
    if let Some(erased) = unless_damaged(erase(db, catalog, &due))? {
        return Ok(erased);
    }
    for version in due {
        unless_damaged(erase(db, catalog, &[version]))?;
    }
    Ok(true)
}

/// Whether `author`, who is no admin, may replace `version`: its own anywhere, and others' in the
/// space that it `deletes_in`.
pub(crate) fn may_replace(
    db: &Connection,
    catalog: &Catalog,
    author: Fingerprint,
    deletes_in: Option<SpaceId>,
    version: Version,
) -> Result<bool> {
    if let Some(space) = deletes_in
        && listed(db, catalog, "versions", version)?.iter().all(|(log, _)| log.space.id() == space)
    {
        return Ok(true);
    }
    is_by(db, catalog, author, version)
}

/// Whether `author` wrote `version`.
fn is_by(
    db: &Connection,
    catalog: &Catalog,
    author: Fingerprint,
    version: Version,
) -> Result<bool> {
    for (log, position) in listed(db, catalog, "versions", version)? {
        if log.author == author && log.version(&log.row(db, position)?) == version {
            return Ok(true);
        }
    }
    Ok(false)
}

fn listed<'a>(
    db: &Connection,
    catalog: &'a Catalog,
    table: &str,
    version: Version,
) -> Result<Vec<(Log<'a>, u64)>> {
    let mut select =
        db.prepare_cached(&format!("SELECT log, position FROM {table} WHERE version = ?"))?;
    let rows = select
        .query_map([version.as_bytes()], |row| Ok((LogId::from_bytes(row.get(0)?), row.get(1)?)))?
        .collect::<Result<Vec<_>, _>>()?;
    let place = |(log, position)| Some((catalog.log(log).ok()?, position));
    Ok(rows.into_iter().filter_map(place).collect())
}
