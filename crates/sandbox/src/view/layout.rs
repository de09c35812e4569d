//! Settles grants and guards into the entries that a sandbox is built from.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use super::{Grant, Guard, View};
use crate::plan::{Entry, Kind};

/// The entries so far. Paths sort by component, so a folder is settled before what it holds.
#[derive(Default)]
struct Layout(BTreeMap<PathBuf, Kind>);

impl View {
    pub(crate) fn layout(mut self) -> Vec<Entry> {
        // A hidden folder that is out of sight gets no entry, so nothing below would know of it.
        for (hidden, _) in self.guards.iter().filter(|(_, guard)| **guard == Guard::Hidden) {
            self.grants.retain(|path, grant| *grant == Grant::Private || !path.starts_with(hidden));
        }
        let paths = BTreeSet::from_iter(self.grants.keys().chain(self.guards.keys()).cloned());
        let mut layout = Layout::default();
        for path in paths {
            if let Some(grant) = self.grants.remove(&path) {
                layout.grant(&path, grant);
            }
            if let Some(guard) = self.guards.remove(&path) {
                layout.guard(&path, guard);
            }
        }
        layout.0.into_iter().map(|(path, kind)| Entry { path, kind }).collect()
    }
}

impl Layout {
    fn grant(&mut self, path: &Path, grant: Grant) {
        let kind = match (grant, self.at(path)) {
            (_, Some(Kind::Hidden | Kind::Link(_))) => return,
            // A socket is within reach only by an entry of its own.
            (Grant::Shared, Some(Kind::Shared { .. })) if !is_socket(path) => return,
            (Grant::Link(target), None | Some(Kind::Private)) => Kind::Link(target.into()),
            (Grant::Shown, None | Some(Kind::Private)) => Kind::Shown,
            (Grant::Link(_) | Grant::Shown, Some(_)) => return,
            (Grant::Private, _) => Kind::Private,
            (Grant::Shared, _) => Kind::Shared { pins: Vec::new() },
            (Grant::Made(bytes), _) => Kind::Made(bytes),
        };
        self.insert(path, kind);
    }

    fn guard(&mut self, path: &Path, guard: Guard) {
        let kind = match (guard, self.at(path)) {
            (Guard::Pinned, Some(Kind::Shared { .. })) => return self.pin(path),
            (Guard::Forbidden, Some(Kind::Shared { .. })) => Kind::Forbidden,
            (Guard::Protected, Some(Kind::Shared { .. })) => Kind::Protected,
            (Guard::Pinned | Guard::Forbidden | Guard::Protected, _) => return,
            (_, None | Some(Kind::Private | Kind::Hidden | Kind::Link(_) | Kind::Made(_))) => {
                return;
            }
            (Guard::Replaced(bytes), _) => Kind::Replaced(bytes),
            (Guard::Blanked | Guard::Hidden, _) => Kind::Hidden,
        };
        self.insert(path, kind);
    }

    /// The entry that decides what is at `path`.
    fn at(&self, path: &Path) -> Option<&Kind> {
        path.ancestors().find_map(|above| self.0.get(above))
    }

    /// An entry moves with the folders above it, which would free its path for something else.
    fn insert(&mut self, path: &Path, kind: Kind) {
        path.parent().into_iter().for_each(|parent| self.pin(parent));
        self.0.insert(path.to_owned(), kind);
    }

    /// Pins `path` and the folders above it, as far as they lie in a shared one.
    fn pin(&mut self, path: &Path) {
        let Some(top) = path.ancestors().find(|above| self.0.contains_key(*above)) else { return };
        if let Some(Kind::Shared { pins }) = self.0.get_mut(top) {
            for between in path.ancestors().take_while(|above| *above != top) {
                if !pins.iter().any(|pin| pin == between) {
                    pins.push(between.into());
                }
            }
        }
    }
}

fn is_socket(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.file_type().is_socket())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    /// The entries below a new folder that holds `work`, `user` and `elsewhere`.
    fn entries(arrange: impl FnOnce(&Path, &mut View)) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["work/a/b", "user", "elsewhere/keys"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        let mut view = View::new(&root.join("work"), Some(&root.join("user"))).unwrap();
        arrange(&root, &mut view);
        let short = |path: &Path| Some(path.strip_prefix(&root).ok()?.display().to_string());
        let describe = |Entry { path, kind }| match kind {
            Kind::Shared { pins } => {
                let pins = Vec::from_iter(pins.iter().filter_map(|pin| short(pin.as_ref())));
                Some(format!("{} Shared {pins:?}", short(&path)?))
            }
            kind => Some(format!("{} {kind:?}", short(&path)?)),
        };
        // Whoever runs the tests may have a git identity.
        view.grants.remove(&root.join("user/.gitconfig"));
        view.layout().into_iter().filter_map(describe).collect()
    }

    #[test]
    fn a_guard_pins_the_folders_and_links_that_lead_to_it() {
        let entries = entries(|root, view| {
            symlink("a/b", root.join("work/link")).unwrap();
            view.protect(&root.join("work/link"));
        });
        let shared = r#"work Shared ["work/a", "work/link"]"#;
        assert_eq!(entries, ["user Private", shared, "work/a/b Protected"]);
    }

    #[test]
    fn a_guard_reveals_nothing() {
        let entries = entries(|root, view| {
            fs::write(root.join("elsewhere/file"), "").unwrap();
            view.protect(&root.join("elsewhere"));
            view.replace(&root.join("elsewhere/file"), Vec::new());
        });
        assert_eq!(entries, ["user Private", "work Shared []"]);
    }

    #[test]
    fn a_link_does_not_get_a_blanked_file_shown() {
        let entries = entries(|root, view| {
            fs::write(root.join("work/private"), "").unwrap();
            view.guard(&root.join("work/private"), Guard::Blanked);
            symlink("private", root.join("work/.env")).unwrap();
            view.replace(&root.join("work/.env"), b"its text".to_vec());
        });
        assert_eq!(entries.last().unwrap(), "work/private Hidden");
    }

    #[test]
    fn nothing_opens_what_is_hidden() {
        let entries = entries(|root, view| {
            view.hide(&root.join("elsewhere")).unwrap();
            view.show(&root.join("elsewhere/keys"));
            assert!(view.share(&root.join("elsewhere/keys")).is_err());
            assert!(view.hide(&root.join("work")).is_err());
        });
        assert!(entries.iter().all(|entry| !entry.starts_with("elsewhere")), "{entries:?}");
    }
}
