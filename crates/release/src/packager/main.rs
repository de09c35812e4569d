//! Signs and packs binaries. `cargo xtask release` drives it.

mod key;
mod package;

use std::env;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use tacita_release::{Manifest, sha256_of};

/// A failure is a message for whoever ran the program.
type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

const USAGE: &str = "\
Usage:
  tacita-packager new-key KEY_FILE
  tacita-packager fingerprint KEY_FILE
  tacita-packager package KEY_FILE URL NEW_FOLDER TARGET=BINARY...
  tacita-packager verify FINGERPRINT MANIFEST BINARY";

fn main() -> ExitCode {
    let arguments: Vec<_> =
        env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["new-key", file] => key::create(file).and_then(|()| fingerprint(file)),
        ["fingerprint", file] => fingerprint(file),
        ["package", file, url, folder, ref binaries @ ..] if !binaries.is_empty() => {
            key::read(file).and_then(|keys| package::write(&keys, url, folder.as_ref(), binaries))
        }
        ["verify", publisher, manifest, binary] => verify(publisher, manifest, binary),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn fingerprint(file: &str) -> Result {
    println!("{}", key::read(file)?.public().fingerprint());
    Ok(())
}

/// Checks a binary without running it.
fn verify(publisher: &str, manifest: &str, binary: &str) -> Result {
    let document = fs::read(manifest).map_err(cannot("read", manifest))?;
    let Manifest { version, binaries } = Manifest::verify(&document, publisher.trim().parse()?)?;
    let digest = sha256_of(binary.as_ref()).map_err(cannot("read", binary))?;
    let (target, _) = (binaries.iter().find(|(_, listed)| **listed == digest))
        .ok_or_else(|| format!("the manifest of {version} does not list {binary}"))?;
    println!("genuine: release {version} for {target}");
    Ok(())
}

fn cannot(doing: &str, path: impl AsRef<Path>) -> impl FnOnce(std::io::Error) -> String {
    move |error| format!("cannot {doing} {}: {error}", path.as_ref().display())
}
