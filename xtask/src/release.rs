//! `cargo xtask release`: binaries that know the release key, packed with a manifest that it signed.

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::process::{build_folder, cargo, command, root, run};
use crate::wasm::Purpose;
use crate::{Result, pages};

/// Makes a release key in the new file `key`.
pub(crate) fn new_key(key: &str) -> Result {
    build_packager()?;
    run(packager(&["new-key"])?.arg(path::absolute(key)?))
}

/// Builds each of `targets`, or else this machine's. `TARGET=BINARY` takes one built elsewhere.
pub(crate) fn build(key: &str, targets: &[&str]) -> Result {
    let (key, folder) = (path::absolute(key)?, build_folder()?.join("dist"));
    let url = (env::var("TACITA_RELEASE_URL").ok().filter(|url| !url.is_empty()))
        .ok_or("set TACITA_RELEASE_URL to the address of the folder that will hold the archives")?;
    if folder.exists() {
        return Err(format!("{} holds a release: move it away first", folder.display()).into());
    }
    build_packager()?;
    let fingerprint = answer(packager(&["fingerprint"])?.arg(&key))?;
    let host = answer(&mut command("rustc", &["--print", "host-tuple"]))?;
    let targets = if targets.is_empty() { &[host.as_str()] } else { targets };
    if targets.iter().any(|target| !target.contains('=')) {
        pages::build(Purpose::Use)?;
    }

    let mut binaries = Vec::new();
    for given in targets {
        binaries.push(match given.split_once('=') {
            Some((target, binary)) => (target, path::absolute(binary)?),
            None => (*given, compile(given, &fingerprint)?),
        });
    }
    binaries.iter().try_for_each(|(_, binary)| require_key(binary, &fingerprint))?;
    let mut package = packager(&["package"])?;
    package.arg(&key).arg(&url).arg(share(&binaries, &host)?).arg(&folder);
    let pairs = binaries.iter().map(|(target, binary)| format!("{target}={}", binary.display()));
    run(package.args(pairs))?;

    let pins = Path::new("integrations/hermes/tacita/release.json");
    fs::copy(folder.join("release.json"), root().join(pins))?;
    eprintln!(
        "Publish the files of {} at {url}, then commit {}.",
        folder.display(),
        pins.display()
    );
    Ok(())
}

fn compile(target: &str, fingerprint: &str) -> Result<PathBuf> {
    let mut build = cargo(&["build", "--release", "--locked", "--package", "tacita"]);
    run(build.args(["--target", target]).env("TACITA_RELEASE_KEY", fingerprint))?;
    let name = if target.contains("-windows-") { "tacita.exe" } else { "tacita" };
    Ok(build_folder()?.join(target).join("release").join(name))
}

/// A binary without the key would call itself "built locally", and never check its manifest.
fn require_key(binary: &Path, fingerprint: &str) -> Result {
    let name = binary.display();
    let bytes = fs::read(binary).map_err(|error| format!("cannot read {name}: {error}"))?;
    match String::from_utf8_lossy(&bytes).contains(fingerprint) {
        true => Ok(()),
        false => Err(format!("{name} was not built with TACITA_RELEASE_KEY={fingerprint}").into()),
    }
}

/// The folder of man pages, completions and licences. The first two come from a binary that runs here.
fn share(binaries: &[(&str, PathBuf)], host: &str) -> Result<PathBuf> {
    let program = match binaries.iter().find(|(target, _)| *target == host) {
        Some((_, binary)) => binary.clone(),
        None => {
            run(&mut cargo(&["build", "--locked", "--package", "tacita"]))?;
            build_folder()?.join("debug/tacita")
        }
    };
    pages::install_packages()?;
    let folder = build_folder()?.join("share");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    let targets = binaries.iter().map(|(target, _)| target);
    run(packager(&["share"])?.arg(program).arg(&folder).args(targets))?;
    Ok(folder)
}

/// Builds it as the tests do, so that no dependency is compiled a second time.
pub(crate) fn build_packager() -> Result {
    run(&mut cargo(&[
        "test",
        "--quiet",
        "--locked",
        "--workspace",
        "--no-run",
        "--test",
        "packager",
    ]))
}

pub(crate) fn packager_path() -> Result<PathBuf> {
    Ok(build_folder()?.join("debug/tacita-packager"))
}

fn packager(arguments: &[&str]) -> Result<Command> {
    Ok(command(packager_path()?, arguments))
}

/// The one line that a command prints.
fn answer(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(
            format!("{} ended with {}", command.get_program().display(), output.status).into()
        );
    }
    Ok(String::from_utf8(output.stdout)?.trim_end().to_owned())
}
