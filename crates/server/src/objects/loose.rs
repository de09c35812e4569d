//! Bytes in the object store that no object names: not yet, or no longer.

use tacita_core::Fingerprint;

use super::entry::Leftover;
use super::stored_at;
use crate::ServerError;
use crate::caller::lock_account;
use crate::database::Sql;
use crate::service::Instance;

/// How many seconds a received upload may take to reach the object store.
const WRITING_TIME: i64 = 10 * 60;

type Result<T> = std::result::Result<T, ServerError>;

/// Takes `bytes` of the locked account's quota for an upload.
pub(super) fn reserve(
    sql: &mut Sql<'_>,
    account: Fingerprint,
    stamp: &str,
    bytes: u64,
    now: i64,
) -> Result<()> {
    sql.run(
        "INSERT INTO loose (stamp, account, reserved, due) VALUES ($1, $2, $3, $4)",
        &[&stamp, &account, &bytes, &(now + WRITING_TIME)],
    )?;
    sql.run("UPDATE accounts SET used = used + $2 WHERE account = $1", &[&account, &bytes])?;
    Ok(())
}

/// Ends a reservation of the locked account. Returns whether it still stood.
pub(super) fn release(sql: &mut Sql<'_>, account: Fingerprint, stamp: &str) -> Result<bool> {
    let reserved: Option<(u64,)> = sql.maybe(
        "DELETE FROM loose WHERE stamp = $1 AND reserved IS NOT NULL RETURNING reserved",
        &[&stamp],
    )?;
    if let Some((bytes,)) = &reserved {
        sql.run("UPDATE accounts SET used = used - $2 WHERE account = $1", &[&account, bytes])?;
    }
    Ok(reserved.is_some())
}

impl Instance {
    /// Gives an upload's quota back, unless it was committed. Its bytes go later, since a write
    /// that seemed to fail may yet arrive.
    pub(crate) fn abandon(&self, account: Fingerprint, stamp: &str) -> Result<()> {
        self.database.transaction(|sql| {
            lock_account(sql, account)?;
            if release(sql, account, stamp)? {
                sql.run(
                    "INSERT INTO loose (stamp, account, due) VALUES ($1, $2, $3)",
                    &[&stamp, &account, &(self.clock.now() + WRITING_TIME)],
                )?;
            }
            Ok(())
        })
    }

    /// Removes a leftover's bytes, and then the row that remembers them.
    pub(crate) fn discard(&self, stamp: &str) -> Result<()> {
        self.store.delete(&stored_at(stamp))?;
        self.database.note("DELETE FROM loose WHERE stamp = $1", &[&stamp]).map(drop)
    }

    /// For leftovers of a transaction that has committed. What fails is left to the sweep.
    pub(super) fn discard_all(&self, leftovers: impl IntoIterator<Item = Leftover>) {
        for Leftover(stamp) in leftovers {
            if let Err(error) = self.discard(&stamp) {
                tracing::warn!(%error, "a removed object stays until the next sweep");
            }
        }
    }
}
