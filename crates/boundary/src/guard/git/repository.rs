//! Asks the real git, without letting the repository run anything or changing it.
//!
//! A repository's configuration can name programs: hooks, a file monitor, filters, diff drivers, a
//! signature checker, a transport for missing objects. Each is switched off here.

use std::env;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::time::Instant;

use tacita_platform::{name, pipe};
use tempfile::TempDir;
use zeroize::Zeroizing;

use super::arguments::Arguments;

/// The most that is read of one answer or one file.
pub(super) const MAX_BYTES: usize = 128 * 1024 * 1024;

const SETTINGS: &[(&str, &str)] = &[
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.quotePath", "false"),
    ("diff.autoRefreshIndex", "false"),
    ("diff.relative", "false"),
    ("diff.suppressBlankEmpty", "false"),
    ("log.showRoot", "true"),
    ("log.showSignature", "false"),
];
const PATCH: &[&str] = &[
    "--patch",
    "--unified=3",
    "--find-renames",
    "--no-prefix",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=all",
];

/// The limit of time or size was reached.
pub(super) struct TooMuch;

type Output = Zeroizing<Vec<u8>>;

pub(super) struct Repository {
    pub(super) top: PathBuf,
    folder: PathBuf,
    location: Vec<String>,
    /// The names of the configured filters.
    filters: Vec<String>,
    /// An empty repository that stands in for one not made yet.
    _stand_in: Option<TempDir>,
    deadline: Instant,
}

