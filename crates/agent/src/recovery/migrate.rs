//! Moving everything to a new owner, when the old seed can no longer be trusted.
//!
//! The new home is built beside the old one, which is only read. One rename exchanges the two, so a kill leaves the old
//! home in place, or else the whole new one and its kit.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use tacita_audit::{Audit, Event};
use tacita_drive::{Drives, Fence, Sources, Taken};
use tacita_memory::Memory;
use tacita_platform::folder;
use tacita_snapshot::Snapshots;
use tacita_store::{
    Home, NewKeystore, NewRecord, Passphrase, Progress, Record, SpaceKind, Store, StoreError, Unit,
    Version,
};

use super::{Cover, contents, lock_out_daemon, papers};
use crate::protocol::{Holdings, RawPath};
use crate::settings::Settings;
use crate::{Failure, drive, hermes, snapshots};

/// What a migration came to.
#[derive(Serialize)]
pub struct Migrated {
    /// The new owner's fingerprint.
    pub owner: String,
    /// The fingerprint against which earlier receipts verify.
    pub former_owner: String,
    /// Where the old home is now.
    pub former_home: RawPath,
    /// How much the new home holds.
    #[serde(flatten)]
    pub holdings: Holdings,
}

/// Replaces `home` by one of a new owner, whose kit goes to the new file `kit`. The keystore stays of its kind.
pub fn migrate(
    home: &Home,
    passphrase: Option<&str>,
    kit: &Path,
    progress: &Progress,
) -> Result<Migrated, Failure> {
    if cfg!(windows) {
        return Err(Failure::usage(
            "Windows cannot put a new home in place of the old in one step",
            "Restore the home on Linux, which WSL is, and move to a new owner there.",
        ));
    }
    let unlock = passphrase.map(Passphrase::new);
    let old = Arc::new(Store::open(home, unlock.as_ref())?);
    let place = home.path().canonicalize().map_err(failed("find", home.path()))?;
    check_kit_path(kit, &place)?;
    let _lock = lock_out_daemon(home)?;

    // Only an unfinished migration from this owner leaves these names.
    let [draft, former] = ["draft", "former"]
        .map(|what| place.with_added_extension(format!("{what}-{:.8}", old.owner())));
    let clear = || [&draft, &former].into_iter().try_for_each(|path| remove_if_present(path));
    clear()?;
    let keystore = NewKeystore::like(home, unlock.as_ref())?;
    let former_owner = old.owner().to_string();
    let build = || {
        let new = Arc::new(Store::init(&Home::at(draft.clone()), keystore, old.device_name())?);
        copy_everything(&old, &new, progress)?;
        contents::verify(&new, progress)?;
        let (owner, holdings) = (new.owner().to_string(), contents::count(&new)?);
        let page = tacita_recovery::kit(&new.owner_seed(unlock.as_ref())?, &[])?;
        // SQLite finds its files by name, so both are closed before their folders move.
        drop((old, new));
        fs::rename(&draft, &former).map_err(failed("rename", &draft))?;
        papers::write(kit, &page)?;
        exchange(&former, &place).inspect_err(|_| drop(fs::remove_file(kit)))?;
        Ok((owner, holdings))
    };
    let (owner, holdings) = build().inspect_err(|_: &Failure| drop(clear()))?;
    folder::sync(&place.join("..")).map_err(failed("sync the folder of", &place))?;
    Ok(Migrated { owner, former_owner, former_home: RawPath(former), holdings })
}

/// Refuses now what would otherwise fail after all the copying.
fn check_kit_path(kit: &Path, home: &Path) -> Result<(), Failure> {
    if kit.symlink_metadata().is_ok() {
        return Err(failed("write", kit)(io::ErrorKind::AlreadyExists.into()));
    }
    if kit.parent().unwrap_or(kit).canonicalize().map_err(failed("write", kit))?.starts_with(home) {
        return Err(Failure::usage(
            "the kit would lie inside the home that it replaces",
            "Name a file elsewhere.",
        ));
    }
    Ok(())
}

