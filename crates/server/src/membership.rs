//! Taking in control records, and keeping each member's row true to them.
//!
//! The records are verified when they arrive, and what they come to is stored in the same
//! transaction. So a request reads one row, and a revocation holds on every instance at once.

use std::sync::Arc;

use tacita_api::Code;
use tacita_api::keylog::KeyEntry;
use tacita_core::{Authority, ControlRecord, Fingerprint, KeyEventKind};

use crate::ServerError;
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::key_log::KeyLog;
use crate::service::Instance;

/// Bounds what one account can make the server verify and hold in memory. Revocations may go on
/// to twice as many, so that the limit never keeps a member in.
const MOST_GRANTS: u64 = 5_000;

impl Instance {
    /// The account's root, grants and revocations, whose hash is `membership`.
    pub(crate) fn authority(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        membership: [u8; 32],
    ) -> Result<Arc<Authority>, ServerError> {
        if let Some(authority) = self.authorities.get(membership) {
            return Ok(authority);
        }
        let rows: Vec<(Vec<u8>,)> = sql.all(
            "SELECT record FROM membership WHERE account = $1 ORDER BY position",
            &[&account],
        )?;
        let count = rows.len();
        let (authority, hash) = replay(account, rows.into_iter().map(|(record,)| record))
            .ok_or(ServerError::Damaged("control record"))?;
        let authority = Arc::new(authority);
        self.authorities.insert(hash, Arc::clone(&authority), count);
        Ok(authority)
    }

    /// Verifies `record`, and if it changes who may do what, stores that and logs it.
    /// The account is locked, and `membership` is its hash, which this keeps up to date.
    pub(crate) fn take_in(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        membership: &mut [u8; 32],
        record: &ControlRecord,
    ) -> Outcome<()> {
        let id = record.id().map_err(|_| Code::BadObject)?;
        let known: Option<(Vec<u8>,)> = sql.maybe(
            "SELECT record FROM membership WHERE account = $1 AND id = $2",
            &[&account, &id],
        )?;
        if let Some((known,)) = known {
            return require(known == record.as_bytes(), Code::BadObject);
        }
        let (count,): (u64,) =
            sql.one("SELECT COUNT(*) FROM membership WHERE account = $1", &[&account])?;
        let authority = match count {
            0 => Authority::new(record, account),
            _ => {
                let mut authority =
                    Authority::clone(&*self.authority(sql, account, *membership)?);
                authority.accept(record).map(|_| authority)
            }
        };
        let authority = authority.map_err(|_| Code::BadObject)?;
        let Some(entry) = KeyEntry::of(&authority, id) else { return Ok(()) };
        let is_revocation = entry.kind == KeyEventKind::Revocation;
        let most = if is_revocation { 2 * MOST_GRANTS } else { MOST_GRANTS };
        require(count < most, Code::TooManyGrants)?;

        sql.run(
            "INSERT INTO membership (account, position, id, record) VALUES ($1, $2, $3, $4)",
            &[&account, &count, &id, &record.as_bytes()],
        )?;
        *membership = extend(*membership, record);
        sql.run("UPDATE accounts SET membership = $2 WHERE account = $1", &[&account, membership])?;
        store_member(sql, &authority, entry.member)?;
        if is_revocation {
            // It also cuts off those whom the revoked member let in.
            for member in authority.members() {
                store_member(sql, &authority, member.fingerprint)?;
            }
        }
        KeyLog::append(sql, &entry)?;
        self.authorities.insert(*membership, Arc::new(authority), count as usize + 1);
        Ok(())
    }
}

/// The hash of no records.
pub(crate) const NO_MEMBERS: [u8; 32] = [0; 32];

fn extend(hash: [u8; 32], record: &ControlRecord) -> [u8; 32] {
    blake3::keyed_hash(&hash, record.as_bytes()).into()
}

fn replay(
    account: Fingerprint,
    records: impl Iterator<Item = Vec<u8>>,
) -> Option<(Authority, [u8; 32])> {
    let mut records = records.map(ControlRecord::from_bytes);
    let root = records.next()?;
    let (mut authority, mut hash) =
        (Authority::new(&root, account).ok()?, extend(NO_MEMBERS, &root));
    for record in records {
        authority.accept(&record).ok()?;
        hash = extend(hash, &record);
    }
    Some((authority, hash))
}

fn store_member(
    sql: &mut Sql<'_>,
    authority: &Authority,
    member: Fingerprint,
) -> Result<(), ServerError> {
    // A revocation may come before the grant that it ends.
    let Some((access, keys)) = authority.access(member).zip(authority.keys_of(member)) else {
        return Ok(());
    };
    sql.run(
        "INSERT INTO members (account, member, access, bundle) VALUES ($1, $2, $3, $4)
         ON CONFLICT (account, member) DO UPDATE SET access = excluded.access
         WHERE members.access <> excluded.access",
        &[&authority.owner(), &member, &access.to_bytes(), &keys.bundle()],
    )?;
    Ok(())
}
