//! Refuses `git add`, `commit` and `push` when they would take a secret along.
//!
//! The guard runs before any of a command line has, so it remembers what earlier commands of the
//! line will have done: files written, paths staged or unstaged, a repository made.

mod arguments;
mod leaks;
mod repository;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tacita_scrub::Placeholder;

use super::scope::{Scope, resolve};
use super::{Guard, Refusal, Rule};
use crate::shell::Word;
use arguments::Arguments;
use leaks::Leak;
use repository::{Repository, TooMuch};

const LEAKS_SHOWN: usize = 5;

/// The git commands of one shell text.
pub(super) struct GitLine<'a> {
    guard: &'a Guard<'a>,
    deadline: Instant,
    /// Files that the line writes, with the text that it spells out for them.
    written: Vec<(PathBuf, String)>,
    /// Staged files that the line stages afresh or unstages.
    superseded: HashSet<String>,
    initialises: bool,
}

impl<'a> GitLine<'a> {
    pub(super) fn new(guard: &'a Guard<'a>, deadline: Instant) -> Self {
        Self {
            guard,
            deadline,
            written: Vec::new(),
            superseded: HashSet::new(),
            initialises: false,
        }
    }

    pub(super) fn note_write(&mut self, path: PathBuf, text: String) {
        if !text.is_empty() {
            self.written.push((resolve(&path), text));
        }
    }

    /// Judges one `git` command. `stream` is the text of the pipeline that it stands in.
    pub(super) fn check(
        &mut self,
        words: &[Word],
        scope: &Scope,
        stream: &str,
    ) -> Result<(), Refusal> {
        let Some(arguments) = Arguments::read(words, scope) else { return Ok(()) };
        let command = arguments.command.as_str();
        self.initialises |= command == "init";
        if matches!(command, "clone" | "fetch" | "ls-remote" | "pull" | "push") {
            self.guard.check_outward("`git`", stream)?;
        }
        let mut leaks = self.leaks(&arguments).map_err(|TooMuch| {
            Refusal::new(
                Rule::Unchecked,
                format_args!("`git {command}` takes more than can be searched for secrets in time"),
                "Take fewer files or commits at once, or ask the owner to run it after `tacita scan`.",
            )
        })?;
        if command == "commit" {
            leaks.extend(leaks::in_text(
                self.guard.scrubber,
                "the commit message",
                stream.as_bytes(),
            ));
        }
        if leaks.is_empty() { Ok(()) } else { Err(refusal(command, &leaks)) }
    }

    fn leaks(&mut self, arguments: &Arguments) -> Result<Vec<Leak>, TooMuch> {
        let judge = match arguments.command.as_str() {
            _ if arguments.has(&["--dry-run", "--help", "-h"]) => return Ok(Vec::new()),
            "add" | "stage" => Self::add,
            "commit" => Self::commit,
            "push" => Self::push,
            "reset" | "restore" | "rm" => Self::unstage,
            _ => return Ok(Vec::new()),
        };
        match Repository::open(arguments, self.initialises, self.deadline)? {
            Some(repository) => judge(self, &repository, arguments),
            None => Ok(Vec::new()),
        }
    }

    fn add(
        &mut self,
        repository: &Repository,
        arguments: &Arguments,
    ) -> Result<Vec<Leak>, TooMuch> {
        let everything = arguments.has(&["-A", "--all"]);
        let tracked_only = arguments.has(&["-u", "--update", "-p", "--patch"]);
        let paths = &arguments.operands;
        if arguments.has(&["-n"])
            || (paths.is_empty() && !everything && !tracked_only && !arguments.computed)
        {
            return Ok(Vec::new());
        }
        self.superseded.extend(repository.staged_names(paths)?);
        let mut leaks = self.changes(repository, &[], paths)?;
        if tracked_only || (paths.is_empty() && !everything) {
            return Ok(leaks);
        }

        let forced = arguments.has(&["-f", "--force"]);
        let ignore_files = self.written.iter().filter(|(path, _)| path.ends_with(".gitignore"));
        let ignored: Vec<&str> = ignore_files.flat_map(|(_, text)| text.lines()).collect();
        for name in repository.untracked(paths, (!forced).then_some(&ignored))? {
            repository.check_time()?;
            leaks.extend(leaks::in_file(self.guard.scrubber, &repository.top, &name)?);
        }
        for (path, text) in &self.written {
            let Ok(name) = path.strip_prefix(&repository.top) else { continue };
            let named =
                |operand: &String| path.starts_with(resolve(&arguments.folder.join(operand)));
            let will_be_ignored = ignored
                .iter()
                .any(|line| name.ends_with(line.trim_matches('/')) && !line.is_empty());
            if (paths.is_empty() || paths.iter().any(named))
                && (forced || !(will_be_ignored || repository.ignores(path)?))
            {
                leaks.extend(leaks::in_text(
                    self.guard.scrubber,
                    &name.to_string_lossy(),
                    text.as_bytes(),
                ));
                leaks.extend(resolved_into(name, text));
            }
        }
        Ok(leaks)
    }

