//! Brings a database's schema up to this release's.

use super::{Pool, Result};
use crate::ServerError;

/// Each runs once, in order. One that was released never changes.
const MIGRATIONS: &[&str] = &[include_str!("001_schema.sql")];
/// Instances that start together take turns. The number is "tacita" in ASCII.
const TAKE_TURNS: &str = "SET LOCAL statement_timeout = 0;
    SELECT pg_advisory_xact_lock(127961628505185)";

/// All steps share one transaction, so a kill leaves the old schema.
pub(super) fn bring_up_to_date(pool: &Pool) -> Result<()> {
    let is_postgres = matches!(pool, Pool::Postgres(_));
    pool.transaction(|sql| {
        if is_postgres {
            sql.0.script(TAKE_TURNS)?;
        }
        sql.0.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
        let (done,): (u64,) = sql.one("SELECT COUNT(*) FROM migrations", &[])?;
        let due = MIGRATIONS.get(done as usize..).ok_or(ServerError::NewerSchema(done))?;
        for (version, migration) in (done + 1..).zip(due) {
            sql.0.script(&if is_postgres {
                for_postgres(migration)
            } else {
                (*migration).into()
            })?;
            sql.run("INSERT INTO migrations (version) VALUES ($1)", &[&version])?;
        }
        Ok(())
    })
}

/// Names must sort by their bytes, whatever the database's locale.
fn for_postgres(migration: &str) -> String {
    (migration.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\""))
        .replace(" WITHOUT ROWID", "")
}
