//! What an operator does: invitations, quotas, end dates and checkpoints. It needs the database
//! alone, and takes effect on every instance at once.

use std::sync::Arc;
use std::time::Duration;

use hex::FromHex;
use jiff::Timestamp;
use serde::Serialize;
use sha2::{Digest, Sha256};
use tacita_api::messages::LogKey;
use tacita_core::Fingerprint;
use zeroize::Zeroizing;

use crate::caller::lock_account;
use crate::database::{Database, Pool, Sql};
use crate::key_log::KeyLog;
use crate::{Clock, ServerError};

const DAY: i64 = 24 * 60 * 60;
pub(crate) const LEAST_NOTICE_DAYS: i64 = 7;
/// How many seconds an account is kept after an end that came with its invitation.
pub(crate) const USUAL_NOTICE: i64 = 30 * DAY;
const ID_DIGITS: usize = 12;

type Result<T> = std::result::Result<T, ServerError>;

/// An operator's handle on a server's database. Its methods block.
pub struct Admin {
    database: Pool,
    clock: Arc<dyn Clock>,
}

/// An invitation that is unused and has not expired.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Invitation {
    /// Names it, and is of no use for logging in.
    pub id: String,
    /// Until when it can be used.
    pub expires: Timestamp,
    /// The new account's quota, in bytes.
    pub quota: Option<u64>,
    /// When the new account turns read-only.
    pub ends: Option<Timestamp>,
}

/// A new invitation. The code is not stored, so this is the only time that it is seen.
#[derive(Serialize)]
pub struct Invited {
    /// Good for one new account.
    pub code: String,
    /// Its terms.
    #[serde(flatten)]
    pub invitation: Invitation,
}

/// All that an operator can see of an account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct AccountInfo {
    /// The owner's fingerprint.
    pub account: String,
    /// When it was made.
    pub created: Timestamp,
    /// The bytes that its members have stored or are uploading.
    pub used: u64,
    /// How many objects they have stored.
    pub objects: u64,
    /// The most bytes that they may store.
    pub quota: Option<u64>,
    /// When it turns read-only.
    pub ends: Option<Timestamp>,
    /// When it is deleted.
    pub deletes: Option<Timestamp>,
}

impl Admin {
    /// Opens the database, and migrates it.
    pub fn open(database: &Database, clock: Arc<dyn Clock>) -> Result<Self> {
        Ok(Self { database: Pool::open(database)?, clock })
    }

    /// Makes a code that is `valid` that long. An account that `ends` is kept 30 days more.
    pub fn invite(
        &self,
        quota: Option<u64>,
        valid: Duration,
        ends: Option<Timestamp>,
    ) -> Result<Invited> {
        let mut secret = Zeroizing::new([0; 16]);
        getrandom::fill(&mut *secret).map_err(|_| tacita_core::Error::NoRandomness)?;
        let code = secret.chunks(4).map(hex::encode).collect::<Vec<_>>().join("-");
        let (hash, expires) = (code_hash(&code), self.clock.now().saturating_add(seconds(valid)));
        let ends = ends.map(Timestamp::as_second);
        self.database.transaction(|sql| {
            sql.run(
                "INSERT INTO invitations (code_hash, expires, quota, ends) VALUES ($1, $2, $3, $4)",
                &[&hash, &expires, &quota, &ends],
            )
        })?;
        Ok(Invited { code, invitation: invitation((hash, expires, quota, ends)) })
    }

    /// The open invitations, by when they expire.
    pub fn invitations(&self) -> Result<Vec<Invitation>> {
        let statement = "SELECT code_hash, expires, quota, ends FROM invitations
                         WHERE expires > $1 ORDER BY expires, code_hash";
        let rows = self.database.read(|sql| sql.all(statement, &[&self.clock.now()]))?;
        Ok(rows.into_iter().map(invitation).collect())
    }

    /// Withdraws the invitation with this id, or with this code.
    pub fn withdraw(&self, id: &str) -> Result<()> {
        let removed = self.database.transaction(|sql| {
            sql.run(
                "DELETE FROM invitations WHERE SUBSTR(code_hash, 1, 12) = $1 OR code_hash = $2",
                &[&id.trim().to_ascii_lowercase(), &code_hash(id)],
            )
        })?;
        if removed == 0 { Err(ServerError::NoInvitation) } else { Ok(()) }
    }

    /// Every account, the oldest first.
    pub fn accounts(&self) -> Result<Vec<AccountInfo>> {
        let mut accounts = self.database.read(|sql| self.starting_with(sql, ""))?;
        accounts.sort_by_key(|account| account.created);
        Ok(accounts)
    }

