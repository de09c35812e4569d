//! The key file that holds this browser's keys between visits.
//!
//! Stretching a passphrase takes 128 MiB, and WebAssembly gives no memory back. So these two run
//! in a worker of their own, which then ends.

use tacita_core::{Error, Guard, Identity, KeyFile, Passphrase, Stretching};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Kind, Result};

/// A key file for `keys` under `passphrase`, in hex. It never holds the owner's seed.
#[wasm_bindgen]
pub fn seal(keys: &[u8], passphrase: &str) -> Result<String> {
    let stretching = Stretching::random()?;
    let key = stretching.stretch(&Passphrase::new(passphrase))?;
    let identity = Identity::from_bytes(keys)?;
    Ok(hex::encode(KeyFile::seal(Guard::Passphrase(stretching), &key, &identity, None)?.to_bytes()))
}

/// The reverse of [`seal`].
#[wasm_bindgen]
pub fn unseal(sealed: &str, passphrase: &str) -> Result<Vec<u8>> {
    let file = KeyFile::from_bytes(&hex::decode(sealed).map_err(damaged)?).map_err(damaged)?;
    let Guard::Passphrase(stretching) = file.guard() else { return Err(damaged(())) };
    match file.open(&stretching.stretch(&Passphrase::new(passphrase)).map_err(damaged)?) {
        Ok(identity) => Ok(identity.to_bytes()?.to_vec()),
        Err(Error::Altered(_)) => Err(Failure::denied(
            "that is the wrong passphrase",
            "Try again. If it is lost, erase this browser's keys and join anew.",
        )),
        Err(error) => Err(damaged(error)),
    }
}

fn damaged<E>(_: E) -> Failure {
    Failure::new(Kind::No, "this browser's keys are damaged", "Erase them, and join anew.")
}
