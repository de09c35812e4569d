//! An object's row, and the account's totals that go with it.

use tacita_api::names::ObjectName;
use tacita_core::Fingerprint;

use super::room::charge;
use crate::ServerError;
use crate::database::Sql;

type Result<T> = std::result::Result<T, ServerError>;

pub(crate) struct Entry {
    pub(crate) size: u64,
    pub(super) stamp: String,
    pub(super) writer: Fingerprint,
}

/// The stamp of bytes in the object store that nothing names any more.
pub(crate) struct Leftover(pub(super) String);

impl Entry {
    pub(crate) fn new(size: u64, writer: Fingerprint) -> Result<Self> {
        let mut stamp = [0; 16];
        getrandom::fill(&mut stamp).map_err(|_| tacita_core::Error::NoRandomness)?;
        Ok(Self { size, stamp: hex::encode(stamp), writer })
    }

    pub(crate) fn find(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        name: &str,
    ) -> Result<Option<Self>> {
        let statement = "SELECT size, stamp, writer FROM objects WHERE account = $1 AND name = $2";
        let row = sql.maybe(statement, &[&account, &name])?;
        Ok(row.map(|(size, stamp, writer)| Self { size, stamp, writer }))
    }

    /// Makes the object exist, with `inline` bytes or those in the object store. A name fixes its
    /// content, so writing one again can only mend it, and it keeps its first writer.
    pub(crate) fn store(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        name: &str,
        inline: Option<&[u8]>,
        now: i64,
    ) -> Result<Option<Leftover>> {
        let writer = Self::find(sql, account, name)?.map_or(self.writer, |former| former.writer);
        let leftover = Self::remove(sql, account, name, now)?;
        sql.run(
            "INSERT INTO objects (account, name, size, stamp, writer) VALUES ($1, $2, $3, $4, $5)",
            &[&account, &name, &self.size, &self.stamp, &writer],
        )?;
        if let Some(bytes) = inline {
            sql.run("INSERT INTO contents (stamp, bytes) VALUES ($1, $2)", &[&self.stamp, &bytes])?;
        }
        sql.run(
            "UPDATE accounts SET used = used + $2, objects = objects + 1 WHERE account = $1",
            &[&account, &charge(self.size)],
        )?;
        Ok(leftover)
    }

    /// Makes the object not exist. If no one discards the leftover, the sweep does.
    pub(crate) fn remove(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        name: &str,
        now: i64,
    ) -> Result<Option<Leftover>> {
        let removed: Option<(u64, String)> = sql.maybe(
            "DELETE FROM objects WHERE account = $1 AND name = $2 RETURNING size, stamp",
            &[&account, &name],
        )?;
        let Some((size, stamp)) = removed else { return Ok(None) };
        sql.run(
            "UPDATE accounts SET used = used - $2, objects = objects - 1,
                 held = CASE WHEN held < used - $2 THEN held ELSE used - $2 END
             WHERE account = $1",
            &[&account, &charge(size)],
        )?;
        if let Some(ObjectName::Segment(segment)) = ObjectName::parse(name) {
            sql.run(
                "DELETE FROM segments WHERE account = $1 AND log = $2 AND reach = $3 AND name = $4",
                &[&account, &segment.log, &segment.end, &name],
            )?;
        }
        if sql.run("DELETE FROM contents WHERE stamp = $1", &[&stamp])? == 1 {
            return Ok(None);
        }
        sql.run(
            "INSERT INTO loose (stamp, account, due) VALUES ($1, $2, $3)",
            &[&stamp, &account, &now],
        )?;
        Ok(Some(Leftover(stamp)))
    }
}