impl Repository {
    /// `None` where git would fail for the agent too: there is no repository, and none is `coming`.
    pub(super) fn open(
        arguments: &Arguments,
        coming: bool,
        deadline: Instant,
    ) -> Result<Option<Self>, TooMuch> {
        let mut repository = Self {
            top: arguments.folder.clone(),
            folder: arguments.folder.clone(),
            location: arguments.location.clone(),
            filters: Vec::new(),
            _stand_in: None,
            deadline,
        };
        if repository.line(&["rev-parse", "--git-dir"])?.is_none() {
            let Some(empty) = coming.then(TempDir::new).and_then(Result::ok) else {
                return Ok(None);
            };
            repository.location =
                vec![format!("--git-dir={}", empty.path().display()), "--work-tree=.".into()];
            repository._stand_in = Some(empty);
            repository.ask(&["init", "--template="])?;
        }
        repository.top.extend(repository.line(&["rev-parse", "--show-toplevel"])?);

        let keys =
            repository.ask(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        let keys = String::from_utf8_lossy(&keys);
        let names =
            keys.split('\0').filter_map(|key| key.strip_prefix("filter.")?.rsplit_once('.'));
        repository.filters = names.map(|(name, _)| name.to_owned()).collect();
        repository.filters.dedup();
        Ok(Some(repository))
    }

    pub(super) fn check_time(&self) -> Result<(), TooMuch> {
        if Instant::now() < self.deadline { Ok(()) } else { Err(TooMuch) }
    }

    pub(super) fn commit_id(&self, revision: &str) -> Result<Option<String>, TooMuch> {
        self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
    }

    /// The last commit, or the empty tree before the first.
    pub(super) fn base(&self) -> Result<String, TooMuch> {
        match self.commit_id("HEAD")? {
            Some(head) => Ok(head),
            None => Ok(self.line(&["hash-object", "-t", "tree", "--stdin"])?.unwrap_or_default()),
        }
    }

    pub(super) fn diff(
        &self,
        options: &[&str],
        base: &str,
        paths: &[String],
    ) -> Result<Output, TooMuch> {
        let paths = self.unfiltered(paths);
        self.ask(&[&["diff"], PATCH, options, &[base, "--"], &borrowed(&paths)].concat())
    }

    /// Names are spelt as in a patch.
    pub(super) fn staged_names(&self, paths: &[String]) -> Result<Vec<String>, TooMuch> {
        let names =
            self.ask(&[&["diff", "--cached", "--name-only", "--"], &borrowed(paths)[..]].concat())?;
        Ok(String::from_utf8_lossy(&names).lines().map(str::to_owned).collect())
    }

    /// New files, named from the top. `ignoring` is `None` to list ignored files too; otherwise it
    /// holds patterns to ignore besides the repository's.
    pub(super) fn untracked(
        &self,
        paths: &[String],
        ignoring: Option<&[&str]>,
    ) -> Result<Vec<PathBuf>, TooMuch> {
        let mut arguments = vec!["ls-files", "-z", "--others", "--full-name"];
        if let Some(patterns) = ignoring {
            arguments.push("--exclude-standard");
            arguments.extend(patterns.iter().flat_map(|pattern| ["--exclude", pattern]));
        }
        let paths = self.unfiltered(paths);
        let names = self.ask(&[&arguments[..], &["--"], &borrowed(&paths)].concat())?;
        let names = names.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| name::from_bytes(name).into()).collect())
    }

    pub(super) fn ignores(&self, path: &Path) -> Result<bool, TooMuch> {
        Ok(self.line(&["check-ignore", "--", &path.to_string_lossy()])?.is_some())
    }

    /// The commits of `revisions` that `remote` is not known to have. Each starts with
    /// `commit ID`, and its message is indented by one space.
    pub(super) fn unpushed(
        &self,
        revisions: &[String],
        remote: Option<&str>,
    ) -> Result<Output, TooMuch> {
        let remotes = self.ask(&["remote"])?;
        let named = remote.filter(|remote| {
            remotes.split(|&byte| byte == b'\n').any(|name| name == remote.as_bytes())
        });
        let pushed = named.map_or("--remotes".to_owned(), |remote| format!("--remotes={remote}"));
        let format = ["log", "--cc", "--no-notes", "--format=commit %h%n%w(0,1,1)%B"];
        self.ask(&[&format, PATCH, &borrowed(revisions), &["--not", &pushed, "--"]].concat())
    }

    /// A filter may encrypt a file on its way in, so what the work tree holds says nothing.
    fn unfiltered(&self, paths: &[String]) -> Vec<String> {
        let plain =
            |name: &&String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let filtered = self
            .filters
            .iter()
            .filter(plain)
            .map(|name| format!(":(exclude,top,attr:filter={name})"));
        let paths = if paths.is_empty() { vec![":/".to_owned()] } else { paths.to_vec() };
        paths.into_iter().chain(filtered).collect()
    }

    fn line(&self, arguments: &[&str]) -> Result<Option<String>, TooMuch> {
        Ok(String::from_utf8_lossy(&self.ask(arguments)?).lines().next().map(str::to_owned))
    }

    /// What git prints, which is nothing if it fails or is not installed.
    fn ask(&self, arguments: &[&str]) -> Result<Output, TooMuch> {
        let Ok(mut git) = self.command().args(arguments).spawn() else {
            return Ok(Output::default());
        };
        let output = git.stdout.take().ok_or(TooMuch).and_then(|stdout| self.read(stdout));
        if output.is_err() {
            _ = git.kill();
        }
        _ = git.wait();
        output
    }

    fn read(&self, mut stdout: ChildStdout) -> Result<Output, TooMuch> {
        let mut output = Output::default();
        let mut chunk = Zeroizing::new(vec![0; 64 * 1024]);
        while output.len() <= MAX_BYTES {
            self.check_time()?;
            if pipe::await_input(&stdout, self.deadline).map_err(|_| TooMuch)? {
                match stdout.read(&mut chunk).map_err(|_| TooMuch)? {
                    0 => return Ok(output),
                    count => output.extend_from_slice(&chunk[..count]),
                }
            }
        }
        Err(TooMuch)
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.folder).args(&self.location);
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Those of this process, such as GIT_DIR, are not the agent's.
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_"))
        {
            git.env_remove(name);
        }
        git.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", ""),
        ]);

        let mut settings: Vec<(String, &str)> =
            SETTINGS.iter().map(|&(key, value)| (key.into(), value)).collect();
        for name in &self.filters {
            let off = [("clean", ""), ("process", ""), ("required", "false")];
            settings.extend(off.map(|(key, value)| (format!("filter.{name}.{key}"), value)));
        }
        git.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (index, (key, value)) in settings.into_iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git
    }
}

fn borrowed(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}
