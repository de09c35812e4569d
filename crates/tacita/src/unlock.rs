//! Where a passphrase or a PIN comes from: a file for unattended use, or else the terminal.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use tacita_agent::Failure;
use tacita_store::{Home, KeystoreKind};
use zeroize::Zeroizing;

use crate::input;

pub(crate) const MAX_PASSPHRASE: u64 = 4096;

const PRESENT: &str = "TACITA_UNLOCK_FILE";
const NEW: &str = "TACITA_NEW_UNLOCK_FILE";

pub(crate) fn file() -> Option<PathBuf> {
    named_by(PRESENT)
}

/// What is to unlock the home after a move, if a file was named for that.
pub(crate) fn successor() -> Option<Result<Zeroizing<String>, Failure>> {
    named_by(NEW).map(|path| read(NEW, &path))
}

fn named_by(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The passphrase of an existing home. Standard input may be a pipe, as for `scrub`: the prompt uses the terminal itself.
pub(crate) fn passphrase() -> Result<Zeroizing<String>, Failure> {
    if file().is_none() && io::stderr().is_terminal() {
        let keystore = Home::locate().and_then(|home| home.keystore());
        input::hidden(if matches!(keystore, Ok(KeystoreKind::Token)) {
            "PIN: "
        } else {
            "Passphrase: "
        })
    } else {
        unattended()
    }
}

pub(crate) fn unattended() -> Result<Zeroizing<String>, Failure> {
    let locked = || {
        let next_step = "Run `tacita daemon start` in a terminal, or set TACITA_UNLOCK_FILE to a file that holds the passphrase or PIN.";
        Failure::denied("the home is locked", next_step)
    };
    read(PRESENT, &file().ok_or_else(locked)?)
}

fn read(variable: &str, path: &Path) -> Result<Zeroizing<String>, Failure> {
    let unusable = |why: &str| {
        Failure::denied(
            format!("cannot use {variable}: {why}"),
            "Set it to a text file that holds the passphrase or PIN alone.",
        )
    };
    let bytes = tacita_platform::file::open_given(path)
        .and_then(|file| input::read_up_to(file, MAX_PASSPHRASE))
        .map_err(|error| unusable(&error.to_string()))?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.trim_matches(['\r', '\n']) {
        _ if bytes.len() as u64 > MAX_PASSPHRASE => {
            Err(unusable(&format!("it is over {MAX_PASSPHRASE} bytes")))
        }
        _ if malformed => Err(unusable("it is not UTF-8 or UTF-16 text")),
        "" => Err(unusable("it is empty")),
        passphrase => Ok(Zeroizing::new(passphrase.to_owned())),
    }
}
