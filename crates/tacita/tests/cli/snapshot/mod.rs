//! Snapshots, through the binary.

mod agent;
mod commands;
mod faults;
mod fidelity;
mod history;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Ran, Sandbox, finish};

impl Sandbox {
    /// Runs `tacita snapshot` with the words of `line`.
    fn snapshot(&self, line: &str) -> Ran {
        self.tacita(["snapshot"].into_iter().chain(line.split(' ')))
    }

    fn create_snapshot(&self, line: &str) -> Value {
        self.snapshot(&format!("create --json {line}")).ok().json()
    }

    fn snapshots(&self) -> Vec<Value> {
        self.snapshot("list --json").ok().json()["snapshots"].as_array().unwrap().clone()
    }

    /// Runs `script` with a daemon of its own, below `launcher`.
    fn script_under(&self, launcher: &str, script: &str) -> Ran {
        self.tacita(["daemon", "stop"]).ok();
        let script = format!("trap 'tacita daemon stop >/dev/null' EXIT; set -e; {script}");
        let mut words = launcher.split(' ');
        let mut command = self.command(words.next().unwrap());
        finish(command.args(words).args(["bash", "-c", &script]), "")
    }

    /// Runs `script` as a user whom permissions bind, even if the tests run as root.
    fn script_as_user(&self, script: &str) -> Ran {
        let is_root = rustix::process::geteuid().is_root();
        self.script_under(
            if is_root { "setpriv --bounding-set=-all --inh-caps=-all" } else { "env" },
            script,
        )
    }

    fn packs(&self) -> Vec<PathBuf> {
        let packs = self.home().join("packs");
        let files = describe(&packs).into_keys().map(|path| packs.join(path));
        files.filter(|path| path.is_file() && path.file_name().unwrap().len() == 64).collect()
    }

    #[track_caller]
    fn assert_same_tree(&self, original: &str, restored: &str) {
        let [original, restored] = [original, restored].map(|name| describe(&self.path(name)));
        for path in original.keys().chain(restored.keys()) {
            assert_eq!(original.get(path), restored.get(path), "{path:?}");
        }
    }
}

/// All that `cp -a` keeps of each entry.
fn describe(root: &Path) -> BTreeMap<PathBuf, String> {
    let (mut all, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop() {
        let it = path.symlink_metadata().unwrap();
        if it.is_dir() {
            pending.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
        }
        let content = it.is_file().then(|| digest(&fs::read(&path).unwrap()));
        let stat =
            (it.mode(), it.uid(), it.gid(), it.mtime(), it.mtime_nsec(), it.nlink(), it.rdev());
        let text =
            format!("{stat:?} {content:?} {:?} {:?}", fs::read_link(&path).ok(), extended(&path));
        all.insert(path.strip_prefix(root).unwrap().to_owned(), text);
    }
    all
}

fn extended(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut names = [0; 1024];
    let length = rustix::fs::llistxattr(path, &mut names[..]).unwrap();
    let attribute = |name: &str| {
        let mut value = [0; 1024];
        let length = rustix::fs::lgetxattr(path, name, &mut value[..]).unwrap();
        (name.to_owned(), value[..length].to_vec())
    };
    str::from_utf8(&names[..length]).unwrap().split_terminator('\0').map(attribute).collect()
}

fn digest(bytes: &[u8]) -> (usize, u32) {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    (bytes.len(), sum.sum())
}

/// Bytes that do not compress.
fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::fill(&mut bytes);
    bytes
}

fn names_in(folder: &Path) -> Vec<String> {
    let paths = describe(folder).into_keys().filter(|path| !folder.join(path).is_dir());
    paths.map(|path| path.to_string_lossy().into_owned()).collect()
}
