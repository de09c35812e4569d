//! Accounts on servers: logging in, and what the owner should hear of their limits.

use jiff::{SignedDuration, Timestamp};
use tacita_api::keylog::KeyEntry;
use tacita_api::routes::MOST_GRANTS;
use tacita_store::{Class, Fingerprint, Progress};
use tacita_sync::{Code, Remotes, ServerStanding, SyncError};

use crate::Failure;
use crate::protocol::{LoggedIn, Login};
use crate::service::Session;
use crate::standing::State;

/// From how long before its end an account needs the owner.
const END_IS_NEAR: SignedDuration = SignedDuration::from_hours(30 * 24);
const NEARLY_FULL_PERCENT: u128 = 90;
/// Left for restores, and for what other devices grant meanwhile.
const SPARE_GRANTS: usize = 100;

/// Something about an account that a sync does not mend.
pub(crate) struct Notice {
    pub(crate) state: State,
    /// It names no address, so anybody may be told.
    pub(crate) text: String,
    pub(crate) fix: &'static str,
}

impl Session<'_> {
    pub(crate) fn login(
        &self,
        Login { remote, invite }: Login,
        progress: &Progress,
    ) -> Result<LoggedIn, Failure> {
        let (store, _turn) = (self.store(), self.take_turn(progress)?);
        let remote = Remotes::admit(store, remote)?;
        let invite = invite.as_ref().map(|code| String::from_utf8_lossy(code.expose()));
        let invite = invite.as_deref().map(|code| code.trim_start_matches('\u{feff}').trim());
        let server = tacita_sync::login(store, &remote, invite, progress)?;
        let notices = warnings(remote.name(), &server);
        self.record_remote("login", remote.name())?;
        Remotes::add(store, remote)?;
        Ok(LoggedIn { account: store.owner().to_string(), server, notices })
    }

    /// Asks each server's key log about `member`, before a grant shares anything with it.
    ///
    /// A new key is in no log yet, and a server may be down. The sync that sends the grant then
    /// demands the proof that it was logged.
    pub(crate) fn check_recipient(
        &self,
        member: Fingerprint,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let store = self.store();
        for remote in Remotes::list(store)?.iter().filter(|remote| remote.is_server()) {
            // A grant that a server refuses would hold back all that follows it, revocations too.
            if KeyEntry::all(&store.authority()).len() + SPARE_GRANTS >= MOST_GRANTS {
                let full = Code::TooManyGrants;
                return Err(Failure::denied(full.message(), full.next_step()));
            }
            match tacita_sync::verify_key(store, remote, store.owner(), member, progress) {
                Ok(_) => {}
                Err(error @ SyncError::Unusable { .. }) if error.class() == Class::Unavailable => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// The warnings about the servers among `visited`.
    pub(super) fn account_warnings(&self, visited: &[&str]) -> Result<Vec<String>, Failure> {
        let remotes =
            self.replicas()?.remotes.into_iter().filter(|it| visited.contains(&&*it.name));
        Ok(remotes.filter_map(|it| Some(warnings(&it.name, &it.server?))).flatten().collect())
    }
}

fn warnings(remote: &str, server: &ServerStanding) -> Vec<String> {
    let warning = |Notice { text, fix, .. }| format!("warning: on {remote}, {text}\n{fix}");
    notices(server, Timestamp::now()).into_iter().map(warning).collect()
}

pub(crate) fn notices(server: &ServerStanding, now: Timestamp) -> Vec<Notice> {
    let unpublished = server.key_log.as_ref().and_then(|log| log.unpublished.as_ref());
    let unpublished = unpublished.map(|_| Notice {
        state: State::Behind,
        text: "the key log's published checkpoint could not be read".to_owned(),
        fix: "`tacita remote list --json` has the cause. `tacita login URL --published-log PLACE` names another place.",
    });
    [end(server, now), quota(server), unpublished].into_iter().flatten().collect()
}

fn end(server: &ServerStanding, now: Timestamp) -> Option<Notice> {
    let (ends, time) = (server.ends?, |time: Timestamp| time.strftime("%Y-%m-%d %H:%M UTC"));
    let mut text = match ends > now {
        true => format!("the account turns read-only on {}", time(ends)),
        false => format!("the account has been read-only since {}", time(ends)),
    };
    text.extend(server.deletes.map(|deletes| format!(", and is deleted on {}", time(deletes))));
    Some(Notice {
        state: if ends.duration_since(now) < END_IS_NEAR { State::NeedsYou } else { State::InStep },
        text,
        fix: "Ask the operator to extend it, or add another remote and sync before then.",
    })
}

fn quota(server: &ServerStanding) -> Option<Notice> {
    let percent = (u128::from(server.used) * 100).checked_div(server.quota?.into()).unwrap_or(100);
    (percent >= NEARLY_FULL_PERCENT).then(|| Notice {
        state: State::InStep,
        text: format!("the account has used {percent}% of its quota"),
        fix: "Free space with `tacita snapshot forget` and `prune`, or ask the operator for more.",
    })
}
