//! Taking files out of a drive. One gets its real name only when all of it is verified and on disk.

use std::collections::hash_map::{Entry, HashMap};
use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::thread;

use tacita_blobs::{BlobError, Blobs};
use tacita_platform::{Status, access, name};
use tacita_store::{Progress, SpaceId, Store, Unit};

use crate::disk::{Draft, Identity};
use crate::drive::unsettled;
use crate::error::{DriveError, Result};
use crate::mount::store_of;
use crate::path::numbered;
use crate::read::unreadable;
use crate::{Drive, DrivePath, Fence, Folder, Revision};

/// Files that are synced side by side share one wait for the disk.
const BATCH: usize = 32;

/// What to do where the disk has a file already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    /// Leave it, and report that.
    Refuse,
    /// Replace it.
    Overwrite,
}

/// What a fetch came to.
#[derive(Default)]
pub struct Fetched {
    /// How many files arrived.
    pub files: u64,
    /// Their length.
    pub bytes: u64,
    /// Why each of the others did not.
    pub problems: Vec<DriveError>,
}

impl Drive<'_> {
    /// Writes one version to `to`, which must be absolute, with no link in its folder's path.
    pub fn fetch(
        &self,
        file: &Revision,
        to: &Path,
        fence: &Fence,
        existing: Existing,
        progress: &Progress,
    ) -> Result<()> {
        progress.begin("Fetching", Unit::Bytes, Some(file.state.content.len()));
        check_names(file.state.path.name())?;
        fence.check(to)?;
        let folder = fence.folder(to.parent().unwrap_or(to))?;
        let named = [(file, to.file_name().unwrap_or(".".as_ref()))];
        let mut fetch = Fetch::new(self.store, progress);
        fetch.batch(&named, &folder, fence, existing)?;
        fetch.fetched.problems.pop().map_or(Ok(()), Err)
    }

    /// Writes what a folder holds into `to`. A file that fails does not stop the others.
    pub fn fetch_tree(
        &self,
        folder: &DrivePath,
        to: &Path,
        fence: &Fence,
        existing: Existing,
        progress: &Progress,
    ) -> Result<Fetched> {
        let files = self.view()?.files_under(folder);
        let total = files.iter().map(|file| file.state.content.len()).fold(0, u64::saturating_add);
        progress.begin("Fetching", Unit::Bytes, Some(total));
        let mut fetch = Fetch::new(self.store, progress);
        let mut by_folder = BTreeMap::<_, Vec<_>>::new();
        for same_path in files.chunk_by(|a, b| a.state.path == b.state.path) {
            let (file, path) = (&*same_path[0], &same_path[0].state.path);
            let below = path.below(folder).unwrap_or_default();
            if let Err(error) = check_names(below) {
                fetch.fetched.problems.push(error);
                continue;
            }
            let above = Path::new(below).parent();
            match same_path.len() {
                1 => by_folder.entry(above).or_default().push((file, OsStr::new(path.name()))),
                _ => fetch.fetched.problems.push(unsettled(path, same_path)),
            }
        }
        for (above, files) in by_folder {
            match fence.folder(&to.join(above.unwrap_or("".as_ref()))) {
                Ok(folder) => files
                    .chunks(BATCH)
                    .try_for_each(|it| fetch.batch(it, &folder, fence, existing))?,
                Err(error) => fetch.fetched.problems.push(error),
            }
        }
        Ok(fetch.fetched)
    }

    /// Writes one version into `folder` as plain data, numbering `name` if it is taken.
    pub fn fetch_beside(
        &self,
        file: &Revision,
        folder: &Folder,
        name: &str,
        progress: &Progress,
    ) -> Result<PathBuf> {
        let failed = DriveError::io("write into", folder.path());
        let mut draft = Fetch::new(self.store, progress).draft(file, folder, 0o600)?;
        draft.file.sync_all().map_err(&failed)?;
        let mut attempts = numbered(name).map(|name| draft.keep_as(name.as_ref()).and(Ok(name)));
        let is_taken = |error: &std::io::Error| error.kind() == ErrorKind::AlreadyExists;
        let kept = attempts.find(|attempt| !attempt.as_ref().is_err_and(is_taken));
        let name = kept.expect("the numbers do not run out").map_err(&failed)?;
        folder.sync().map_err(failed).and(Ok(folder.path().join(name)))
    }
}

