//! The licences of the crates and npm packages in a binary, which must travel with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::{Result, cannot, output_of};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// The one thing in Tacita's own crates that is somebody else's.
const WORD_LIST: &str = include_str!("../../scrub/src/detect/slip39.LICENSE");
/// How the names of such files begin.
const NOTICES: [&str; 5] = ["COPYING", "COPYRIGHT", "LICENCE", "LICENSE", "NOTICE"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Package {
    /// With its version.
    name: String,
    licence: String,
    folder: PathBuf,
}

/// A list of the packages, and then each text once, under the packages that carry it.
pub(crate) fn gather(targets: &[String]) -> Result<String> {
    let mut packages = BTreeSet::from_iter(npm_packages()?);
    packages.extend(crates("tacita-browser", "wasm32-unknown-unknown")?);
    for target in targets {
        packages.extend(crates("tacita", target)?);
    }

    let mut notices = String::from("Tacita is built with these packages.\n\n");
    let mut carriers =
        BTreeMap::from([(WORD_LIST.trim().to_owned(), BTreeSet::from(["SLIP-39's words"]))]);
    for Package { name, licence, folder } in &packages {
        notices += &format!("{name}: {licence}\n");
        for text in texts(folder)? {
            carriers.entry(text).or_default().insert(name.as_str());
        }
    }
    for (text, names) in carriers {
        let (rule, names) = ("=".repeat(80), Vec::from_iter(names).join("\n"));
        notices += &format!("\n{rule}\n{names}\n{rule}\n\n{text}\n");
    }
    Ok(notices)
}

fn texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot("read", folder))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        if NOTICES.iter().any(|start| name.starts_with(start)) && entry.path().is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    Ok(texts)
}

/// What `root` links for `target`, less Tacita's own crates.
fn crates(root: &str, target: &str) -> Result<Vec<Package>> {
    let mut tree = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    tree.args(["tree", "--quiet", "--locked", "--edges=normal,no-proc-macro", "--prefix=none"]);
    tree.args(["--format={p}|{l}|", "--package", root, "--target", target]).current_dir(REPOSITORY);
    let (tree, registries) = (String::from_utf8(output_of(&mut tree)?)?, registries()?);

    let package = |line: &str| {
        let mut fields = line.split('|');
        let (name, licence) = (fields.next()?, fields.next()?);
        let unpacked = name.replace(" v", "-");
        let folder = registries.iter().map(|it| it.join(&unpacked)).find(|it| it.is_dir())?;
        Some(Package { name: name.to_owned(), licence: licence.to_owned(), folder })
    };
    (tree.lines().filter(|line| !line.starts_with("tacita")))
        .map(|line| package(line).ok_or_else(|| format!("cargo did not unpack {line}").into()))
        .collect()
}

fn registries() -> Result<Vec<PathBuf>> {
    let usual = || Some(env::home_dir()?.join(".cargo"));
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(usual);
    let sources = home.ok_or("set CARGO_HOME")?.join("registry/src");
    let registries = fs::read_dir(&sources).map_err(cannot("read", &sources))?;
    Ok(registries.flatten().map(|entry| entry.path()).collect())
}

/// What the pages bundle. The optional packages are for Node.
fn npm_packages() -> Result<Vec<Package>> {
    let web = Path::new(REPOSITORY).join("web");
    let lock: Value = serde_json::from_slice(&fs::read(web.join("package-lock.json"))?)?;
    let listed = lock["packages"].as_object().ok_or("web/package-lock.json lists no packages")?;
    let bundled = listed.iter().filter_map(|(path, about)| {
        let (_, name) = path.rsplit_once("node_modules/")?;
        let text = |key: &str| about[key].as_str().unwrap_or_default();
        ["dev", "devOptional", "optional"].iter().all(|key| about[key] != true).then(|| Package {
            name: format!("{name} v{}", text("version")),
            licence: text("license").to_owned(),
            folder: web.join(path),
        })
    });
    Ok(bundled.collect())
}
