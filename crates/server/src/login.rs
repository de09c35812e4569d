//! Making an account, and letting in an admin whose grants the server has not seen.

use tacita_api::messages::{Account, Login};
use tacita_api::names::ObjectName;
use tacita_api::signature::{Claim, Verified};
use tacita_api::{Code, Route};
use tacita_core::{Accepted, Authority, ControlRecord, Fingerprint};

use crate::admin::{USUAL_NOTICE, code_hash};
use crate::caller::{Standing, lock_account};
use crate::database::Sql;
use crate::error::{Outcome, require};
use crate::membership::{Membership, NO_MEMBERS};
use crate::objects::{Entry, Room};
use crate::service::Instance;

impl Instance {
    /// Changes nothing, and uses up no invitation, unless the signer ends up an admin.
    pub(crate) fn login(&self, claim: &Claim, body: &[u8]) -> Outcome<Account> {
        let login: Login = serde_json::from_slice(body).map_err(|_| Code::Malformed)?;
        require(login.chain.len() <= Login::LONGEST_CHAIN, Code::TooLarge)?;
        let chain: Vec<_> =
            login.chain.into_iter().map(|record| ControlRecord::from_bytes(record.0)).collect();
        let now = self.clock.now();
        let verified = self.verify_by_chain(claim, &chain, now).ok_or(Code::NotRecognised)?;
        verified.digest.check(body)?;
        let Verified { account, signer, .. } = verified;
        // Not in the transaction, or a login that was refused could be replayed once it would pass.
        require(self.note_nonce(claim, &Route::Login.method())?, Code::Replayed)?;

        self.database.transaction(|sql| {
            let mut membership = match lock_account(sql, account)? {
                Some(membership) => membership,
                None => make_account(sql, account, login.invite.as_deref(), now)?,
            };
            for record in &chain {
                let examined = self.examine(sql, account, membership, record.clone())?;
                membership = self.take_in(sql, account, membership, &examined)?;
            }
            for record in &chain {
                let standing = Standing::read(sql, account, signer, now)?;
                standing.check_admin()?;
                let bytes = record.as_bytes();
                let name = ObjectName::of_control(bytes);
                if Entry::find(sql, account, &name)?.is_none() {
                    let entry = Entry::new(bytes.len() as u64, signer)?;
                    Room::for_control(&standing).check(entry.size)?;
                    entry.store(sql, account, &name, Some(bytes), now)?;
                }
            }
            Ok(Standing::read(sql, account, signer, now)?.report(signer))
        })
    }

    fn verify_by_chain(
        &self,
        claim: &Claim,
        chain: &[ControlRecord],
        now: i64,
    ) -> Option<Verified> {
        let (root, grants) = chain.split_first()?;
        let mut authority = Authority::new(root, claim.account).ok()?;
        (grants.iter().all(|grant| matches!(authority.accept(grant), Ok(Accepted::Grant(_)))))
            .then(|| claim.verify(authority.keys_of(claim.signer)?, &self.audience(), now).ok())?
    }
}

/// Uses up the invitation. Returns the account's membership hash, with its row locked.
fn make_account(
    sql: &mut Sql<'_>,
    account: Fingerprint,
    invite: Option<&str>,
    now: i64,
) -> Outcome<Membership> {
    let made = sql.run(
        "INSERT INTO accounts (account, created, used, held, objects, membership)
         VALUES ($1, $2, 0, 0, 0, $3) ON CONFLICT DO NOTHING",
        &[&account, &now, &NO_MEMBERS],
    )?;
    if made == 0 {
        // Another instance has just made it.
        return Ok(lock_account(sql, account)?.ok_or(Code::Unavailable)?);
    }
    let terms = sql.maybe::<(Option<u64>, Option<i64>)>(
        "DELETE FROM invitations WHERE code_hash = $1 AND expires > $2 RETURNING quota, ends",
        &[&code_hash(invite.ok_or(Code::BadInvitation)?), &now],
    )?;
    let (quota, ends) = terms.ok_or(Code::BadInvitation)?;
    let deletes = ends.map(|ends| ends.max(now).saturating_add(USUAL_NOTICE));
    sql.run(
        "UPDATE accounts SET quota = $2, ends = $3, deletes = $4 WHERE account = $1",
        &[&account, &quota, &ends, &deletes],
    )?;
    Ok(NO_MEMBERS)
}
