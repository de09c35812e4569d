//! The key of the broker's certificate authority, kept as a sealed record.

use std::sync::Mutex;

use tacita_proxy::broker::{Authority, AuthorityError};
use tacita_store::{Fingerprint, NewRecord, Role, SpaceKind, Store, StoreError};
use zeroize::Zeroizing;

use crate::Failure;
use crate::lock::locked;
use crate::service::Session;

const KIND: &str = "authority";

/// Two first uses at once must not make two keys.
static OPENING: Mutex<()> = Mutex::new(());

/// Makes the key on first use, unless a device that is still a member has one, as after a restore. An agent's
/// machine knows its own key, so that one is never taken.
pub(super) fn open(session: &Session<'_>) -> Result<Authority, Failure> {
    let _alone = locked(&OPENING);
    let store = session.store();
    let own = space_name(store.device());
    if let Some(key) = key_in(store, &own)? {
        return Ok(Authority::from_key(&key)?);
    }
    let others = store.members().into_iter().filter(|it| !it.revoked && it.role == Role::Device);
    let mut keys =
        others.filter_map(|member| key_in(store, &space_name(member.fingerprint)).transpose());
    let key = match keys.next().transpose()? {
        Some(key) => key,
        None => {
            let key = Authority::generate_key()?;
            let record = NewRecord::new(KIND, KIND, Vec::new(), key.clone());
            store.append(store.space(SpaceKind::Settings, &own)?, vec![record])?;
            key
        }
    };
    Ok(Authority::from_key(&key)?)
}

fn space_name(device: Fingerprint) -> String {
    format!("{device}/broker")
}

fn key_in(store: &Store, name: &str) -> Result<Option<Zeroizing<Vec<u8>>>, StoreError> {
    let mut key = None;
    for space in store.spaces(SpaceKind::Settings).into_iter().filter(|space| space.name == name) {
        store.read(space.id, |record| {
            key = Some(record.body);
            Ok::<_, StoreError>(())
        })?;
    }
    Ok(key)
}

impl From<AuthorityError> for Failure {
    fn from(error: AuthorityError) -> Self {
        Self::denied(error, "If a newer Tacita has used this home, upgrade.")
    }
}
