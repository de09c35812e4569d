//! Where the daemon may read and write on a caller's behalf.
//!
//! A path is opened one name at a time from `/`, following no link, and each handle on the way is judged. So a link,
//! another spelling, a second mount or a swap in mid-walk leads nowhere that the plain path would not.

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use tacita_platform::at::FileType;
use tacita_platform::{Status, name};

use super::{Folder, Identity};
use crate::error::{DriveError, Result};

const OUT_OF_SIGHT: &str = "the sandbox does not share it";
const HARD_LINK: &str = "it has a second name, which may be anywhere";

/// The places that are closed to a caller. The default closes none.
#[derive(Default)]
pub struct Fence {
    closed: Vec<Place>,
    own: Option<PathBuf>,
    sandbox: Option<(Vec<PathBuf>, Vec<Place>)>,
    is_wary: bool,
}

struct Place {
    paths: Vec<PathBuf>,
    identity: Option<Identity>,
    reason: &'static str,
}

impl Fence {
    /// For an agent: it also refuses `.env` files, and files with hard links.
    pub fn wary() -> Self {
        Self { is_wary: true, ..Self::default() }
    }

    /// Closes a file or a folder, wherever it really is, and whether or not it exists yet.
    pub fn close(&mut self, path: &Path, reason: &'static str) {
        self.closed.push(Place::new(path, reason));
    }

    /// Leaves one folder open, though it lies in a closed one. Its path must hold no link.
    pub fn except(&mut self, folder: PathBuf) {
        self.own = Some(folder);
    }

    /// Closes all that a sandbox does not share, and what it guards within that. It has no exception.
    pub fn confine(&mut self, shared: Vec<PathBuf>, guarded: &[PathBuf]) {
        let guarded = guarded.iter().map(|path| Place::new(path, OUT_OF_SIGHT)).collect();
        self.sandbox = Some((shared, guarded));
    }

    /// Judges a path as it is spelled, without looking at the disk.
    pub fn check(&self, path: &Path) -> Result<()> {
        if let Some((shared, _)) = &self.sandbox
            && !shared.iter().any(|folder| path.starts_with(folder))
        {
            return Err(DriveError::refused(path, OUT_OF_SIGHT));
        }
        if self.is_wary && path.file_name().is_some_and(is_dotenv) {
            return Err(DriveError::refused(path, "it is a `.env` file"));
        }
        self.judge(path, |place| place.paths.iter().any(|closed| name::lies_in(path, closed)))
    }

    /// Opens a folder, making it if need be. `path` must be absolute and hold no link.
    pub fn folder(&self, path: &Path) -> Result<Folder> {
        self.check(path)?;
        self.walk(path, path, Folder::enter_or_make)
    }

    pub(crate) fn existing_folder(&self, path: &Path) -> Result<Folder> {
        self.check(path)?;
        self.walk(path, path, Folder::enter)
    }

    /// Opens a regular file. `path` must be absolute and hold no link.
    pub fn file(&self, path: &Path) -> Result<File> {
        self.check(path)?;
        let name = path.file_name().unwrap_or(".".as_ref());
        let folder = self.walk(path.parent().unwrap_or(path), path, Folder::enter)?;
        refuse_link(&folder, name)?;
        // Merely closing another name of a database would drop this process's locks on it.
        let found = folder.look(name).map_err(DriveError::io("read", path))?;
        if self.is_wary && found.st_nlink > 1 && folder.has(name, FileType::RegularFile) {
            return Err(DriveError::refused(path, HARD_LINK));
        }
        let file = folder.read(name).map_err(DriveError::io("read", path))?;
        let opened = Status::of(&file).map_err(DriveError::io("read", path))?;
        if self.is_wary && opened.names != 1 {
            return Err(DriveError::refused(path, HARD_LINK));
        }
        self.judge(path, |place| place.identity == Some(Identity::of(opened))).and(Ok(file))
    }

    fn walk(
        &self,
        to: &Path,
        goal: &Path,
        enter: fn(&Folder, &OsStr) -> std::io::Result<Folder>,
    ) -> Result<Folder> {
        let failed = DriveError::io("open", goal);
        // On Windows a path begins at its own disk.
        let is_top =
            |part: &Component<'_>| matches!(part, Component::Prefix(_) | Component::RootDir);
        let top = Path::new("/").join(PathBuf::from_iter(to.components().take_while(is_top)));
        let mut folder = Folder::at(&top).map_err(&failed)?;
        for component in to.components().skip_while(is_top) {
            let Component::Normal(name) = component else {
                return Err(DriveError::refused(goal, "its path holds `..`"));
            };
            folder = match enter(&folder, name) {
                Ok(inner) => inner,
                Err(error) => return refuse_link(&folder, name).and(Err(failed(error))),
            };
            let identity = Some(folder.identity().map_err(&failed)?);
            self.judge(goal, |place| place.identity == identity)?;
        }
        Ok(folder)
    }

    fn judge(&self, goal: &Path, is_met: impl Fn(&Place) -> bool) -> Result<()> {
        let is_own = self.own.as_ref().is_some_and(|own| name::lies_in(goal, own));
        let guarded = self.sandbox.iter().flat_map(|(_, guarded)| guarded);
        let mut places = self.closed.iter().filter(|_| !is_own).chain(guarded);
        places.find(|it| is_met(it)).map_or(Ok(()), |it| Err(DriveError::refused(goal, it.reason)))
    }
}

impl Place {
    fn new(path: &Path, reason: &'static str) -> Self {
        Self {
            paths: [path.to_owned()].into_iter().chain(path.canonicalize()).collect(),
            identity: Status::at(path).ok().map(Identity::of),
            reason,
        }
    }
}

fn refuse_link(folder: &Folder, name: &OsStr) -> Result<()> {
    if folder.has(name, FileType::Symlink) {
        return Err(DriveError::Link(folder.path().join(name)));
    }
    Ok(())
}

/// `.env`, `.env.local`, `.env~`, `.envrc`, `prod.env` and the like, in any case.
fn is_dotenv(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    let goes_on = |rest: &str| rest == "rc" || !rest.starts_with(char::is_alphabetic);
    name.ends_with(".env") || name.strip_prefix(".env").is_some_and(goes_on)
}
