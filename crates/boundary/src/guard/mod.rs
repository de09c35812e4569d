//! The leak guard: looks at a tool call before it runs, and refuses one that would expose a secret.
//!
//! It catches accidents. It does not stop a model that sets out to steal, so where it cannot tell
//! what a call does, it lets the work go on and leaves the rest to the scrubber.

mod commands;
mod git;
mod key_files;
mod owner;
mod refusal;
mod scope;

use std::env;
use std::path::{Path, PathBuf};

use tacita_scrub::Scrubber;

pub use refusal::{Refusal, Rule};
use scope::{Scope, resolve};

/// A tool call, in terms that fit any agent.
#[derive(Clone, Copy)]
pub enum Call<'a> {
    /// A shell command as the model wrote it, placeholders and all.
    Shell(&'a str),
    /// Reading a file, or searching a folder. The path may be relative or start with `~`.
    Read(&'a Path),
    /// Making or changing a file.
    Write(&'a Path),
    /// The arguments of a tool that talks to the outside, before placeholders are resolved.
    Outward(&'a str),
}

/// Judges the calls made in one folder.
pub struct Guard<'a> {
    folder: PathBuf,
    tacita_home: PathBuf,
    user_home: Option<PathBuf>,
    scrubber: &'a Scrubber,
}

impl<'a> Guard<'a> {
    /// Whatever `scrubber` would mask counts as a secret.
    pub fn new(folder: &Path, tacita_home: &Path, scrubber: &'a Scrubber) -> Self {
        Self {
            folder: folder.to_owned(),
            tacita_home: resolve(tacita_home),
            user_home: env::home_dir(),
            scrubber,
        }
    }

    /// Sets what `~` means, where that is not this process's own home folder.
    #[must_use]
    pub fn user_home(self, folder: &Path) -> Self {
        Self { user_home: Some(folder.to_owned()), ..self }
    }

    /// Lets `call` go on, or says why not and what to do instead.
    pub fn check(&self, call: Call<'_>) -> Result<(), Refusal> {
        let outcome = match call {
            Call::Shell(text) => commands::check(self, text),
            Call::Read(path) => self.check_read(&self.scope().locate(path)),
            Call::Write(path) => self.check_outside_home(&self.scope().locate(path)),
            Call::Outward(arguments) => self.check_outward("the tool", arguments),
        };
        // A message names paths, and a path can hold a secret.
        outcome.map_err(|Refusal { rule, message }| Refusal {
            rule,
            message: self.scrubber.scrub_text(&message),
        })
    }

    fn scope(&self) -> Scope {
        Scope::new(&self.folder, self.user_home.as_deref(), &self.tacita_home)
    }

    fn check_read(&self, path: &Path) -> Result<(), Refusal> {
        self.check_outside_home(path)?;
        if key_files::is_key_file(path) { Err(Refusal::key_file(path)) } else { Ok(()) }
    }

    fn check_outside_home(&self, path: &Path) -> Result<(), Refusal> {
        if resolve(path).starts_with(&self.tacita_home) {
            Err(Refusal::tacita_home(path))
        } else {
            Ok(())
        }
    }

    /// A guessable detection passes: that is what a made-up password for a test account looks like.
    fn check_outward(&self, receiver: &str, text: &str) -> Result<(), Refusal> {
        let mut findings = self.scrubber.scrub(text.as_bytes()).findings.into_iter();
        match findings
            .find(|finding| finding.detected.as_ref().is_none_or(|detected| detected.strong))
        {
            Some(finding) => Err(Refusal::raw_secret(receiver, &finding)),
            None => Ok(()),
        }
    }
}
