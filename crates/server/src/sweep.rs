//! Clears away what has expired. Any instance may do so at any time, also beside another.

use tacita_core::Fingerprint;

use crate::caller::lock_account;
use crate::database::{Pool, Sql};
use crate::objects::Entry;
use crate::service::Instance;
use crate::{ServerError, Service};

/// Rows in one transaction, so that requests get their turn.
const BATCH: u64 = 500;
/// An instance whose clock is this many seconds behind still finds the nonces that it needs.
const CLOCK_MARGIN: i64 = 10 * 60;

type Result<T> = std::result::Result<T, ServerError>;

impl Service {
    /// Removes stale nonces, expired drops and invitations, accounts whose time is up, and what
    /// uploads and removals that broke off have left in the object store.
    pub fn sweep(&self) -> Result<()> {
        let (instance, now) = (&*self.0, self.0.clock.now());
        for note in [Pool::note, Pool::note_read] {
            let statement = "DELETE FROM nonces WHERE expires < $1";
            note(&instance.database, statement, &[&(now - CLOCK_MARGIN)])?;
        }
        instance.database.note("DELETE FROM invitations WHERE expires <= $1", &[&now])?;
        instance.database.note("DELETE FROM drops WHERE expires <= $1", &[&now])?;
        let ended: Vec<(Fingerprint,)> = (instance.database)
            .read(|sql| sql.all("SELECT account FROM accounts WHERE deletes <= $1", &[&now]))?;
        for (account,) in ended {
            while !instance.database.transaction(|sql| delete_some(sql, account, now))? {}
        }
        instance.store.tidy();
        instance.sweep_loose(now)
    }
}

impl Instance {
    fn sweep_loose(&self, now: i64) -> Result<()> {
        let statement = "SELECT stamp, account, reserved FROM loose WHERE due <= $1 LIMIT $2";
        loop {
            let due: Vec<(String, Fingerprint, Option<u64>)> =
                self.database.read(|sql| sql.all(statement, &[&now, &BATCH]))?;
            if due.is_empty() {
                return Ok(());
            }
            for (stamp, account, reserved) in due {
                match reserved {
                    Some(_) => self.abandon(account, &stamp)?,
                    None => self.discard(&stamp)?,
                }
            }
        }
    }
}

/// Returns whether the account is gone. Its entries in the key log stay.
fn delete_some(sql: &mut Sql<'_>, account: Fingerprint, now: i64) -> Result<bool> {
    lock_account(sql, account)?;
    // This also keeps an instance whose clock is behind from serving half an account.
    let is_due = sql.run(
        "UPDATE accounts SET deletes = 0 WHERE account = $1 AND deletes <= $2",
        &[&account, &now],
    )?;
    if is_due == 0 {
        return Ok(true);
    }
    let names: Vec<(String,)> =
        sql.all("SELECT name FROM objects WHERE account = $1 LIMIT $2", &[&account, &BATCH])?;
    for (name,) in &names {
        Entry::remove(sql, account, name, now)?;
    }
    if names.is_empty() {
        for statement in [
            "UPDATE loose SET reserved = NULL WHERE account = $1",
            "DELETE FROM authors WHERE account = $1",
            "DELETE FROM drops WHERE account = $1",
            "DELETE FROM members WHERE account = $1",
            "DELETE FROM membership WHERE account = $1",
            "DELETE FROM accounts WHERE account = $1",
        ] {
            sql.run(statement, &[&account])?;
        }
    }
    Ok(names.is_empty())
}
