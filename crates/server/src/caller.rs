//! Who is asking, and what the database says of them at this moment.

use std::sync::Arc;

use http::Method;
use tacita_api::signature::{Audience, Claim, ContentDigest};
use tacita_api::{Code, messages};
use tacita_core::{Access, Fingerprint, PublicKeys, Rights, SpaceId};

use crate::ServerError;
use crate::database::{Pool, Sql};
use crate::error::{Failure, Outcome, require};
use crate::membership::Membership;
use crate::service::Instance;

/// A member who signed this request twice, for the first time, and is not revoked.
pub(crate) struct Caller {
    pub(crate) account: Fingerprint,
    pub(crate) member: Fingerprint,
    pub(crate) keys: Arc<PublicKeys>,
    /// What the request's body must hash to.
    pub(crate) digest: ContentDigest,
    pub(crate) standing: Standing,
}

/// A member and its account, as of one reading.
pub(crate) struct Standing {
    pub(crate) access: Access,
    pub(crate) now: i64,
    pub(crate) used: u64,
    pub(crate) quota: Option<u64>,
    /// The least that it has used since its quota was set.
    pub(crate) held: u64,
    ends: Option<i64>,
    deletes: Option<i64>,
    pub(crate) membership: Membership,
}

impl Instance {
    /// An unknown account, an unknown signer and a wrong signature all get the same answer.
    pub(crate) fn authenticate(&self, claim: &Claim, method: &Method) -> Outcome<Caller> {
        let (account, member, now) = (claim.account, claim.signer, self.clock.now());
        let found = self.database.read(|sql| -> Outcome<_> {
            let standing = Standing::read(sql, account, member, now)?;
            let stored = || stored_keys(sql, account, member).map(Arc::new);
            Ok((standing, self.keys.get(member).map_or_else(stored, Ok)?))
        });
        // One who waits to be let in asks again and again. Once it is, that must be of no use to others.
        if method.is_safe() && matches!(found, Err(Failure::Refused(Code::NotRecognised))) {
            self.note_nonce(claim, method)?;
        }
        let (standing, keys) = found?;
        let verified = claim.verify(&keys, &self.audience(), now)?;
        // Only now, so that naming the members in the public log cannot empty the cache.
        self.keys.insert(member, Arc::clone(&keys), 1);
        require(!standing.access.is_revoked(), Code::Revoked)?;
        require(self.note_nonce(claim, method)?, Code::Replayed)?;
        Ok(Caller { account, member, keys, digest: verified.digest, standing })
    }

    /// Records the request, whatever comes of it. Returns whether it is new.
    pub(crate) fn note_nonce(&self, claim: &Claim, method: &Method) -> Result<bool, ServerError> {
        // The method is signed, so a replay comes to the same table.
        let note = if method.is_safe() { Pool::note_read } else { Pool::note };
        let request = [claim.signer.as_bytes().as_slice(), &claim.nonce()].concat();
        let added = note(
            &self.database,
            "INSERT INTO nonces (expires, request) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            &[&claim.expires(), &request],
        )?;
        Ok(added == 1)
    }

    pub(crate) fn audience(&self) -> Audience<'_> {
        Audience { server: self.key_log.fingerprint(), urls: &self.settings.public_urls }
    }
}

/// The keys of one who is, or was, a member.
pub(crate) fn stored_keys(
    sql: &mut Sql<'_>,
    account: Fingerprint,
    member: Fingerprint,
) -> Result<PublicKeys, ServerError> {
    let statement = "SELECT bundle FROM members WHERE account = $1 AND member = $2";
    let (bundle,): (Vec<u8>,) = sql.one(statement, &[&account, &member])?;
    PublicKeys::from_bundle(&bundle).map_err(|_| ServerError::Damaged("key"))
}

/// Holds the account's row until the transaction ends. Returns its membership hash if it exists.
pub(crate) fn lock_account(
    sql: &mut Sql<'_>,
    account: Fingerprint,
) -> Result<Option<Membership>, ServerError> {
    let statement = "UPDATE accounts SET used = used WHERE account = $1 RETURNING membership";
    Ok(sql.maybe(statement, &[&account])?.map(|(membership,)| membership))
}

impl Caller {
    /// Locks the account and reads the standing anew, since an upload can outlast a revocation.
    pub(crate) fn lock(&self, sql: &mut Sql<'_>, now: i64) -> Outcome<Standing> {
        lock_account(sql, self.account)?;
        Standing::read(sql, self.account, self.member, now)
    }
}

impl Standing {
    /// An account that is due to be deleted is gone already, however far the sweep has got.
    pub(crate) fn read(
        sql: &mut Sql<'_>,
        account: Fingerprint,
        member: Fingerprint,
        now: i64,
    ) -> Outcome<Self> {
        let row = sql.maybe::<(Vec<u8>, _, _, _, _, _, _)>(
            "SELECT access, used, quota, held, ends, deletes, membership
             FROM members JOIN accounts USING (account)
             WHERE account = $1 AND member = $2 AND (deletes IS NULL OR deletes > $3)",
            &[&account, &member, &now],
        )?;
        let (access, used, quota, held, ends, deletes, membership) =
            row.ok_or(Code::NotRecognised)?;
        let access = Access::from_bytes(&access).map_err(|_| ServerError::Damaged("member"))?;
        Ok(Self { access, now, used, quota, held, ends, deletes, membership })
    }

    pub(crate) fn check(&self, right: Rights, space: SpaceId) -> Outcome<()> {
        Ok(self.access.check(right, space, self.now)?)
    }

    pub(crate) fn has(&self, right: Rights, space: SpaceId) -> bool {
        self.check(right, space).is_ok()
    }

    pub(crate) fn check_admin(&self) -> Outcome<()> {
        Ok(self.access.check_admin(self.now)?)
    }

    pub(crate) fn check_not_ended(&self) -> Outcome<()> {
        require(self.ends.is_none_or(|ends| self.now < ends), Code::ReadOnly)
    }

    pub(crate) fn report(&self, member: Fingerprint) -> messages::Account {
        let Self { now, used, quota, ends, deletes, .. } = *self;
        let (admin, expires) = (self.check_admin().is_ok(), self.access.expires());
        messages::Account {
            member: member.to_string(),
            admin,
            expires,
            used,
            quota,
            ends,
            deletes,
            now,
        }
    }
}
