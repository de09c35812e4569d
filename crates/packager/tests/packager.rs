//! Packs two files as a release, and checks the result with other tools.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::fs;
use std::path::Path;
use std::process::Command;

use tacita_core::{Publication, PublisherSeed};
use tacita_release::{Manifest, sha256_of};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a script printed, as an error if it failed. `$P` is the packager.
fn sh(folder: &Path, script: &str) -> Result<String, String> {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).env("P", env!("CARGO_BIN_EXE_tacita-packager"));
    let output = shell.current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text.trim().to_owned()) } else { Err(text) }
}

#[test]
fn an_archive_holds_its_binary_and_a_manifest_that_lists_it() {
    let folder = tempfile::tempdir().unwrap();
    let sh = |script: &str| sh(folder.path(), script);
    let refused =
        |script: &str, why: &str| assert!(sh(script).unwrap_err().contains(why), "{script}");
    let (key, other) = (sh("$P new-key key").unwrap(), sh("$P new-key other").unwrap());
    sh("echo one > one; echo two > two; mkdir -p share/doc; echo text > share/doc/LICENSE")
        .unwrap();
    refused("$P new-key key", "cannot create key");
    refused("$P package one https://files.invalid share dist a=one", "no release key");
    refused("$P package key http://files.invalid share dist a=one", "https://");
    refused("$P package key https://files.invalid share dist ../a=one", "TARGET=BINARY");
    refused("$P package key https://files.invalid share dist a=one a=two", "twice");
    refused("$P package key https://files.invalid share dist a=one b=absent", "cannot read absent");
    assert_eq!(sh("ls -A").unwrap(), "key\none\nother\nshare\ntwo");

    sh("$P package key https://files.invalid/v/ share dist a=one b=two").unwrap();
    refused("$P package key https://files.invalid share dist a=one", "never overwritten");
    let (name, dist) = (format!("tacita-{VERSION}-b.tar.gz"), folder.path().join("dist"));
    let pins = fs::read(dist.join("release.json")).unwrap();
    let pin = &serde_json::from_slice::<serde_json::Value>(&pins).unwrap()["archives"]["b"];
    assert_eq!(pin["url"], format!("https://files.invalid/v/{name}"));
    assert_eq!(pin["sha256"], sha256_of(&dist.join(&name)).unwrap());
    sh("cd dist; if command -v sha256sum; then sha256sum -c SHA256SUMS; else shasum -c SHA256SUMS; fi")
        .unwrap();

    sh(&format!("mkdir usr; tar -xzf dist/{name} -C usr --strip-components=1")).unwrap();
    sh("cmp usr/bin/tacita two; test -x usr/bin/tacita; diff -r share usr/share").unwrap();
    let verify =
        |key: &str, file: &str| format!("cd usr/bin; $P verify {key} tacita.manifest {file}");
    assert_eq!(sh(&verify(&key, "tacita")).unwrap(), format!("genuine: release {VERSION} for b"));
    refused(&verify(&key, "../share/doc/LICENSE"), "does not list");
    refused(&verify(&other, "tacita"), "does not verify");
}

#[test]
fn a_wheel_is_named_for_its_platform_and_the_newest_glibc_that_it_needs() {
    let folder = tempfile::tempdir().unwrap();
    let binary = b"\0GLIBC_2.2.5\0GLIBC_2.34\0GLIBC_2.9\0 prose on GLIBC_2.99 \0GLIBC_2.";
    fs::write(folder.path().join("binary"), binary).unwrap();
    let targets =
        ["x86_64-unknown-linux-gnu", "aarch64-apple-darwin", "x86_64-pc-windows-msvc", "a"];
    let binaries = targets.map(|target| format!("{target}=binary")).join(" ");
    let package = format!("$P package key https://files.invalid share dist {binaries}");
    let said = sh(folder.path(), &format!("mkdir share; $P new-key key; {package}")).unwrap();
    assert!(said.contains("a gets no wheel"), "{said}");

    let wheels = ["macosx_11_0_arm64", "manylinux_2_34_x86_64", "win_amd64"]
        .map(|platform| format!("tacita-{VERSION}-py3-none-{platform}.whl"));
    assert_eq!(sh(folder.path(), "cd dist; ls *.whl").unwrap(), wheels.join("\n"));
    let listed = sh(folder.path(), "tar -tzf dist/*windows*").unwrap();
    assert!(listed.contains("/bin/tacita.exe\n"), "{listed}");
}

#[test]
fn a_manifest_is_refused_with_any_part_changed_or_under_another_purpose() {
    let keys = PublisherSeed::random().unwrap().keys();
    let publisher = keys.public().fingerprint();
    let manifest =
        Manifest { version: VERSION.into(), binaries: [("a".into(), "0".repeat(64))].into() };
    let document = manifest.sign(&keys).unwrap();
    assert_eq!(Manifest::verify(&document, publisher).unwrap().binaries, manifest.binaries);

    // Small enough steps to fall into each key and each signature.
    for index in (0..document.len()).step_by(31) {
        let mut changed = document.clone();
        changed[index] ^= 1;
        assert!(Manifest::verify(&changed, publisher).is_err(), "byte {index}");
        assert!(Manifest::verify(&document[..index], publisher).is_err(), "cut at {index}");
    }
    let content = Publication::Release.verify(&document, publisher).unwrap();
    let as_pack = Publication::GuidePack.sign(&keys, content).unwrap();
    assert!(Manifest::verify(&as_pack, publisher).is_err());
}
