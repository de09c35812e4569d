//! Drops: sealed notes that are written once, opened once, and soon gone.
//!
//! Only a member makes one, so a stranger can add no row. Knowing a drop's id is what lets one
//! fill or open it. The database keeps the id's hash.

use hex::FromHex;
use sha2::{Digest, Sha256};
use tacita_api::Code;
use tacita_core::{Fingerprint, Rights};

use crate::caller::{Caller, Standing};
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::service::Instance;

/// How long content lasts, in seconds.
const USUAL_LIFE: u32 = 10 * 60;
/// How long a reserved drop may wait.
const LONGEST_WAIT: u32 = 7 * 24 * 60 * 60;
/// What one member may have at once: drops that are still to be opened, and all until they expire.
const MOST_OPEN: u64 = 64;
const MOST_KEPT: u64 = 1_024;

/// The hash of a drop's id.
#[derive(Clone, Copy)]
pub(crate) struct DropKey([u8; 32]);

impl DropKey {
    pub(crate) fn parse(id: &str) -> Option<Self> {
        <[u8; 32]>::from_hex(id).ok().map(|id| Self(Sha256::digest(id).into()))
    }
}

/// A drop that has not expired, without its content.
struct Found {
    /// Of what it was filled with.
    digest: Option<[u8; 32]>,
    has_content: bool,
}

impl Found {
    fn of(sql: &mut Sql<'_>, DropKey(id): DropKey, now: i64) -> Outcome<Self> {
        let row = sql.maybe::<(_, Option<i64>)>(
            "SELECT digest, CAST(LENGTH(content) AS BIGINT) FROM drops
             WHERE id = $1 AND expires > $2",
            &[&id, &now],
        )?;
        let (digest, length) = row.ok_or(Code::NoDrop)?;
        Ok(Self { digest, has_content: length.is_some() })
    }
}

/// An account that has ended can still let in a new device to read it.
pub(crate) fn check_may_share(standing: &Standing) -> Outcome<()> {
    Ok(standing.access.check_anywhere(Rights::SHARE, standing.now)?)
}

impl Instance {
    /// With no `content`, reserves the drop. Repeating the request changes nothing.
    pub(crate) fn leave_drop(
        &self,
        caller: &Caller,
        DropKey(id): DropKey,
        seconds: Option<u32>,
        content: &[u8],
    ) -> Outcome<()> {
        let content = Some(content).filter(|content| !content.is_empty());
        let digest = content.map(digest);
        let longest = if content.is_some() { USUAL_LIFE } else { LONGEST_WAIT };
        let seconds = seconds.unwrap_or(USUAL_LIFE);
        require((1..=longest).contains(&seconds), Code::Malformed)?;
        let Caller { account, member, .. } = caller;
        self.database.transaction(|sql| {
            let standing = caller.lock(sql, self.clock.now())?;
            check_may_share(&standing)?;
            sql.run("DELETE FROM drops WHERE id = $1 AND expires <= $2", &[&id, &standing.now])?;
            let added = sql.run(
                "INSERT INTO drops (id, account, maker, expires, digest, content)
                 VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
                &[&id, account, member, &(standing.now + i64::from(seconds)), &digest, &content],
            )?;
            if added == 0 {
                let own: Option<(Option<[u8; 32]>,)> = sql.maybe(
                    "SELECT digest FROM drops WHERE id = $1 AND account = $2 AND maker = $3",
                    &[&id, account, member],
                )?;
                return require(own == Some((digest,)), Code::DropUsed);
            }
            let makers: Vec<(Fingerprint, u64, u64)> = sql.all(
                "SELECT maker, COUNT(*), COUNT(CASE WHEN digest IS NULL OR content IS NOT NULL THEN 1 END)
                 FROM drops WHERE account = $1 AND expires > $2 GROUP BY maker",
                &[account, &standing.now],
            )?;
            let has_too_many = (makers.iter())
                .any(|(maker, kept, open)| maker == member && (*kept > MOST_KEPT || *open > MOST_OPEN));
            let open: u64 = makers.iter().map(|(.., open)| open).sum();
            require(!has_too_many && open <= self.settings.caps.drops, Code::TooManyDrops)
        })
    }

    /// A member withdraws its own drops, and an admin any of the account's.
    pub(crate) fn withdraw_drop(&self, caller: &Caller, DropKey(id): DropKey) -> Outcome<()> {
        check_may_share(&caller.standing)?;
        let maker = caller.standing.check_admin().is_err().then_some(caller.member);
        self.database.transaction(|sql| {
            sql.run(
                "DELETE FROM drops WHERE id = $1 AND account = $2 AND maker = COALESCE($3, maker)",
                &[&id, &caller.account, &maker],
            )?;
            Ok(())
        })
    }

    /// Whoever did not hear the answer may send the same content again.
    pub(crate) fn fill_drop(&self, key: DropKey, content: &[u8]) -> Outcome<()> {
        require(!content.is_empty(), Code::Malformed)?;
        let (digest, now) = (digest(content), self.clock.now());
        // Looking first keeps strangers' guesses away from the writer.
        let mut found = self.database.read(|sql| Found::of(sql, key, now))?;
        if found.digest.is_none() {
            found = self.database.transaction(|sql| {
                sql.run(
                    "UPDATE drops SET digest = $2, content = $3 WHERE id = $1 AND digest IS NULL",
                    &[&key.0, &digest, &content],
                )?;
                Found::of(sql, key, now)
            })?;
        }
        require(found.digest == Some(digest), Code::DropUsed)
    }

    pub(crate) fn open_drop(&self, key: DropKey) -> Outcome<Vec<u8>> {
        let found = self.database.read(|sql| Found::of(sql, key, self.clock.now()))?;
        require(found.digest.is_some(), Code::DropEmpty)?;
        require(found.has_content, Code::DropUsed)?;
        self.database.transaction(|sql| {
            let content = sql.maybe::<(Vec<u8>,)>(
                "SELECT content FROM drops WHERE id = $1 AND content IS NOT NULL",
                &[&key.0],
            )?;
            // Of two that race to open it, one changes the row.
            let taken = sql.run(
                "UPDATE drops SET content = NULL WHERE id = $1 AND content IS NOT NULL",
                &[&key.0],
            )?;
            Ok(content.filter(|_| taken == 1).ok_or(Code::DropUsed)?.0)
        })
    }
}

fn digest(content: &[u8]) -> [u8; 32] {
    Sha256::digest(content).into()
}
