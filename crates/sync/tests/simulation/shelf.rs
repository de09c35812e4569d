//! A remote in a folder, and the ways in which it goes wrong.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use tacita_objects::{Folder, Objects};
use tacita_sync::{Access, Remote};

use crate::device::Device;
use crate::disk::Image;

pub(crate) struct Shelf {
    pub(crate) remote: Remote,
    pub(crate) path: PathBuf,
    pub(crate) is_damaged: bool,
    /// An earlier state, to roll back to.
    past: Image,
}

impl Shelf {
    /// Starts with what `first` holds.
    pub(crate) fn new(parent: &Path, name: &str, first: &Device) -> Self {
        let path = parent.join(name);
        fs::create_dir(&path).unwrap();
        let remote = Remote::parse(name, path.to_str().unwrap(), Access::default()).unwrap();
        first.sync(&remote).unwrap();
        Self { remote, past: Image::of(&path), path, is_damaged: false }
    }

    /// Takes the present state as sound, and as the one that a rollback returns to.
    pub(crate) fn back_up(&mut self) {
        (self.past, self.is_damaged) = (Image::of(&self.path), false);
    }

    /// Returns what it did, and to which object.
    pub(crate) fn damage(&mut self, mut rng: Rng) -> (&'static str, String) {
        self.is_damaged = true;
        let folder = Folder(self.path.clone());
        // Names are random in every run, and sizes much less so.
        let mut objects = folder.list("").unwrap();
        objects.sort_by_key(|object| object.size);
        let (way, place) = (rng.usize(..3), rng.f64());
        let name = rng.choice(objects).expect("it has the root record").name;
        let event = match way {
            0 => {
                self.past.replace(&self.path);
                return ("remote rolled back", self.remote.name().to_owned());
            }
            1 => {
                folder.delete(&name).unwrap();
                "object lost"
            }
            _ => {
                let mut bytes = folder.get(&name, u64::MAX).unwrap().unwrap();
                let place = place * bytes.len() as f64;
                bytes[place as usize] ^= 1 << rng.u8(..8);
                folder.put(&name, &bytes).unwrap();
                "object altered"
            }
        };
        (event, format!("{} {name}", self.remote.name()))
    }
}
