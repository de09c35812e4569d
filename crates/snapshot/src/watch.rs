//! Hearing of changes to sources.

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
    /// The sources that are missing, or that the system would not watch.
    unwatched: Vec<PathBuf>,
    changes: Arc<Mutex<Option<Changes>>>,
}

#[derive(Clone, Copy)]
struct Changes {
    first: Instant,
    last: Instant,
}

impl Watch {
    /// Watches `sources`, but for what they exclude and the `skipped` folders. It begins as if they
    /// had just changed, since nobody watched them before.
    pub fn new(sources: Vec<Source>, skipped: &[PathBuf]) -> Self {
        let now = Instant::now();
        let changes = Arc::new(Mutex::new(Some(Changes { first: now, last: now })));
        // Some systems tell of real paths only.
        let sources =
            Vec::from_iter(sources.into_iter().map(|source| (real(&source.path), source)));
        let skipped =
            Vec::from_iter(skipped.iter().filter_map(|folder| folder.canonicalize().ok()));
        let unwatched = sources.iter().map(|(path, _)| path.clone()).collect();

        let heard = Arc::clone(&changes);
        let hear = move |event: notify::Result<Event>| {
            let matters = |path: &PathBuf| {
                !skipped.iter().any(|folder| path.starts_with(folder))
                    && sources.iter().any(|(root, source)| is_part(source, root, path))
            };
            if event.ok().is_none_or(|event| event.need_rescan() || event.paths.iter().any(matters))
            {
                let (mut changes, now) = (locked(&heard), Instant::now());
                *changes = Some(Changes { first: changes.map_or(now, |it| it.first), last: now });
            }
        };
        let config =
            Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let mut watch =
            Self { watcher: RecommendedWatcher::new(hear, config).ok(), unwatched, changes };
        watch.extend();
        watch
    }

    /// Tries again for the sources that are not watched, and says whether all are now.
    pub fn extend(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        self.unwatched.retain(|path| {
            // Editors save by renaming, which only the folder tells of.
            let watched = match path.symlink_metadata() {
                Ok(found) if found.is_dir() => watcher.watch(path, RecursiveMode::Recursive),
                Ok(_) => watcher.watch(path.parent().unwrap_or(path), RecursiveMode::NonRecursive),
                Err(_) => return true,
            };
            watched.is_err()
        });
        self.unwatched.is_empty()
    }

    /// Whether there were changes, and none for `rest`. A yes forgets them.
    pub fn take_rested(&self, rest: Duration) -> bool {
        let is_due = |changes: &mut Changes| {
            changes.last.elapsed() >= rest
                || changes.first.elapsed() >= rest.saturating_mul(MOST_RESTS)
        };
        locked(&self.changes).take_if(is_due).is_some()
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
