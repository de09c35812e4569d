//! The steps, and the mishaps that meet them.

use fastrand::Rng;
use tacita_objects::Folder;
use tacita_store::{Fingerprint, Home, NewKeystore, Progress, Store};
use tacita_sync::{FaultKind, Repair, SyncError};
use tempfile::TempDir;

use crate::device::{Device, Outcome};
use crate::disk::{self, Mishap};
use crate::promises::{Fate, Promises};
use crate::shelf::Shelf;

/// The first devices are never revoked, and they alone revoke: a dispute would take the kit to settle.
const LASTING: usize = 2;
const MOST_DEVICES: usize = 4;

pub(crate) struct World {
    pub(crate) history: Vec<(&'static str, String)>,
    seed: u64,
    rng: Rng,
    devices: Vec<Device>,
    shelves: [Shelf; 2],
    promises: Promises,
    /// Revoked devices, which go on working until the next [`meet`](Self::meet).
    revoked: Vec<Fingerprint>,
    /// Since the last meeting, a sync was cut short between records and their packs, or a device joined that lacks the
    /// keys of what its remote had not seen. Remotes may then seem incomplete.
    is_short: bool,
    folder: TempDir,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        disk::clear();
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().join("first"));
        let first = Device::new(Store::init(&home, NewKeystore::File, "first").unwrap());
        let shelves = ["near", "far"].map(|name| Shelf::new(folder.path(), name, &first));
        let (history, promises, revoked, is_short) = Default::default();
        let (rng, devices) = (Rng::with_seed(seed), vec![first]);
        let mut world =
            Self { history, seed, rng, devices, shelves, promises, revoked, is_short, folder };
        (0..LASTING).for_each(|_| world.join(0));
        world
    }

    pub(crate) fn step(&mut self) {
        let (at, shelf) = (self.rng.usize(..self.devices.len()), self.rng.usize(..2));
        // Damage and revocations wait for each other, or the only good copy might be on a device that is shut out.
        let is_sound = self.shelves.iter().all(|shelf| !shelf.is_damaged);
        match self.rng.usize(..100) {
            0..10 => self.write(at, "note", Device::write_note),
            10..28 => self.write(at, "file", Device::write_file),
            28..42 => self.remove(at),
            42..51 => drop(self.attempt("prune", at, None, Device::prune)),
            51..54 if is_sound && !self.is_short && self.devices.len() < MOST_DEVICES => {
                self.join(shelf);
                self.is_short = true;
            }
            54..57 if is_sound && self.devices.len() > LASTING => self.revoke(at % LASTING),
            57..61 if self.revoked.is_empty() => self.damage(shelf),
            61..64 => self.meet(),
            _ => self.sync(at, shelf),
        }
    }

    /// Every device agrees with the others and with the promises, and so does one restored from each remote alone.
    pub(crate) fn conclude(&mut self) {
        self.meet();
        (0..self.shelves.len()).for_each(|shelf| self.join(shelf));
        self.judge();
        for device in &self.devices {
            device.store().verify().unwrap();
        }
        for shelf in &self.shelves {
            self.devices[0].check(&shelf.remote, Repair::No).unwrap();
        }
    }

    fn write(&mut self, at: usize, kind: &'static str, write: fn(&Device, &str, &[u8]) -> Outcome) {
        // There are few contents, so that devices rely on each other's packs while others prune them.
        let mut bytes = vec![0; 700];
        Rng::with_seed(self.rng.u64(..6)).fill(&mut bytes);
        let id = self.promises.begin(self.devices[at].name, &bytes);
        self.change(kind, at, &id, Fate::Kept, |device| write(device, &id, &bytes));
    }

    fn remove(&mut self, at: usize) {
        let Some((id, item)) = self.rng.choice(self.devices[at].items().unwrap()) else { return };
        if item.content.is_none() {
            self.promises.erase(&id, self.devices[at].name);
        }
        self.change("removal", at, &id, Fate::Removed, |device| device.remove(&id, &item));
    }

    fn change(
        &mut self,
        event: &'static str,
        at: usize,
        id: &str,
        fate: Fate,
        work: impl FnOnce(&Device) -> Outcome,
    ) {
        let name = self.devices[at].name;
        self.promises.set(id, name, Fate::Open);
        self.note("change", id);
        if self.attempt(event, at, None, work).is_some() && !self.revoked.contains(&name) {
            self.promises.set(id, name, fate);
            self.promises.check(&self.devices[at], false);
        }
    }

    fn sync(&mut self, at: usize, shelf: usize) {
        let remote = self.shelves[shelf].remote.clone();
        if self.attempt("sync", at, Some(shelf), |device| device.sync(&remote)) == Some(true) {
            self.note("packs deleted", at);
        }
        self.is_short |= self.devices[at].lacks_a_pack();
    }

    fn join(&mut self, shelf: usize) {
        self.note("join", shelf);
        let (Shelf { remote, path, .. }, progress) = (&self.shelves[shelf], Progress::default());
        let records = tacita_sync::control_records(&Folder(path.clone()), &progress).unwrap();
        let seed = self.devices[0].store().owner_seed(None).unwrap();
        let home = Home::at(self.folder.path().join(self.history.len().to_string()));
        let store = Store::join(&home, NewKeystore::File, "other", &seed, records).unwrap();
        tacita_sync::sync(&store, remote, &progress).unwrap().verdict().unwrap();
        self.devices.push(Device::new(store));
    }

    fn revoke(&mut self, by: usize) {
        let at = self.rng.usize(LASTING..self.devices.len());
        let (member, revoker) = (self.devices[at].name, &self.devices[by]);
        let is_known = revoker.store().writers(revoker.space).contains(&member);
        if !is_known || self.revoked.contains(&member) {
            return;
        }
        let revoke = |device: &Device| Ok(device.store().revoke(member, None)?);
        let is_acknowledged = self.attempt("revocation", by, None, revoke).is_some();
        let revoker = &self.devices[by];
        if revoker.store().writers(revoker.space).contains(&member) {
            assert!(!is_acknowledged, "a revocation is lost");
        } else {
            self.promises.revoke(member, revoker);
            self.revoked.push(member);
            self.note("revoked", at);
        }
    }

    fn damage(&mut self, at: usize) {
        let (event, detail) = self.shelves[at].damage(self.rng.fork());
        self.note(event, detail);
    }

    /// Without mishaps, the remotes are mended and every device syncs with each. Then all must agree.
    fn meet(&mut self) {
        self.note("meeting", "");
        let revoked = std::mem::take(&mut self.revoked);
        self.devices.retain(|device| !revoked.contains(&device.name));
        revoked.iter().for_each(|&member| self.promises.dispute_erasures(member));
        if self.is_short || self.shelves.iter().any(|shelf| shelf.is_damaged) {
            self.mend();
        }
        self.sync_all();
        for member in revoked {
            if self.rng.bool() && self.devices[0].store().kept_aside(member).unwrap() > 0 {
                self.note("adoption", "");
                self.devices[0].store().adopt(member).unwrap();
                // The packs of those records are on one remote alone.
                self.mend();
                self.sync_all();
            } else {
                self.devices.iter().for_each(|device| device.store().dismiss(member).unwrap());
            }
        }
        self.judge();
        self.shelves.iter_mut().for_each(Shelf::back_up);
    }

    /// Each device mends what it can, and may still report faults. Only together do they have everything.
    fn mend(&mut self) {
        for device in self.devices.iter().chain(&self.devices) {
            for Shelf { remote, is_damaged, .. } in &self.shelves {
                let outcome = match is_damaged {
                    true => device.check(remote, Repair::Mend),
                    false => device.sync(remote).map(drop),
                };
                assert!(
                    outcome.as_ref().err().is_none_or(|it| fault(&**it).is_some()),
                    "{outcome:?}"
                );
            }
        }
        self.is_short = false;
    }

    fn sync_all(&mut self) {
        for at in (0..self.devices.len()).chain(0..self.devices.len()) {
            for shelf in 0..self.shelves.len() {
                if self.devices[at].sync(&self.shelves[shelf].remote).unwrap() {
                    self.note("packs deleted", at);
                }
            }
        }
    }

    fn judge(&self) {
        let items = self.promises.undisputed(&self.devices[0]);
        for device in &self.devices {
            self.promises.check(device, true);
            let own = self.promises.undisputed(device);
            assert!(own == items, "devices differ: {:?} and {:?}", own.keys(), items.keys());
        }
    }

    /// Has a device do `work`, sometimes with a mishap. The result is `None` unless it was acknowledged.
    fn attempt<T>(
        &mut self,
        event: &'static str,
        at: usize,
        shelf: Option<usize>,
        work: impl FnOnce(&Device) -> Outcome<T>,
    ) -> Option<T> {
        self.note(event, format!("on {at}, remote {shelf:?}"));
        let (device, shelf) = (&self.devices[at], shelf.map(|shelf| &self.shelves[shelf]));
        let may_fail = self.revoked.contains(&device.name) || shelf.is_some_and(|it| it.is_damaged);
        let calls = self.rng.usize(..if shelf.is_some() { 16 } else { 5 });
        let (chance, luck) = (self.rng.usize(..20), [0.0, 0.5, 1.0]);
        // A remote that keeps everything is one that did not lose power.
        let folders = [Some(device.home.clone()), shelf.map(|shelf| shelf.path.clone())];
        let folders = folders.into_iter().flatten().map(|path| (path, luck[self.rng.usize(..3)]));
        let cut = Mishap::PowerCut(folders.collect(), self.rng.fork());

        let (result, aftermath) = match chance {
            0..4 => disk::during(calls, cut, || work(device)),
            4..6 => disk::during(calls, Mishap::Error, || work(device)),
            _ => (Some(work(device)), None),
        };
        let has_failed = chance >= 4 && aftermath.is_some();
        if has_failed {
            self.note("failed fsync", calls);
        } else if let Some(aftermath) = aftermath {
            self.note("power cut", format!("{calls}, seen: {}", result.is_some()));
            self.devices[at].restart(|| aftermath.restore());
            if !self.revoked.contains(&self.devices[at].name) {
                self.promises.check(&self.devices[at], false);
            }
        }
        let result = result?.inspect_err(|error| self.note("refusal", error));
        if let Err(error) = &result {
            let is_explained = self.is_short && fault(&**error) == Some(FaultKind::Incomplete);
            assert!(may_fail || has_failed || is_explained, "it failed for no reason: {error}");
        }
        result.ok()
    }

    fn note(&mut self, event: &'static str, detail: impl ToString) {
        self.history.push((event, detail.to_string()));
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.history.iter().for_each(|(event, detail)| println!("{event} {detail}"));
            println!("SIMULATION_SEEDS={}..{}", self.seed, self.seed + 1);
        }
    }
}

fn fault(error: &(dyn std::error::Error + 'static)) -> Option<FaultKind> {
    match error.downcast_ref()? {
        SyncError::Faulty { fault, .. } => Some(fault.kind),
        _ => None,
    }
}
