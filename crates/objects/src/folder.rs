//! Objects as files below a folder.
//!
//! Only [`Objects::prepare`] makes that folder, so that nothing is written where a drive should
//! have been mounted.

use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tacita_platform::at::{self, Mode, OFlags};
use tacita_platform::{Status, folder};

use crate::{Entry, ObjectError, Objects, Obstacle, Result, Streams, check_count};

const DRAFT: &str = ".tacita-draft-";
/// How many folders deep an object can lie.
const DEEPEST: usize = 3;

/// The folder below which the objects lie.
pub struct Folder(pub PathBuf);

impl Objects for Folder {
    fn prepare(&self) -> Result<()> {
        if self.0.exists() && !self.0.is_dir() {
            return Err(Obstacle::Lasting.because(format!("{} is not a folder", self.0.display())));
        }
        let missing: Vec<_> = self.0.ancestors().take_while(|path| !path.exists()).collect();
        missing.into_iter().rev().try_for_each(make_folder).map_err(failed("make", &self.0))
    }

    fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        self.walk(folder, &mut entries)?;
        // A folder that is not there lists as empty, which must not go for the root.
        self.check_present()?;
        Ok(entries)
    }

    fn get(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let path = self.0.join(name);
        match read_regular(&path, limit) {
            Err(error) if is_absence(&error) => self.check_present().map(|()| None),
            read => read.map_err(failed("read", &path)),
        }
    }

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.check_present()?;
        let path = self.0.join(name);
        self.write(&path, bytes).map_err(failed("write to", &self.0))
    }

    fn delete(&self, name: &str) -> Result<()> {
        let path = self.0.join(name);
        match fs::remove_file(&path) {
            Err(error) if is_absence(&error) => Ok(()),
            removed => removed.and_then(|()| sync_parent(&path)).map_err(failed("remove", &path)),
        }
    }

    /// A living writer holds a lock on its draft. One that loses its draft all the same tries again.
    fn tidy(&self) {
        let drafts = fs::read_dir(&self.0).into_iter().flatten().flatten().filter(is_draft);
        for path in drafts.map(|draft| draft.path()) {
            if open(&path).is_ok_and(|draft| draft.try_lock().is_ok()) {
                let _ = fs::remove_file(path);
            }
        }
    }
}

impl Streams for Folder {
    fn put_file(&self, name: &str, file: &File) -> Result<()> {
        self.check_present()?;
        self.write(&self.0.join(name), file).map_err(failed("write to", &self.0))
    }

    fn read(&self, name: &str, range: Range<u64>) -> Result<Option<Box<dyn Read + Send>>> {
        let mut file = match open(&self.0.join(name)) {
            Err(error) if is_absence(&error) => return self.check_present().map(|()| None),
            opened => opened.map_err(failed("read from", &self.0))?,
        };
        file.seek(SeekFrom::Start(range.start)).map_err(failed("read from", &self.0))?;
        Ok(Some(Box::new(file.take(range.end - range.start))))
    }
}

/// Whether a folder on a remote can have this name: an id in hex, or a word of the layout.
fn is_folder_name(name: &str) -> bool {
    let is_hex = name.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    (is_hex && matches!(name.len(), 32 | 64))
        || ["control", "drops", "logs", "packs", "witness"].contains(&name)
}

impl Folder {
    /// The folder, or only the parts of it that are Tacita's if it holds anything else.
    pub fn own_folders(self) -> Vec<PathBuf> {
        let children = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let (own, others): (Vec<_>, Vec<_>) = children
            .filter(|child| !is_draft(child) && child.file_name() != "lost+found")
            .partition(|child| is_folder_name(&child.file_name().to_string_lossy()));
        if others.is_empty() { vec![self.0] } else { own.iter().map(DirEntry::path).collect() }
    }

    fn check_present(&self) -> Result<()> {
        match fs::metadata(&self.0) {
            Ok(found) if found.is_dir() => Ok(()),
            Err(error) if !is_absence(&error) => Err(failed("read", &self.0)(error)),
            _ => Err(Obstacle::Absent.because(format!("there is no folder {}", self.0.display()))),
        }
    }

    fn walk(&self, folder: &str, entries: &mut Vec<Entry>) -> Result<()> {
        let path = self.0.join(folder);
        let children = match fs::read_dir(&path) {
            Err(error) if is_absence(&error) => return Ok(()),
            children => children.map_err(failed("list", &path))?,
        };
        for child in children {
            let child = child.map_err(failed("list", &path))?;
            let found = match child.metadata() {
                Err(error) if is_absence(&error) => continue,
                found => found.map_err(failed("list", &path))?,
            };
            let own_name = child.file_name().to_string_lossy().into_owned();
            let name = format!("{folder}{own_name}");
            // What cannot be ours, such as `lost+found`, is named and not entered.
            let may_be_ours = is_folder_name(&own_name) && folder.matches('/').count() < DEEPEST;
            if found.is_dir() && may_be_ours {
                self.walk(&format!("{name}/"), entries)?;
            } else if !is_draft(&child) {
                let Status { modified, changed, .. } = match Status::seen(&child.path(), &found) {
                    Err(error) if is_absence(&error) => continue,
                    status => status.map_err(failed("list", &path))?,
                };
                // Any program can put the first time back, but not the second.
                let times = [modified.0, modified.1, changed.0, changed.1];
                let stamp = times.map(|time| time.to_string()).join(" ");
                entries.push(Entry { name, size: found.len(), stamp });
                check_count(entries)?;
            }
        }
        Ok(())
    }

    fn write(&self, path: &Path, mut content: impl Read) -> io::Result<()> {
        let below_root = |folder: &&Path| *folder != self.0 && !folder.exists();
        let missing: Vec<_> = path.ancestors().skip(1).take_while(below_root).collect();
        missing.into_iter().rev().try_for_each(make_folder)?;

        let mut draft = tempfile::Builder::new().prefix(DRAFT).tempfile_in(&self.0)?;
        // Where there are no locks, there is no tidying either.
        let _ = draft.as_file().try_lock();
        io::copy(&mut content, draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        let is_new = !path.exists();
        draft.persist(path)?;
        sync_parent(path).inspect_err(|_| {
            // Left in place, it would pass for durable at the next sync.
            if is_new {
                let _ = fs::remove_file(path);
            }
        })
    }
}

/// Opens without waiting for a FIFO's writer.
fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(at::open(path, flags, Mode::empty())?.into())
}

fn read_regular(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let found = fs::symlink_metadata(path)?;
    if !found.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(found.len().min(limit) as usize);
    open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

fn make_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        // Left in place, it would pass for durable, and a power cut take all that is later put in it.
        _ => sync_parent(path).inspect_err(|_| drop(fs::remove_dir(path))),
    }
}

fn sync_parent(path: &Path) -> io::Result<()> {
    match folder::sync_open(&folder::open(path.parent().unwrap_or(path))?) {
        // Some network file systems have no such operation for folders.
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {
            Ok(())
        }
        synced => synced,
    }
}

fn is_draft(child: &DirEntry) -> bool {
    child.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn failed(action: &str, path: &Path) -> impl FnOnce(io::Error) -> ObjectError {
    move |error| {
        let obstacle = match error.kind() {
            ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle | ErrorKind::TimedOut => {
                Obstacle::Passing
            }
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Obstacle::Denied,
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Obstacle::Full,
            _ => Obstacle::Lasting,
        };
        obstacle.because(format!("cannot {action} {}: {error}", path.display()))
    }
}
