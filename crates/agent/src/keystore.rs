//! What a token's module needs of the environment, and moving a home to another keystore.

use std::env;
use std::path::{self, PathBuf};

use serde::Serialize;
use tacita_api::messages::Login;
use tacita_store::{Departure, MODULE_VARIABLES, NewKeystore, Store};

use crate::Failure;
use crate::recovery::lock_out_daemon;
use crate::settings::Settings;

/// This process's settings for PKCS#11 modules, for a daemon. That has another working folder.
pub(crate) fn module_variables() -> Vec<(&'static str, PathBuf)> {
    let set = MODULE_VARIABLES.iter().filter_map(|name| Some((*name, env::var_os(name)?.into())));
    set.map(|(name, value): (_, PathBuf)| match path::absolute(&value) {
        Ok(path) if path.exists() => (name, path),
        _ => (name, value),
    })
    .collect()
}

/// What a move came to.
#[derive(Serialize)]
pub struct Moved {
    /// What guards the keys now.
    pub keystore: String,
    /// Whether the ES256 key is on a token.
    pub signs_on_token: bool,
    /// The member that this home is.
    pub member: String,
    /// The one that it was, if that has changed. It is revoked.
    pub former_member: Option<String>,
    /// The ids of the keys that the former token still has, and this home no longer needs.
    pub unused_token_keys: Vec<String>,
}

/// Ends the daemon, and puts the keys under `keystore`.
pub fn move_home(departure: Departure, keystore: &NewKeystore) -> Result<Moved, Failure> {
    if departure.renews(keystore) {
        check_renewable(departure.store())?;
    }
    let _lock = lock_out_daemon(departure.store().home())?;
    finish_move(departure.store())?;
    let (former, unused_token_keys) = (departure.store().device(), departure.token_keys());
    let store = departure.move_to(keystore)?;
    finish_move(&store).map_err(|failure| Failure {
        message: format!("the keys are moved, but the former member remains: {}", failure.message),
        next_step: format!("{} The daemon's next start revokes it.", failure.next_step),
        ..failure
    })?;
    Ok(Moved {
        keystore: store.keystore().to_string(),
        signs_on_token: store.signs_on_token(),
        member: store.device().to_string(),
        former_member: (former != store.device()).then(|| former.to_string()),
        unused_token_keys,
    })
}

fn check_renewable(store: &Store) -> Result<(), Failure> {
    Settings::load(store)?;
    let chain = store.authority().admin_chain(store.device());
    if chain.is_some_and(|chain| chain.len() >= Login::LONGEST_CHAIN) {
        return Err(Failure::denied(
            "new keys would be too many grants from the owner for a server to let them in",
            "Sync, then run `tacita recovery restore` in an empty home, with the new keystore.",
        ));
    }
    Ok(())
}

fn finish_move(store: &Store) -> Result<(), Failure> {
    inherit_settings(store)?;
    Ok(store.finish_move()?)
}

/// Must come before a daemon serves, or agents would meet a new member without their limits.
pub(crate) fn inherit_settings(store: &Store) -> Result<(), Failure> {
    let Some(former) = store.predecessor()? else { return Ok(()) };
    if store.check_standing().is_err() || Settings::of_device(store, store.device())?.is_some() {
        return Ok(());
    }
    Settings::of_device(store, former)?.map_or(Ok(()), |settings| settings.copy_to(store))
}
