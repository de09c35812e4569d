//! Hermes's home in a sandbox.

use std::ffi::{OsStr, OsString};
use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use tacita_sandbox::View;
use tacita_store::files::write_new_private;

use super::{Stopped, Wrap};
use crate::hermes::install::HermesHome;
use crate::{AgentName, Failure};

const NAME: &str = "hermes";
const PROFILES: &str = "profiles";
/// Where Hermes's own installer puts its code.
const CODE: &str = "hermes-agent";
/// What `tacita hermes install` changed, and would put back.
const JOURNAL: &str = "tacita-install.json";
/// Where `hermes tacita bootstrap` puts the program, which later runs with the keys.
const FETCHED: &str = "tacita-bin";
/// What decides which code a later Hermes loads, where its keys go, and whether Tacita is part of it.
const PROTECTED: [&str; 7] =
    ["active_profile", "config.yaml", CODE, "hooks", JOURNAL, "plugins", FETCHED];

/// The profile that Hermes would use.
pub(super) struct Hermes {
    home: PathBuf,
    /// If not, its home is guarded where it happens to be visible, and is not shared.
    is_the_command: bool,
}

pub(super) fn is_program(program: &OsStr) -> bool {
    Path::new(program).ends_with(NAME)
}

impl Hermes {
    /// Naming a Hermes agent makes any command count as Hermes, for those who start it through Python or a script.
    pub(super) fn of(wrap: &Wrap, agent: Option<&AgentName>) -> Result<Option<Self>, Failure> {
        if is_program(&wrap.program)
            || agent.is_some_and(|it| it.as_str().split('-').next() == Some(NAME))
        {
            return Self::find(&wrap.arguments).map(Some);
        }
        Ok(Self::find(&[]).ok().map(|found| Self { is_the_command: false, ..found }))
    }

    /// `arguments` are Hermes's, and may choose a profile.
    pub(super) fn find(arguments: &[OsString]) -> Result<Self, Failure> {
        let located = HermesHome::locate()?;
        let mut hermes = Self { home: located.path().to_owned(), is_the_command: true };
        match chosen_profile(arguments) {
            None => {}
            Some("default") => hermes.home = hermes.root().to_owned(),
            Some(name) => hermes.home = hermes.root().join(PROFILES).join(name),
        }
        if hermes.profile().is_some() && !hermes.home.is_dir() {
            let message = format!("Hermes has no profile in {}", hermes.home.display());
            return Err(Failure::usage(
                message,
                "Make it outside the sandbox, with `hermes profile create`.",
            ));
        }
        Ok(hermes)
    }

    pub(super) fn home(&self) -> &Path {
        &self.home
    }

    /// The name that the plugin uses.
    pub(super) fn agent(&self) -> Result<AgentName, Failure> {
        self.profile()
            .map_or(NAME.to_owned(), |profile| format!("{NAME}-{}", profile.display()))
            .parse()
    }

    pub(super) fn secret_files(&self) -> Vec<PathBuf> {
        self.files(&[".env", ".op.env"])
    }

    pub(super) fn other_files(&self) -> Vec<PathBuf> {
        self.files(&["auth.json", "config.yaml", JOURNAL])
    }

    pub(super) fn variable(&self) -> Option<(OsString, OsString)> {
        self.is_the_command.then(|| ("HERMES_HOME".into(), self.home.clone().into()))
    }

    pub(super) fn arrange(&self, view: &mut View) -> Result<(), Stopped> {
        if self.is_the_command {
            self.make_what_is_guarded().map_err(|error| {
                Failure::io(format_args!("prepare {}", self.home.display()), &error)
            })?;
            view.share(&self.home)?;
            if self.profile().is_none() {
                view.hide(&self.home.join(PROFILES))?;
            }
            let code = self.root().join(CODE);
            if !code.is_symlink() {
                view.show(&code);
            }
            view.show_program(&code.join("venv/bin/python"));
        }
        PROTECTED.iter().for_each(|name| view.protect(&self.home.join(name)));
        view.protect(&self.home.join("plugins/tacita"));
        Ok(())
    }

    /// Were these missing, the command could make them, and have them trusted the next time.
    fn make_what_is_guarded(&self) -> io::Result<()> {
        let own = ["hooks", "plugins", FETCHED].map(|name| self.home.join(name));
        for folder in [self.root().join(PROFILES)].into_iter().chain(own) {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        }
        match write_new_private(self.home.join(".env"), b"") {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            made => made,
        }
    }

    fn files(&self, names: &[&str]) -> Vec<PathBuf> {
        names
            .iter()
            .filter_map(|name| std::path::absolute(self.home.join(name)).ok())
            .filter(|it| it.is_file())
            .collect()
    }

    fn profile(&self) -> Option<&OsStr> {
        self.home.parent().filter(|parent| parent.ends_with(PROFILES)).and(self.home.file_name())
    }

    /// The default profile's home, which holds the others.
    fn root(&self) -> &Path {
        self.profile().and_then(|_| self.home.parent()?.parent()).unwrap_or(&self.home)
    }
}

fn chosen_profile(arguments: &[OsString]) -> Option<&str> {
    let words = Vec::from_iter(arguments.iter().map(|word| word.to_str().unwrap_or_default()));
    let joined = words.iter().find_map(|word| word.strip_prefix("--profile="));
    let apart =
        words.windows(2).find(|pair| matches!(pair[0], "-p" | "--profile")).map(|pair| pair[1]);
    let is_name = |name: &&str| {
        !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it))
    };
    joined.or(apart).filter(is_name)
}
