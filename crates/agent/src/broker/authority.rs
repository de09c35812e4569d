//! The key of the broker's certificate authority, kept as a sealed record of this device.

use std::sync::{Mutex, PoisonError};

use tacita_proxy::broker::{Authority, AuthorityError};
use tacita_store::{NewRecord, SpaceKind, StoreError};

use crate::Failure;
use crate::service::Session;

const KIND: &str = "authority";

/// Two first uses at once must not make two keys.
static OPENING: Mutex<()> = Mutex::new(());

/// Makes the key on first use.
pub(super) fn open(session: &Session<'_>) -> Result<Authority, Failure> {
    let _alone = OPENING.lock().unwrap_or_else(PoisonError::into_inner);
    let store = session.store();
    let space = store.space(SpaceKind::Settings, &format!("{}/broker", store.device()))?;
    let mut newest = None;
    store.read(space, |record| {
        newest = Some(record.body);
        Ok::<_, StoreError>(())
    })?;
    let key = match newest {
        Some(key) => key,
        None => {
            let key = Authority::generate_key()?;
            store.append(space, vec![NewRecord::new(KIND, KIND, Vec::new(), key.clone())])?;
            key
        }
    };
    Ok(Authority::from_key(&key)?)
}

impl From<AuthorityError> for Failure {
    fn from(error: AuthorityError) -> Self {
        Self::denied(error, "If a newer Tacita has used this home, upgrade.")
    }
}
