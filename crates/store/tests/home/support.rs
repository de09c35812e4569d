use std::fs;
use std::path::Path;
use std::process::Command;

use tacita_store::{Home, NewKeystore, NewRecord, SpaceId, Store, StoreError};
use tempfile::TempDir;

const CHILD_FOLDER: &str = "TACITA_TEST_FOLDER";

/// A place for a home, removed on drop.
pub(crate) struct Scratch {
    pub(crate) folder: TempDir,
    pub(crate) home: Home,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { home: Home::at(folder.path().join("home")), folder }
    }

    pub(crate) fn init(&self) -> Store {
        Store::init(&self.home, NewKeystore::File, "laptop").unwrap()
    }

    pub(crate) fn open(&self) -> Result<Store, StoreError> {
        Store::open(&self.home, None)
    }

    /// What a crash at this moment would leave. Another process copies, since closing a file
    /// would drop this process's SQLite locks on it.
    pub(crate) fn copy(&self) -> Self {
        let copy = Self::new();
        let mut cp = Command::new("cp");
        assert!(
            cp.arg("-Rp").args([self.home.path(), copy.home.path()]).status().unwrap().success()
        );
        copy
    }

    pub(crate) fn sql(&self, statements: &str) {
        let db = rusqlite::Connection::open(self.home.database_path()).unwrap();
        db.execute_batch(statements).unwrap();
    }

    /// Runs the calling test again under `wrapper`. There [`child_home`] gives this home.
    pub(crate) fn rerun_under(&self, wrapper: &[&str]) -> Command {
        let test = std::thread::current().name().unwrap().to_owned();
        let mut command = Command::new(wrapper[0]);
        command.args(&wrapper[1..]).arg(std::env::current_exe().unwrap());
        command.args(["--exact", &test, "--include-ignored", "--nocapture"]);
        command.env(CHILD_FOLDER, self.home.path());
        command
    }
}

/// The home to work on, if this process is a rerun.
pub(crate) fn child_home() -> Option<Home> {
    std::env::var_os(CHILD_FOLDER).map(|path| Home::at(path.into()))
}

pub(crate) fn assert_passes(rerun: &mut Command) {
    let output = rerun.output().unwrap();
    let text = [output.stdout, output.stderr].concat();
    let text = String::from_utf8_lossy(&text);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
}

pub(crate) fn record(body: impl AsRef<[u8]>) -> NewRecord {
    NewRecord::new("note", "id", Vec::new(), body.as_ref().to_vec().into())
}

pub(crate) fn bodies(store: &Store, space: SpaceId) -> Result<Vec<Vec<u8>>, StoreError> {
    let mut bodies = Vec::new();
    store.read(space, |record| {
        bodies.push(record.body.to_vec());
        Ok::<_, StoreError>(())
    })?;
    Ok(bodies)
}

pub(crate) fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub(crate) fn mode(path: &Path) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o7777
}
