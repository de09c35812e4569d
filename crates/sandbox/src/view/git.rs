//! The files by which a repository makes git run programs, which it would do outside the sandbox, as the owner.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Guard, View, keep_greater};

/// How far below a shared folder repositories are looked for.
const DEPTH: usize = 2;
/// How deep a submodule's name may be, with those of the modules around it.
const MODULE_DEPTH: usize = 8;

impl View {
    pub(super) fn protect_repositories(&mut self, folder: &Path) {
        self.search(folder, DEPTH);
    }

    /// Lets the command commit in the user's name. The rest of their configuration may hold credentials.
    pub(super) fn add_git_identity(&mut self) {
        let Ok(found) =
            git_config().args(["--global", "--get-regexp", r"^user\.(name|email)$"]).output()
        else {
            return;
        };
        let found = String::from_utf8_lossy(&found.stdout);
        let pairs =
            found.split('\0').filter_map(|entry| entry.strip_prefix("user.")?.split_once('\n'));
        let quoted =
            |value: &str| value.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', " ");
        let lines = String::from_iter(
            pairs.map(|(key, value)| format!("\t{key} = \"{}\"\n", quoted(value))),
        );
        let path = self.user_home.join(".gitconfig");
        if !lines.is_empty() && !self.is_shared(&path) {
            self.make(&path, format!("[user]\n{lines}").into_bytes());
        }
    }

    fn search(&mut self, folder: &Path, depth: usize) {
        self.protect_repository(folder);
        if let Some(depth) = depth.checked_sub(1) {
            let others = subfolders(folder)
                .filter(|it| !it.ends_with(".git") && !it.ends_with("node_modules"));
            others.for_each(|below| self.search(&below, depth));
        }
    }

    fn protect_repository(&mut self, tree: &Path) {
        let dot_git = tree.join(".git");
        let folder = if dot_git.is_file() {
            self.protect(&dot_git);
            let pointer = fs::read_to_string(&dot_git).unwrap_or_default();
            let Some(folder) = pointer.strip_prefix("gitdir:") else { return };
            tree.join(folder.trim())
        } else {
            dot_git
        };
        if folder.join("HEAD").is_file() {
            self.protect_git_folders(&folder, MODULE_DEPTH);
            self.protect_what_is_configured(tree, &folder);
        }
    }

    /// A repository's own folder, and those of its submodules and linked work trees.
    fn protect_git_folders(&mut self, folder: &Path, depth: usize) {
        let (Ok(real), Some(depth)) = (folder.canonicalize(), depth.checked_sub(1)) else { return };
        if !real.join("HEAD").is_file() {
            return subfolders(&real).for_each(|below| self.protect_git_folders(&below, depth));
        }
        for name in ["config", "config.worktree", "commondir"] {
            self.protect(&folder.join(name));
        }
        // This file would send git to another folder for hooks and configuration.
        if !real.join("commondir").exists() {
            keep_greater(&mut self.guards, real.join("commondir"), Guard::Forbidden);
            self.protect_hooks(&folder.join("hooks"));
        }
        for name in ["modules", "worktrees"] {
            self.protect_git_folders(&real.join(name), depth);
        }
    }

    fn protect_hooks(&mut self, hooks: &Path) {
        // What does not exist cannot be made read-only.
        if hooks
            .parent()
            .and_then(|parent| parent.canonicalize().ok())
            .is_some_and(|it| self.is_shared(&it))
        {
            _ = fs::create_dir(hooks);
        }
        self.protect(hooks);
        // A hook is often a link to a script in the work tree.
        for hook in fs::read_dir(hooks).into_iter().flatten().flatten() {
            if hook.file_type().is_ok_and(|kind| kind.is_symlink()) {
                self.protect(&hook.path());
            }
        }
    }

    /// `core.hooksPath` and included files. Listing the configuration runs nothing that it names.
    fn protect_what_is_configured(&mut self, tree: &Path, folder: &Path) {
        let config = folder.join("config");
        let text = fs::read(&config).unwrap_or_default().to_ascii_lowercase();
        let mentions = |word: &[u8]| text.windows(word.len()).any(|window| window == word);
        if !mentions(b"hookspath") && !mentions(b"include") {
            return;
        }
        let mut list = git_config();
        list.args(["--show-origin", "--list", "--file"]).arg(config);
        // Without git there is nothing to run the hooks.
        let Ok(listed) = list.output() else { return };
        for field in listed.stdout.split(|&byte| byte == 0) {
            if let Some(origin) = field.strip_prefix(b"file:") {
                self.protect(OsStr::from_bytes(origin).as_ref());
            } else if let Some(hooks) = field.strip_prefix(b"core.hookspath\n") {
                let hooks = tree.join(OsStr::from_bytes(hooks));
                if hooks.canonicalize().ok().as_deref() != Some(tree) {
                    self.protect_hooks(&hooks);
                }
            }
        }
    }
}

/// The system's git: one on the user's `PATH` may lie in a shared folder.
fn git_config() -> Command {
    let mut command = Command::new("git");
    command.args(["config", "--includes", "--null"]).current_dir("/").stdin(Stdio::null());
    command.env("PATH", "/usr/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin");
    command
}

/// Links are not followed.
fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|entry| entry.path())
}
