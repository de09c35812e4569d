//! What a page may have done on this machine. Where that makes a file, the place is chosen here.
//!
//! Set-up runs the commands themselves, so that it does just what they do, and the doctor's copy of the values stays
//! out of this process.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;
use tacita_agent::protocol::{GetStatus, Papers, RawPath, SeedSource, Status, WritePapers};
use tacita_agent::{Failure, doctor};
use tacita_store::Home;

use crate::App;

#[derive(Deserialize)]
pub(crate) struct NewHome {
    device: String,
    passphrase: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct NewRemote {
    name: String,
    url: String,
    invitation: Option<String>,
}

pub(crate) fn status(app: &App) -> Result<Status, Failure> {
    let mut status = app.call(&GetStatus)?;
    if let Some(check) = doctor::hermes(&Home::locate()?) {
        status.standing.include(check);
    }
    Ok(status)
}

pub(crate) fn doctor() -> Result<Value, Failure> {
    run(tacita()?.arg("doctor"), "")
}

pub(crate) fn init(app: &App, NewHome { device, passphrase }: NewHome) -> Result<(), Failure> {
    let mut init = tacita()?;
    init.arg("init");
    init.args(Some(device.trim()).filter(|it| !it.is_empty()).map(|it| format!("--name={it}")));
    let Some(passphrase) = passphrase.filter(|it| !it.is_empty()) else {
        return run(&mut init, "").map(drop).map_err(without_terminal);
    };
    run(init.arg("--keystore=passphrase").env("TACITA_UNLOCK_FILE", "/dev/stdin"), &passphrase)?;
    (app.connect)(Some(passphrase.trim_matches(['\r', '\n']))).map(drop)
}

pub(crate) fn install_hermes() -> Result<Value, Failure> {
    run(tacita()?.args(["hermes", "install"]), "")
}

pub(crate) fn add_remote(NewRemote { name, url, invitation }: NewRemote) -> Result<Value, Failure> {
    let (name, url) = (name.trim(), url.trim());
    if !is_elsewhere(url) {
        return Err(Failure::usage(
            "a page adds only a server (https://…) or a bucket (s3://…)",
            "For a folder, run `tacita remote add NAME FOLDER`.",
        ));
    }
    match invitation.filter(|code| !code.trim().is_empty()) {
        Some(code) => run(
            tacita()?.args(["login", &format!("--name={name}"), "--invite=-", "--", url]),
            &code,
        ),
        None => run(tacita()?.args(["remote", "add", "--", name, url]), ""),
    }
}

pub(crate) fn write_kit(app: &App, passphrase: Option<String>) -> Result<RawPath, Failure> {
    let path = unused("tacita-recovery-kit", ".txt")?;
    let source = SeedSource::KeyFile(passphrase.map(|it| it.as_bytes().to_vec().into()));
    app.call(&WritePapers { papers: Papers::Kit(path.clone()), source }).and(Ok(path))
}

/// Whether an address is no path of this machine.
pub(crate) fn is_elsewhere(address: &str) -> bool {
    let scheme = address.trim().split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("https" | "http" | "s3"))
}

/// A name that nothing has in the user's home folder.
pub(crate) fn unused(stem: &str, extension: &str) -> Result<RawPath, Failure> {
    let homeless = || Failure::usage("this user has no home folder", "Set HOME.");
    let folder = env::home_dir().ok_or_else(homeless)?;
    let numbers = [String::new()].into_iter().chain((2_u64..).map(|number| format!("-{number}")));
    let mut paths = numbers.map(|number| folder.join(format!("{stem}{number}{extension}")));
    let free = paths.find(|path: &PathBuf| path.symlink_metadata().is_err());
    RawPath::absolute(free.expect("the numbers do not run out"))
}

/// `init` says which flags would do without a terminal, and a page has a field instead.
fn without_terminal(failure: Failure) -> Failure {
    match failure.message.contains("no terminal") {
        true => Failure::usage("there is no unlocked keychain here", "Choose a passphrase."),
        false => failure,
    }
}

fn tacita() -> Result<Command, Failure> {
    let binary = tacita_agent::this_program()?;
    let mut command = Command::new(binary);
    command.arg("--json").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    Ok(command)
}

/// The command's report, or the failure in it.
fn run(command: &mut Command, input: &str) -> Result<Value, Failure> {
    let failed = |error| Failure::io("run the command", &error);
    let mut child = command.spawn().map_err(failed)?;
    if let Some(mut stdin) = child.stdin.take() {
        // A command that ends before reading says why below.
        let _ = stdin.write_all(input.as_bytes());
    }
    let output = child.wait_with_output().map_err(failed)?;
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| {
        Failure::no(format!("the command ended with {}", output.status), "Run it in a terminal.")
    })?;
    Failure::deserialize(&report["error"]).map_or(Ok(report), Err)
}