/// Another member chose these names, and on Windows one could be a whole path.
fn check_names(path: &str) -> Result<()> {
    if path.split('/').all(|name| name::is_usable(name.as_ref())) {
        return Ok(());
    }
    Err(DriveError::refused(path.as_ref(), "this system cannot have a file of that name"))
}

impl Fetched {
    fn add(&mut self, file: &Revision) {
        self.files += 1;
        self.bytes += file.state.content.len();
    }
}

struct Fetch<'a> {
    store: &'a Store,
    progress: &'a Progress,
    blobs: HashMap<SpaceId, Blobs<'a>>,
    /// On a disk that folds names, a second name can lead to one of these.
    written: HashSet<Identity>,
    fetched: Fetched,
}

impl<'a> Fetch<'a> {
    fn new(store: &'a Store, progress: &'a Progress) -> Self {
        Self {
            store,
            progress,
            blobs: HashMap::new(),
            written: HashSet::new(),
            fetched: Fetched::default(),
        }
    }

    fn batch(
        &mut self,
        files: &[(&'a Revision, &OsStr)],
        folder: &Folder,
        fence: &Fence,
        existing: Existing,
    ) -> Result<()> {
        let mut drafts = Vec::new();
        for &(file, name) in files {
            let (to, mode) =
                (folder.path().join(name), if file.state.executable { 0o700 } else { 0o600 });
            let checked = fence.check(&to).and_then(|()| self.check_room(&to, existing));
            match checked.and_then(|()| self.draft(file, folder, mode)) {
                Ok(draft) => drafts.push((file, name, draft)),
                Err(error) => self.fetched.problems.push(error),
            }
            self.progress.check()?;
        }
        let synced = thread::scope(|scope| {
            let syncing =
                Vec::from_iter(drafts.iter().map(|(.., it)| scope.spawn(|| it.file.sync_all())));
            Vec::from_iter(syncing.into_iter().map(|it| it.join().expect("a sync does not panic")))
        });
        for ((file, name, draft), synced) in drafts.into_iter().zip(synced) {
            let to = folder.path().join(name);
            match synced
                .map_err(DriveError::io("write", &to))
                .and_then(|()| self.keep(draft, &to, existing))
            {
                Ok(()) => self.fetched.add(file),
                Err(error) => self.fetched.problems.push(error),
            }
        }
        folder.sync().map_err(DriveError::io("write into", folder.path()))
    }

    fn keep(&mut self, mut draft: Draft<'_>, to: &Path, existing: Existing) -> Result<()> {
        let (name, failed) = (to.file_name().unwrap_or_default(), DriveError::io("write", to));
        self.check_room(to, existing)?;
        match existing {
            Existing::Refuse => draft.keep_as(name),
            Existing::Overwrite => draft.replace(name),
        }
        .map_err(&failed)?;
        self.written.insert(Identity::of(Status::of(&draft.file).map_err(failed)?));
        Ok(())
    }

    fn check_room(&self, to: &Path, existing: Existing) -> Result<()> {
        let Ok(found) = fs::symlink_metadata(to) else { return Ok(()) };
        if Status::seen(to, &found).is_ok_and(|it| self.written.contains(&Identity::of(it))) {
            return Err(DriveError::Collides(to.to_owned()));
        }
        // `/dev/stdout` is a link, and must not be replaced as one.
        let is_special = fs::metadata(to).is_ok_and(|it| !it.is_file() && !it.is_dir());
        match existing {
            Existing::Refuse if !is_special => Err(DriveError::Exists(to.to_owned())),
            Existing::Overwrite if !is_special && !found.is_dir() => Ok(()),
            _ => Err(DriveError::refused(to, "it is not a regular file")),
        }
    }

    fn draft<'f>(
        &mut self,
        file: &'a Revision,
        folder: &'f Folder,
        mode: u32,
    ) -> Result<Draft<'f>> {
        let failed = DriveError::io("write into", folder.path());
        let blobs = match self.blobs.entry(file.space) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(room) => {
                room.insert(Blobs::open(store_of(file.mount.as_deref(), self.store), file.space)?)
            }
        };
        let mut draft = folder.draft().map_err(&failed)?;
        match blobs.read(&file.state.content, &mut draft.file, self.progress) {
            Err(BlobError::Sink(cause)) => return Err(failed(cause)),
            outcome => outcome.map_err(unreadable(file))?,
        }
        access::set_mode(&draft.file, mode).map_err(failed).and(Ok(draft))
    }
}
