//! Taking in control records, and keeping each member's row true to them.
//!
//! The records are verified when they arrive, and what they come to is stored in the same
//! transaction. So a request reads one row, and a revocation holds on every instance at once.

use std::collections::BTreeSet;
use std::sync::Arc;

use tacita_api::Code;
use tacita_api::keylog::KeyEntry;
use tacita_core::{Authority, ControlRecord, Fingerprint, KeyEventKind};

use crate::ServerError;
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::key_log::KeyLog;
use crate::service::Instance;

/// A hash over an account's root, grants and revocations, in the order of their acceptance.
pub(crate) type Membership = [u8; 32];
pub(crate) const NO_MEMBERS: Membership = [0; 32];

/// A control record that an admin signed.
pub(crate) struct Examined {
    record: ControlRecord,
    /// `None` for a record that is known, or says nothing of who may do what.
    change: Option<Change>,
}

struct Change {
    from: Membership,
    entry: KeyEntry,
    /// With the record.
    authority: Arc<Authority>,
    /// Those whose access it changes. A revocation also cuts off whom the revoked member let in.
    members: BTreeSet<Fingerprint>,
}

impl Instance {
    /// The account's root, grants and revocations: those of `membership`, or else the newest.
    pub(crate) fn authority(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        membership: Membership,
    ) -> Result<Arc<Authority>, ServerError> {
        if let Some(authority) = self.authorities.get(membership) {
            return Ok(authority);
        }
        let statement = "SELECT record FROM membership WHERE account = $1 ORDER BY position";
        let rows: Vec<(Vec<u8>,)> = sql.all(statement, &[&account])?;
        let count = rows.len();
        let (authority, hash) = replay(account, rows.into_iter().map(|(record,)| record))
            .ok_or(ServerError::Damaged("control record"))?;
        let authority = Arc::new(authority);
        self.authorities.insert(hash, Arc::clone(&authority), count);
        Ok(authority)
    }

    /// Verifies `record` and works out what follows. That can take long, so it needs no lock.
    pub(crate) fn examine(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        from: Membership,
        record: ControlRecord,
    ) -> Outcome<Examined> {
        let id = record.id().map_err(|_| Code::BadObject)?;
        let statement = "SELECT record FROM membership WHERE account = $1 AND id = $2";
        if let Some((known,)) = sql.maybe::<(Vec<u8>,)>(statement, &[&account, &id])? {
            require(known == record.as_bytes(), Code::BadObject)?;
            return Ok(Examined { record, change: None });
        }
        let before =
            (from != NO_MEMBERS).then(|| self.authority(sql, account, from)).transpose()?;
        let after = match before.as_deref().cloned() {
            None => Authority::new(&record, account),
            Some(mut authority) => authority.accept(&record).map(|_| authority),
        };
        let after = after.map_err(|_| Code::BadObject)?;
        let change = KeyEntry::of(&after, id).map(|entry| {
            let access = |it: &Authority, member| it.access(member).map(|it| it.to_bytes());
            let mut members: BTreeSet<_> =
                KeyEntry::all(&after).iter().map(|entry| entry.member).collect();
            members.retain(|member| {
                before.as_ref().and_then(|it| access(it, *member)) != access(&after, *member)
            });
            Change { from, entry, authority: Arc::new(after), members }
        });
        Ok(Examined { record, change })
    }

    /// Stores and logs the change that a record makes, if any. The account is locked, and has
    /// `membership`. Returns what it has afterwards.
    pub(crate) fn take_in(
        &self,
        sql: &mut Sql<'_>,
        account: Fingerprint,
        membership: Membership,
        Examined { record, change }: &Examined,
    ) -> Outcome<Membership> {
        let Some(Change { from, entry, authority, members }) = change else {
            return Ok(membership);
        };
        if *from != membership {
            let again = self.examine(sql, account, membership, record.clone())?;
            return self.take_in(sql, account, membership, &again);
        }
        let count = authority.record_ids().count();
        let is_revocation = entry.kind == KeyEventKind::Revocation;
        let most = self.settings.caps.grants * if is_revocation { 2 } else { 1 };
        require(count <= most, Code::TooManyGrants)?;

        let extended = extend(membership, record);
        sql.run(
            "INSERT INTO membership (account, position, id, record) VALUES ($1, $2, $3, $4)",
            &[&account, &(count as u64 - 1), &entry.record, &record.as_bytes()],
        )?;
        sql.run("UPDATE accounts SET membership = $2 WHERE account = $1", &[&account, &extended])?;
        for &member in members {
            let access = authority.access(member).map(|access| access.to_bytes());
            sql.run(
                "INSERT INTO members (account, member, access, bundle) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (account, member) DO UPDATE SET access = $3",
                &[&account, &member, &access, &authority.keys_of(member).map(|it| it.bundle())],
            )?;
            if authority.is_revoked(member) {
                sql.run(
                    "DELETE FROM drops WHERE account = $1 AND maker = $2",
                    &[&account, &member],
                )?;
            }
        }
        KeyLog::append(sql, entry)?;
        self.authorities.insert(extended, Arc::clone(authority), count);
        Ok(extended)
    }
}

fn extend(membership: Membership, record: &ControlRecord) -> Membership {
    blake3::keyed_hash(&membership, record.as_bytes()).into()
}

fn replay(
    account: Fingerprint,
    records: impl Iterator<Item = Vec<u8>>,
) -> Option<(Authority, Membership)> {
    let mut records = records.map(ControlRecord::from_bytes);
    let root = records.next()?;
    let mut authority = Authority::new(&root, account).ok()?;
    let mut membership = extend(NO_MEMBERS, &root);
    for record in records {
        authority.accept(&record).ok()?;
        membership = extend(membership, &record);
    }
    Some((authority, membership))
}