fn copy_everything(old: &Arc<Store>, new: &Arc<Store>, progress: &Progress) -> Result<(), Failure> {
    progress.begin("Copying secrets and cards", Unit::Items, None);
    tacita_vault::Vault::load(old)?.copy_to(new)?;
    copy_captures(old, new)?;
    crate::sharing::copy_shares(old, new)?;
    // Every home has this one, and its daemon would only make it later.
    new.space(SpaceKind::Secrets, tacita_vault::GLOBAL)?;
    Settings::load(old)?.copy_to(new)?;
    // Without these, snapshots would stop unnoticed.
    for name in [snapshots::TRACKED, hermes::backup::SCHEDULES] {
        if let Some(note) = old.note::<serde_json::Value>(name)? {
            new.set_note(name, &note)?;
        }
    }
    Memory::load(old)?.copy_to(new)?;
    for name in tacita_drive::names(old) {
        Drives::default()
            .open(old, &name)
            .copy_to(&Drives::default().open(new, &name), progress)?;
    }
    progress.begin("Copying snapshots", Unit::Bytes, None);
    for name in Snapshots::names(old) {
        Snapshots::open(old, &name)?.copy_to(new, progress)?;
    }
    keep_receipts(old, new, progress)?;
    Cover::note_kit(new)?;
    Audit::open(Arc::clone(new))?
        .record(papers::allowed(Event::SecretRevealed, "recovery migrate"))?;
    Ok(new.sign_heads()?)
}

/// A record gets a new version, so it can go only after those that it replaces, in whichever space.
fn copy_captures(old: &Store, new: &Store) -> Result<(), StoreError> {
    let (mut spaces, mut copies) = (Vec::new(), HashMap::<Version, Option<Version>>::new());
    for space in old.spaces(SpaceKind::Captured) {
        let mut waiting = Vec::new();
        old.read(space.id, |record| {
            waiting.extend(Some(record).filter(tacita_vault::Captures::heeds));
            Ok::<_, StoreError>(())
        })?;
        copies.extend(waiting.iter().map(|it| (it.version, None)));
        spaces.push((new.space(SpaceKind::Captured, &space.name)?, waiting));
    }
    while spaces.iter().any(|(_, waiting)| !waiting.is_empty()) {
        for (to, waiting) in &mut spaces {
            let is_ready =
                |it: &mut Record| it.replaces.iter().all(|it| copies.get(it) != Some(&None));
            let (versions, records): (Vec<_>, Vec<_>) = (waiting.extract_if(.., is_ready))
                .map(|Record { version, kind, id, replaces, body, .. }| {
                    let replaces = replaces.iter().filter_map(|it| *copies.get(it)?).collect();
                    (version, NewRecord::new(kind, id, replaces, body))
                })
                .unzip();
            if !records.is_empty() {
                let copied = new.append(*to, records)?;
                copies.extend(versions.into_iter().zip(copied.into_iter().map(Some)));
            }
        }
    }
    Ok(())
}

/// Signed anew, receipts would prove nothing. So they become an export in the owner's drive.
fn keep_receipts(old: &Arc<Store>, new: &Store, progress: &Progress) -> Result<(), Failure> {
    let path = new.home().path().join("receipts.jsonl");
    Audit::open(Arc::clone(old))?
        .export(&mut File::create(&path).map_err(failed("write", &path))?)?;
    let export = Sources::file(path.clone(), format!("Receipts/{}.jsonl", old.owner()).parse()?);
    let drive = Drives::default().open(new, drive::OWNER);
    let saved = drive.save(export, &Fence::default(), Taken::Beside, progress)?;
    fs::remove_file(&path).map_err(failed("remove", &path))?;
    Ok(saved.skipped.into_iter().try_for_each(Err)?)
}

fn exchange(one: &Path, home: &Path) -> Result<(), Failure> {
    folder::exchange(one, home).map_err(|error| {
        Failure::denied(
            format!("cannot put the new home in place of {}: {error}", home.display()),
            "Nothing was changed. Move the home to a folder on a local disk, which is not itself a mount point.",
        )
    })
}

fn remove_if_present(path: &Path) -> Result<(), Failure> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(failed("remove", path)(error)),
        _ => Ok(()),
    }
}

fn failed(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure + use<> {
    let doing = format!("{doing} {}", path.display());
    move |error| Failure::io(doing, &error)
}
