//! The environment of a wrapped command.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use tacita_boundary::fits_environment;
use tacita_sandbox::View;
use tacita_vault::Value;

use super::Person;
use crate::protocol::{GetEnvironment, Provision};
use crate::{Client, Failure};

type Variables = Vec<(OsString, OsString)>;

/// They name what is out of reach, or a proxy other than the broker.
const DROPPED: [&str; 15] = [
    "ALL_PROXY",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "GNOME_KEYRING_CONTROL",
    "GPG_AGENT_INFO",
    "NOTIFY_SOCKET",
    "TACITA_HOME",
    "TACITA_NEW_UNLOCK_FILE",
    "TACITA_UNLOCK_FILE",
    "TEMP",
    "TMP",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "all_proxy",
];

/// A shell sets these, and their names read like a password's.
const FOLDERS: [&str; 2] = ["OLDPWD", "PWD"];

/// The daemon's stand-ins, less what would only mislead inside.
pub(super) fn inside(stand_ins: Vec<(Value, Value)>, view: &View) -> Variables {
    let is_kept = |(name, value): &(OsString, OsString)| match name.to_string_lossy().as_ref() {
        "SSH_AUTH_SOCK" => {
            Path::new(value).canonicalize().is_ok_and(|socket| view.is_shared(&socket))
        }
        name => !DROPPED.contains(&name) && fits_environment(name, value.as_bytes()),
    };
    stand_ins.iter().map(|(name, value)| (text(name), text(value))).filter(is_kept).collect()
}

/// The real values of the secrets named by `--pass`.
pub(super) fn passed(
    client: &Client,
    names: &[String],
    program: &str,
    person: &dyn Person,
) -> Result<Variables, Failure> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // The sandbox can start any program, so none counts as allowed for unattended use.
    let mut request = GetEnvironment {
        only: Some(names.to_vec()),
        programs: vec![None],
        ..GetEnvironment::default()
    };
    let variables = loop {
        match client.call(&request)? {
            Provision::Granted(environment) => break environment.variables,
            Provision::NeedsApproval(secrets) => person.approve(&secrets, program)?,
        }
        request.approved = true;
    };
    let variable = |(name, value): &(tacita_vault::SecretName, Value)| {
        if !fits_environment(name.as_str(), value.expose()) {
            let message = format!("{name} is too large for a variable, or holds a NUL byte");
            return Err(Failure::usage(
                message,
                "Store it in base64, or give it with `tacita run` instead.",
            ));
        }
        Ok((name.as_str().into(), text(value)))
    };
    variables.iter().map(variable).collect()
}

pub(super) fn point_out(unstored: &[String], person: &dyn Person) {
    let names = Vec::from_iter(
        unstored
            .iter()
            .map(String::as_str)
            .filter(|name| !DROPPED.contains(name) && !FOLDERS.contains(name)),
    );
    if !names.is_empty() {
        person.note(&format!(
            "note: the command inherits what looks like a secret that is not stored: {}. Store it, or unset it.",
            names.join(", ")
        ));
    }
}

fn text(value: &Value) -> OsString {
    OsStr::from_bytes(value.expose()).to_owned()
}
