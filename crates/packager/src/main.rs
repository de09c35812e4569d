//! Signs and packs binaries. `cargo xtask release` drives it.

mod archive;
mod contents;
mod key;
mod notices;
mod package;
mod share;
mod wheel;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use clap::Parser;
use tacita_release::{Manifest, sha256_of};

/// A failure is a message for whoever ran the program.
type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Signs binaries, and packs them as archives and wheels
#[derive(Parser)]
enum Task {
    /// Make a release key, and print its fingerprint
    NewKey { key_file: PathBuf },
    /// Print a release key's fingerprint
    Fingerprint { key_file: PathBuf },
    /// Gather what is installed beside a binary: man pages, completions and licences
    Share(share::Args),
    /// Write a release's folder
    Package(package::Args),
    /// Check a binary without running it
    Verify { fingerprint: String, manifest: PathBuf, binary: PathBuf },
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::NewKey { key_file } => key::create(&key_file).and_then(|()| fingerprint(&key_file)),
        Task::Fingerprint { key_file } => fingerprint(&key_file),
        Task::Share(args) => share::write(&args),
        Task::Package(args) => package::write(&args),
        Task::Verify { fingerprint, manifest, binary } => verify(&fingerprint, &manifest, &binary),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn fingerprint(key_file: &Path) -> Result {
    println!("{}", key::read(key_file)?.public().fingerprint());
    Ok(())
}

fn verify(publisher: &str, manifest: &Path, binary: &Path) -> Result {
    let document = fs::read(manifest).map_err(cannot("read", manifest))?;
    let Manifest { version, binaries } = Manifest::verify(&document, publisher.trim().parse()?)?;
    let digest = sha256_of(binary).map_err(cannot("read", binary))?;
    let (target, _) = (binaries.iter().find(|(_, listed)| **listed == digest))
        .ok_or_else(|| format!("the manifest of {version} does not list {}", binary.display()))?;
    println!("genuine: release {version} for {target}");
    Ok(())
}

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let program = PathBuf::from(command.get_program());
    let output = command.stderr(Stdio::inherit()).output().map_err(cannot("run", &program))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(format!("{} ended with {}", program.display(), output.status).into()),
    }
}

fn cannot(doing: &str, path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> String {
    move |error| format!("cannot {doing} {}: {error}", path.as_ref().display())
}