    /// Sets the quota of the account whose fingerprint starts with `account`. One that is over
    /// its new quota loses nothing, and can add no content.
    pub fn set_quota(&self, account: &str, quota: Option<u64>) -> Result<AccountInfo> {
        self.change(account, |sql, account| {
            let statement = "UPDATE accounts SET quota = $2, held = used WHERE account = $1";
            sql.run(statement, &[&account, &quota])
        })
    }

    /// Sets when an account turns read-only, or that it never does. It is deleted `keep` after
    /// that, counted from now if the end is past.
    pub fn set_end(
        &self,
        account: &str,
        ends: Option<Timestamp>,
        keep: Duration,
    ) -> Result<AccountInfo> {
        if ends.is_some() && seconds(keep) < LEAST_NOTICE_DAYS * DAY {
            return Err(ServerError::ShortNotice);
        }
        let ends = ends.map(Timestamp::as_second);
        let deletes = ends.map(|ends| ends.max(self.clock.now()).saturating_add(seconds(keep)));
        self.change(account, |sql, account| {
            let statement = "UPDATE accounts SET ends = $2, deletes = $3 WHERE account = $1";
            sql.run(statement, &[&account, &ends, &deletes])
        })
    }

    /// The key log's newest checkpoint, for publishing elsewhere.
    pub fn checkpoint(&self) -> Result<String> {
        let log = KeyLog::open(&self.database)?;
        self.database.read(|sql| log.checkpoint(sql))
    }

    /// What verifies the checkpoints.
    pub fn log_key(&self) -> Result<LogKey> {
        Ok(KeyLog::open(&self.database)?.key())
    }

    fn change(
        &self,
        prefix: &str,
        change: impl FnOnce(&mut Sql<'_>, Fingerprint) -> Result<u64>,
    ) -> Result<AccountInfo> {
        let only = |sql: &mut Sql<'_>| {
            let found = <[AccountInfo; 1]>::try_from(self.starting_with(sql, prefix.trim())?).ok();
            let found = found.filter(|_| !prefix.trim().is_empty());
            found.map(|[account]| account).ok_or(ServerError::NoAccount)
        };
        self.database.transaction(|sql| {
            let account = only(sql)?.account.parse()?;
            lock_account(sql, account)?;
            // Its deletion may have begun meanwhile, and cannot be called off.
            only(sql)?;
            change(sql, account)?;
            only(sql)
        })
    }

    fn starting_with(&self, sql: &mut Sql<'_>, prefix: &str) -> Result<Vec<AccountInfo>> {
        let bounds = [format!("{prefix:0<64}"), format!("{prefix:f<64}")].map(<[u8; 32]>::from_hex);
        let [Ok(first), Ok(last)] = bounds else { return Ok(Vec::new()) };
        let rows: Vec<(Fingerprint, _, _, _, _, Option<i64>, Option<i64>)> = sql.all(
            "SELECT account, created, used, objects, quota, ends, deletes FROM accounts
             WHERE account BETWEEN $1 AND $2 AND (deletes IS NULL OR deletes > $3)",
            &[&first, &last, &self.clock.now()],
        )?;
        let accounts =
            rows.into_iter().map(|(account, created, used, objects, quota, ends, deletes)| {
                let (created, ends, deletes) = (time(created), ends.map(time), deletes.map(time));
                AccountInfo {
                    account: account.to_string(),
                    created,
                    used,
                    objects,
                    quota,
                    ends,
                    deletes,
                }
            });
        Ok(accounts.collect())
    }
}

/// Case, spaces, dashes and whatever else pasting adds are no part of a code.
pub(crate) fn code_hash(code: &str) -> String {
    let digits: String = code.chars().filter(char::is_ascii_alphanumeric).collect();
    hex::encode(Sha256::digest(Zeroizing::new(digits).to_ascii_lowercase()))
}

fn invitation((hash, expires, quota, ends): (String, i64, Option<u64>, Option<i64>)) -> Invitation {
    let id = hash.chars().take(ID_DIGITS).collect();
    Invitation { id, expires: time(expires), quota, ends: ends.map(time) }
}

fn seconds(length: Duration) -> i64 {
    length.as_secs().try_into().unwrap_or(i64::MAX)
}

fn time(seconds: i64) -> Timestamp {
    Timestamp::from_second(seconds).unwrap_or(Timestamp::MAX)
}
