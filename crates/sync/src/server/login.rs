//! Making or joining the owner's account.

use tacita_api::keylog::{KeyEntry, KeyEventKind, Watch};
use tacita_store::{Progress, Store};

use super::{Caller, LogStanding, Pinned, PublicLog, ServerStanding};
use crate::error::Result;
use crate::link::Link;
use crate::memory::{self, Memory, Remembered};
use crate::{Remote, Remotes, SyncError};

/// Makes this device known to its owner's account on `remote`, which is a server, and pins the
/// server's key. An `invite` makes the account. The caller then [adds](Remotes::add) the remote.
///
/// All that can fail without the invitation is tried before it is sent. Once the account exists,
/// logging in again needs none.
pub fn login(
    store: &Store,
    remote: &Remote,
    invite: Option<&str>,
    progress: &Progress,
) -> Result<ServerStanding> {
    if Remotes::find(store, remote.name()).is_err() {
        memory::forget(store, remote.name())?;
    }
    let connection = remote.open(&Caller::device(store))?;
    let server = connection.server().ok_or(SyncError::BadAddress("it is not a server's"))?;
    let link = Link::new(remote.name(), server, progress);
    enter(store, &PublicLog { link: &link, server }, invite)
        .map_err(|error| error.of_remote(remote.name()))
}

fn enter(store: &Store, log: &PublicLog<'_>, invite: Option<&str>) -> Result<ServerStanding> {
    let (name, server) = (log.link.remote, log.server);
    let mut pinned = log.recall(store)?;
    check_is_no_other(store, name, &pinned)?;
    // A server restored from a backup may need the account again before a repair can accept its log.
    // So this starts afresh, and leaves what is remembered for the next sync to compare.
    let mut watch = Watch::default();
    log.examine(&mut watch, |_, unpublished| unpublished.map_or(Ok(()), Err))?;
    let account = log.link.persist(|| server.login(invite))?;
    let own = own_entries(store);
    let size = log.examine(&mut watch, |watching, _| {
        watching.check_included(store.owner(), &own).map(|()| watching.size())
    })?;

    let standing = ServerStanding::new(&pinned, account, LogStanding::of_size(size));
    if pinned.watch.checkpoint().is_none() {
        pinned.watch = watch;
        Some(pinned).save(store, name)?;
    }
    let mut memory = Memory::load(store, name)?;
    memory.server = Some(standing.clone());
    memory.save(store, name)?;
    Ok(standing)
}

/// A request is good at any address of the server that it names. So a second address with the same
/// key is no second copy, and might pass requests on to the first.
fn check_is_no_other(store: &Store, name: &str, pinned: &Pinned) -> Result<()> {
    for other in Remotes::list(store)?.iter().map(Remote::name).filter(|other| *other != name) {
        if Option::<Pinned>::load(store, other)?.is_some_and(|it| it.key() == pinned.key()) {
            return Err(SyncError::AddressTaken(other.to_owned()));
        }
    }
    Ok(())
}

/// What a server must have logged once it has let this device in.
fn own_entries(store: &Store) -> Vec<KeyEntry> {
    let authority = store.authority();
    let chain = authority.admin_chain(store.device());
    let sent: Vec<_> = chain.iter().flatten().filter_map(|record| record.id().ok()).collect();
    let mut entries = KeyEntry::all(&authority);
    entries.retain(|entry| entry.kind == KeyEventKind::Root || sent.contains(&entry.record));
    entries
}
