//! Reading all of a recovered home.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tacita_drive::Drives;
use tacita_memory::Memory;
use tacita_snapshot::Snapshots;
use tacita_store::{Progress, SpaceKind, Store, StoreError, Unit};
use tacita_vault::{Captures, Scope, Vault};

use crate::protocol::{Holdings, Listed, RawPath};
use crate::{AgentName, Failure, blob_spaces};

/// How much of a home a manifest lists.
pub(super) enum Reach {
    Everything,
    /// Its own drive, and the secrets in its scope.
    Agent(AgentName, Scope),
}

/// Opens every record and every chunk, also of old snapshots and versions.
pub(super) fn verify(store: &Store, progress: &Progress) -> Result<(), Failure> {
    store.verify()?;
    Captures::load_all(store)?;
    blob_spaces::each(store, |_, blobs, roots| {
        if blobs.check(roots, progress)?.is_sound() {
            return Ok(());
        }
        let next_step = "Run `tacita check --repair` on a device that still has it.";
        Err(Failure::no("the remote lacks part of a snapshot or a file", next_step))
    })
}

pub(super) fn count(store: &Store) -> Result<Holdings, Failure> {
    let mut held = Holdings { secrets: Vault::load(store)?.count(), ..Holdings::default() };
    for name in Snapshots::names(store) {
        held.snapshots += Snapshots::open(store, &name)?.list().len();
    }
    for name in tacita_drive::names(store) {
        held.drive_files += Drives::default().open(store, &name).files()?.len();
    }
    Memory::load(store)?.walk(|_, _, _| held.cards += 1);
    for space in store.spaces(SpaceKind::Audit) {
        store.read(space.id, |_| {
            held.receipts += 1;
            Ok::<_, StoreError>(())
        })?;
    }
    Ok(held)
}

pub(super) fn manifest(
    store: &Store,
    reach: &Reach,
    progress: &Progress,
) -> Result<Vec<Listed>, Failure> {
    progress.begin("Hashing", Unit::Bytes, None);
    let mut manifest = Manifest { store, progress, lines: Vec::new() };
    match reach {
        Reach::Agent(agent, scope) => {
            manifest.drive(agent.as_str())?;
            manifest.secrets(scope)?;
        }
        Reach::Everything => {
            manifest.secrets(&Scope::default())?;
            tacita_drive::names(store).iter().try_for_each(|name| manifest.drive(name))?;
            Snapshots::names(store).iter().try_for_each(|name| manifest.snapshots(name))?;
        }
    }
    Ok(manifest.lines)
}

struct Manifest<'a> {
    store: &'a Store,
    progress: &'a Progress,
    lines: Vec<Listed>,
}

impl Manifest<'_> {
    fn secrets(&mut self, scope: &Scope) -> Result<(), Failure> {
        let vault = Vault::load(self.store)?;
        let key = self.store.space_key(self.store.first_space()?, "drill manifest")?;
        for (label, state) in vault.present().filter(|(label, _)| scope.reaches(label)) {
            // With the name in it, equal values do not show either.
            let mut keyed = blake3::Hasher::new_keyed(&key);
            keyed.update(format!("{label}\0").as_bytes()).update(state.value.expose());
            self.list(
                format!("secrets/{label}").into(),
                Sha256::new_with_prefix(keyed.finalize().as_bytes()),
            );
        }
        Ok(())
    }

    fn drive(&mut self, name: &str) -> Result<(), Failure> {
        let drive = Drives::default().open(self.store, name);
        for file in drive.files()? {
            let mut hash = Hashing::default();
            drive.read(&file, &mut hash, self.progress)?;
            self.list(format!("drive/{name}/{}", file.state.path).into(), hash.0);
        }
        Ok(())
    }

    fn snapshots(&mut self, name: &str) -> Result<(), Failure> {
        let (snapshots, progress) = (Snapshots::open(self.store, name)?, self.progress);
        let newest = BTreeMap::from_iter(snapshots.list().iter().map(|snapshot| {
            (Vec::from_iter(snapshot.roots.iter().map(|root| &root.path)), snapshot)
        }));
        for snapshot in newest.into_values() {
            snapshots.each_file(snapshot, progress, |path, file| {
                let mut hash = Hashing::default();
                file.read(&mut hash)?;
                self.list(Path::new("snapshots").join(&snapshot.id).join(path), hash.0);
                Ok::<_, Failure>(())
            })?;
        }
        Ok(())
    }

    fn list(&mut self, path: PathBuf, hash: Sha256) {
        self.lines.push(Listed { path: RawPath(path), sha256: hex::encode(hash.finalize()) });
    }
}

#[derive(Default)]
struct Hashing(Sha256);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
