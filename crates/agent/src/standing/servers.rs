//! Who this member is to a server, and how it stands there.

use std::mem::discriminant;

use jiff::Timestamp;
use tacita_store::Store;
use tacita_sync::{Probe, ServerStanding, State as Remote};

use super::State;
use super::findings::Verdict;
use crate::sync::account::{Notice, notices};

/// The server's line, and one for each notice. `last` is how the last visit went, which the remote's
/// own line reports, so only a failure that the `probe` is the first to find counts here.
pub(super) fn lines(
    store: &Store,
    mut server: ServerStanding,
    last: &Remote,
    probe: Option<Probe>,
) -> Vec<(String, Verdict)> {
    let (mut now, mut failure, mut lease_is_over) = (last.clone(), None, false);
    match probe.map(Probe::answer) {
        Some(Ok(account)) => {
            lease_is_over = account.expires.is_some_and(|expires| expires <= account.now);
            server = server.with(&account);
            if matches!(last, Remote::Unreachable(_)) {
                now = Remote::Behind;
            }
        }
        Some(Err(error)) if !matches!(last, Remote::Refused(_)) => {
            now = Remote::from(&error);
            failure = match now {
                _ if discriminant(&now) == discriminant(last) => None,
                Remote::Unreachable(_) => Some(Verdict::Open(State::Behind, error.into())),
                _ => Some(Verdict::failed(error.into())),
            };
        }
        _ => {}
    }

    let me = store.members().into_iter().find(|member| member.is_this_device);
    let role = me.as_ref().map_or("member", |me| me.role.name());
    let name = me.as_ref().and_then(|me| me.name.as_deref()).unwrap_or(store.device_name());
    let access = match now {
        Remote::Refused(_) => "at fault",
        _ if lease_is_over => "reachable, but the lease has ended",
        Remote::InStep | Remote::Behind | Remote::Never => "reachable and authorised",
        Remote::Unreachable(_) => "not reachable",
        Remote::Denied(_) => "reachable, but refusing",
    };
    let key = match (&server.key_log, now) {
        (None, _) | (_, Remote::Refused(_)) => "key not confirmed by the log".to_owned(),
        (Some(log), _) if log.unread > 0 => {
            format!("key matches the log, of which {} entries are still to read", log.unread)
        }
        (Some(_), _) => "key matches the log".to_owned(),
    };
    let line = format!("enrolled as the {role} {name} of {:.8}; {access}; {key}", store.owner());
    let notices = notices(&server, Timestamp::now()).into_iter();
    let notices = notices.map(|Notice { state, text, fix }| (text, Verdict::Lacks(state, fix)));
    let failure = failure.map(|verdict| ("asked just now".to_owned(), verdict));
    [(line, Verdict::Fine)].into_iter().chain(failure).chain(notices).collect()
}
