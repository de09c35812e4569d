//! Hearing of changes to sources.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::Source;

/// What never rests is stored this many rests after it began to change.
const MOST_RESTS: u32 = 20;

/// Says when sources have changed and come to rest. The system may drop events, and may have no
/// watches left, so its owner must also look now and then.
pub struct Watch {
    watcher: Option<RecommendedWatcher>,
    listener: Arc<Listener>,
}

struct Listener {
    /// Each with its real path, since some systems tell of no other.
    sources: Vec<(PathBuf, Source)>,
    skipped: Vec<PathBuf>,
    changes: Mutex<Option<Changes>>,
}

#[derive(Clone, Copy)]
struct Changes {
    first: Instant,
    last: Instant,
}

impl Watch {
    /// For `sources`, but for what they exclude and the `skipped` folders. It begins as if they had
    /// just changed, since nobody watched them before.
    pub fn new(sources: Vec<Source>, skipped: &[PathBuf]) -> Self {
        let now = Instant::now();
        let listener = Listener {
            sources: sources.into_iter().map(|source| (real(&source.path), source)).collect(),
            skipped: skipped.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            changes: Mutex::new(Some(Changes { first: now, last: now })),
        };
        Self { watcher: None, listener: Arc::new(listener) }
    }

    /// Starts listening afresh, and says whether the system watches all. Call it before each look:
    /// a watch ends with its folder, even if another takes that name.
    pub fn renew(&mut self) -> bool {
        self.watcher = None;
        let listener = Arc::clone(&self.listener);
        let config =
            Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let Ok(watcher) = RecommendedWatcher::new(move |event| listener.hear(event), config) else {
            return false;
        };
        let watcher = self.watcher.insert(watcher);
        let paths = self.listener.sources.iter().map(|(path, _)| path.as_path());
        let (trees, others): (BTreeSet<_>, BTreeSet<_>) =
            paths.partition(|path| path.is_dir() && !path.is_symlink());
        // Only its folder tells of a file that is saved by renaming, or of a path that comes back.
        let mut folders = BTreeSet::from_iter(others.into_iter().filter_map(Path::parent));
        folders.retain(|folder| !folder.ancestors().any(|above| trees.contains(above)));
        let wanted = (trees.iter().map(|tree| (tree, RecursiveMode::Recursive)))
            .chain(folders.iter().map(|folder| (folder, RecursiveMode::NonRecursive)));
        wanted.filter(|(path, mode)| watcher.watch(path, *mode).is_err()).count() == 0
    }

    /// Whether there were changes, and none for `rest`. A yes forgets them.
    pub fn take_rested(&self, rest: Duration) -> bool {
        let is_due = |changes: &mut Changes| {
            changes.last.elapsed() >= rest
                || changes.first.elapsed() >= rest.saturating_mul(MOST_RESTS)
        };
        locked(&self.listener.changes).take_if(is_due).is_some()
    }
}

impl Listener {
    fn hear(&self, event: notify::Result<Event>) {
        let matters = |path: &PathBuf| {
            let skipped = self.skipped.iter().find(|folder| path.starts_with(folder));
            // A walk that begins inside a skipped folder never meets it.
            let is_met = |root: &Path| skipped.is_some_and(|folder| folder.starts_with(root));
            self.sources.iter().any(|(root, source)| !is_met(root) && is_part(source, root, path))
        };
        if event.ok().is_none_or(|event| event.need_rescan() || event.paths.iter().any(matters)) {
            let (mut changes, now) = (locked(&self.changes), Instant::now());
            *changes = Some(Changes { first: changes.map_or(now, |it| it.first), last: now });
        }
    }
}

fn is_part(source: &Source, root: &Path, path: &Path) -> bool {
    path.strip_prefix(root).is_ok_and(|path| {
        !path.ancestors().enumerate().any(|(up, path)| source.leaves_out(path, up > 0))
    })
}

/// With links resolved in all but its last name.
fn real(path: &Path) -> PathBuf {
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map_or_else(|| path.to_owned(), |(folder, name)| folder.join(name))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
