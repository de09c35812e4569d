//! Writes a release's folder: an archive for each target, the manifest, and the plugin's pins.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::net::IpAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path};
use std::process::Command;

use serde_json::json;
use tacita_core::PrivateKeys;
use tacita_release::{MANIFEST, Manifest, sha256_of};

use crate::{Result, cannot};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const LICENSE: &str = include_str!("../../../../LICENSE");

/// `binaries` are of the form `TARGET=PATH`. `folder` appears whole, or not at all.
pub(crate) fn write(keys: &PrivateKeys, url: &str, folder: &Path, binaries: &[&str]) -> Result {
    let (url, folder) = (checked(url)?, path::absolute(folder)?);
    if folder.exists() {
        return Err(
            format!("{} exists, and a release is never overwritten", folder.display()).into()
        );
    }
    let parent = folder.parent().unwrap_or(&folder);
    let scratch = (fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)))
        .map_err(cannot("write in", parent))?;
    let (draft, stages) = (scratch.path().join("draft"), scratch.path().join("stages"));
    [&draft, &stages].into_iter().try_for_each(fs::create_dir)?;

    // The copies are hashed, so that what is signed is what is packed.
    let mut manifest = Manifest { version: VERSION.to_owned(), binaries: BTreeMap::new() };
    for given in binaries {
        let (target, binary) = (given.split_once('=').filter(|(target, _)| is_target(target)))
            .ok_or_else(|| format!("{given} is not of the form TARGET=BINARY"))?;
        fs::create_dir(stages.join(target)).map_err(|_| format!("{target} is given twice"))?;
        let copy = stages.join(target).join("tacita");
        fs::copy(binary, &copy).map_err(cannot("read", binary))?;
        fs::set_permissions(&copy, Permissions::from_mode(0o755))?;
        manifest.binaries.insert(target.to_owned(), sha256_of(&copy)?);
    }
    let signed = manifest.sign(keys)?;

    let (mut pins, mut sums) = (BTreeMap::new(), String::new());
    for target in manifest.binaries.keys() {
        let name = format!("tacita-{VERSION}-{target}.tar.gz");
        let archive = draft.join(&name);
        pack(&stages.join(target), &signed, &archive)?;
        let (sha256, size) = (sha256_of(&archive)?, archive.metadata()?.len());
        sums += &format!("{sha256}  {name}\n");
        pins.insert(
            target,
            json!({ "url": format!("{url}/{name}"), "size": size, "sha256": sha256 }),
        );
    }
    let pins = json!({ "version": VERSION, "archives": pins });
    fs::write(draft.join("release.json"), format!("{pins:#}\n"))?;
    fs::write(draft.join("SHA256SUMS"), sums)?;
    fs::write(draft.join(MANIFEST), signed)?;
    Ok(fs::rename(draft, &folder).map_err(cannot("create", &folder))?)
}

fn pack(stage: &Path, manifest: &[u8], archive: &Path) -> Result {
    fs::write(stage.join(MANIFEST), manifest)?;
    fs::write(stage.join("LICENSE"), LICENSE)?;
    let mut tar = Command::new("tar");
    // These mean the same to GNU's and to BSD's, and leave out who packed it.
    tar.args(["--format=ustar", "--owner=0", "--group=0", "--numeric-owner", "-czf"]).arg(archive);
    let status = tar.args(["tacita", MANIFEST, "LICENSE"]).current_dir(stage).status();
    match status.map_err(cannot("run", "tar"))? {
        status if status.success() => Ok(()),
        status => Err(format!("tar ended with {status}").into()),
    }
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