    fn commit(
        &mut self,
        repository: &Repository,
        arguments: &Arguments,
    ) -> Result<Vec<Leak>, TooMuch> {
        let paths = &arguments.operands;
        if arguments.has(&["-a", "--all"]) {
            return self.changes(repository, &[], &[]);
        }
        let mut leaks = Vec::new();
        if paths.is_empty() || arguments.has(&["-i", "--include"]) {
            leaks = self.changes(repository, &["--cached"], &[])?;
            leaks.retain(|leak| !self.superseded.contains(&leak.file));
        }
        if !paths.is_empty() {
            leaks.extend(self.changes(repository, &[], paths)?);
        }
        Ok(leaks)
    }

    fn push(
        &mut self,
        repository: &Repository,
        arguments: &Arguments,
    ) -> Result<Vec<Leak>, TooMuch> {
        if arguments.has(&["-n", "-d", "--delete"]) {
            return Ok(Vec::new());
        }
        let mut revisions = Vec::new();
        for (option, selected) in [
            ("--all", "--branches"),
            ("--branches", "--branches"),
            ("--mirror", "--all"),
            ("--tags", "--tags"),
        ] {
            revisions.extend(arguments.has(&[option]).then(|| selected.to_owned()));
        }
        let refspecs = arguments.operands.get(1..).unwrap_or_default();
        if refspecs.is_empty() && revisions.is_empty() {
            revisions.push("HEAD".to_owned());
        }
        let sources =
            refspecs.iter().filter_map(|refspec| refspec.trim_start_matches('+').split(':').next());
        for source in sources.filter(|source| !source.is_empty()) {
            // A branch that does not exist yet is about to be made from the current one.
            revisions.push(repository.commit_id(source)?.unwrap_or_else(|| "HEAD".to_owned()));
        }
        let patch =
            repository.unpushed(&revisions, arguments.operands.first().map(String::as_str))?;
        leaks::in_patch(self.guard.scrubber, &patch, self.deadline)
    }

    fn unstage(
        &mut self,
        repository: &Repository,
        arguments: &Arguments,
    ) -> Result<Vec<Leak>, TooMuch> {
        let unstages = match arguments.command.as_str() {
            "reset" => !arguments.has(&["--soft"]),
            "restore" => arguments.has(&["-S", "--staged"]),
            _ => true,
        };
        if unstages {
            let mut paths = arguments.operands.clone();
            paths.retain(|path| path != "HEAD");
            self.superseded.extend(repository.staged_names(&paths)?);
        }
        Ok(Vec::new())
    }

    /// The secrets in lines that the last commit lacks. In a merge, both sides must lack them.
    fn changes(
        &self,
        repository: &Repository,
        options: &[&str],
        paths: &[String],
    ) -> Result<Vec<Leak>, TooMuch> {
        let since = |base: &str| {
            leaks::in_patch(
                self.guard.scrubber,
                &repository.diff(options, base, paths)?,
                self.deadline,
            )
        };
        let mut leaks = since(&repository.base()?)?;
        if !leaks.is_empty()
            && let Some(merged) = repository.commit_id("MERGE_HEAD")?
        {
            let also_new: HashSet<Leak> = since(&merged)?.into_iter().collect();
            leaks.retain(|leak| also_new.contains(leak));
        }
        Ok(leaks)
    }
}

/// A placeholder that a command writes to a file arrives there as its value.
fn resolved_into(name: &Path, text: &str) -> impl Iterator<Item = Leak> {
    Placeholder::find_all(text.as_bytes()).map(|(_, placeholder)| Leak {
        file: name.display().to_string(),
        line: None,
        commit: None,
        what: format!("the value of {}", placeholder.label()),
    })
}

fn refusal(command: &str, leaks: &[Leak]) -> Refusal {
    let mut shown: Vec<String> = leaks.iter().take(LEAKS_SHOWN).map(Leak::to_string).collect();
    if leaks.len() > LEAKS_SHOWN {
        shown.push(format!("and {} more", leaks.len() - LEAKS_SHOWN));
    }
    let remedy = match command {
        "push" => {
            "Rewrite the unpushed commits without it (`git reset --soft`, then commit again)."
        }
        "commit" => {
            "Unstage the file with `git rm --cached FILE`, or take the secret out and add it again."
        }
        _ => "Name only the other files, or list the file in .gitignore.",
    };
    let instead = format!(
        "{remedy} Code should read a secret from the environment. Run the fix as a command of its own. \
         If a line holds no real secret, end it with a `tacita:allow` comment."
    );
    Refusal::new(
        Rule::GitSecret,
        format_args!("`git {command}` would take along {}", shown.join("; ")),
        &instead,
    )
}
