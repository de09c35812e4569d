//! Writes a release's folder: an archive and a wheel for each target, the manifest, and the plugin's pins.

use std::collections::BTreeMap;
use std::fs;
use std::net::IpAddr;
use std::path::{self, Path, PathBuf};

use flate2::Compression;
use serde_json::json;
use sha2::{Digest, Sha256};
use tacita_release::{MANIFEST, Manifest, sha256_of};

use crate::contents::{Contents, File};
use crate::{Result, VERSION, archive, cannot, key, wheel};

#[derive(clap::Args)]
pub(crate) struct Args {
    key_file: PathBuf,
    /// The address of the folder that will hold the files
    url: String,
    /// The folder that `share` wrote
    share: PathBuf,
    /// It appears whole, or not at all
    new_folder: PathBuf,
    #[arg(required = true, value_name = "TARGET=BINARY")]
    binaries: Vec<String>,
    /// Do not compress, for a trial
    #[arg(long)]
    quick: bool,
}

pub(crate) fn write(args: &Args) -> Result {
    let (keys, url) = (key::read(&args.key_file)?, checked(&args.url)?);
    let folder = path::absolute(&args.new_folder)?;
    if folder.exists() {
        return Err(
            format!("{} exists, and a release is never overwritten", folder.display()).into()
        );
    }
    // Each is read once, so that what is signed is what is packed.
    let (binaries, share) = (read_binaries(&args.binaries)?, File::all_below(&args.share)?);
    let digests = (binaries.iter())
        .map(|(&target, binary)| (target.to_owned(), hex::encode(Sha256::digest(&binary.bytes))));
    let manifest = Manifest { version: VERSION.to_owned(), binaries: digests.collect() };
    let manifest = File::plain(MANIFEST, manifest.sign(&keys)?);

    let parent = folder.parent().unwrap_or(&folder);
    let scratch = (fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)))
        .map_err(cannot("write in", parent))?;
    let draft = scratch.path().join("draft");
    fs::create_dir(&draft)?;

    let level = if args.quick { Compression::none() } else { Compression::best() };
    let (mut pins, mut sums) = (BTreeMap::new(), String::new());
    for (target, binary) in &binaries {
        let contents = Contents { target, binary, manifest: &manifest, share: &share };
        let archive = archive::write(&contents, level, &draft)?;
        let (name, sha256) = add_sum(&mut sums, &archive)?;
        let size = archive.metadata()?.len();
        pins.insert(
            target,
            json!({ "url": format!("{url}/{name}"), "size": size, "sha256": sha256 }),
        );
        match wheel::write(&contents, level, &draft)? {
            Some(wheel) => drop(add_sum(&mut sums, &wheel)?),
            None => eprintln!("warning: {target} gets no wheel, as pip has no name for it"),
        }
    }
    let pins = json!({ "version": VERSION, "archives": pins });
    fs::write(draft.join("release.json"), format!("{pins:#}\n"))?;
    fs::write(draft.join("SHA256SUMS"), sums)?;
    fs::write(draft.join(MANIFEST), manifest.bytes)?;
    Ok(fs::rename(draft, &folder).map_err(cannot("create", &folder))?)
}

fn read_binaries(given: &[String]) -> Result<BTreeMap<&str, File>> {
    let mut binaries = BTreeMap::new();
    for pair in given {
        let (target, path) = (pair.split_once('=').filter(|(target, _)| is_target(target)))
            .ok_or_else(|| format!("{pair} is not of the form TARGET=BINARY"))?;
        if binaries.insert(target, File::binary(target, path.as_ref())?).is_some() {
            return Err(format!("{target} is given twice").into());
        }
    }
    Ok(binaries)
}

/// Adds a file's line as `sha256sum` writes it, and returns its name and hash.
fn add_sum(sums: &mut String, path: &Path) -> Result<(String, String)> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let sha256 = sha256_of(path)?;
    *sums += &format!("{sha256}  {name}\n");
    Ok((name, sha256))
}

fn is_target(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
}

/// The address of a folder, without its final slash.
fn checked(url: &str) -> Result<&str> {
    let host = url.strip_prefix("http://").and_then(|rest| rest.split([':', '/']).next());
    let is_loopback =
        host.is_some_and(|host| host.parse().is_ok_and(|it: IpAddr| it.is_loopback()));
    match url.starts_with("https://") || is_loopback {
        true => Ok(url.trim_end_matches('/')),
        false => Err("the release's address must begin with https://".into()),
    }
}
