//! Where on this machine an agent's file tools may act.

use std::env;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tacita_drive::Fence;

use super::resolved;
use crate::Failure;
use crate::hermes::install::HermesHome;
use crate::protocol::{RawPath, Surroundings};
use crate::service::Session;
use crate::wrap::KEY_FOLDERS;

pub(super) const TACITA_HOME: &str = "it lies in Tacita's home";
const HERMES_HOME: &str = "it lies in Hermes's home";
const CREDENTIALS: &str = "credentials are kept there";

/// Below a user's home.
const PRIVATE: [&str; 9] = [
    ".aws",
    ".config",
    ".docker",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".netrc",
    ".ssh",
    "Library",
];

/// Holds the two folders unless the owner chose others: in Hermes's home, or else in the working folder.
const USUAL: &str = "tacita-files";

/// What a sandbox can use. It comes from the `wrap` outside, and so holds whatever a request from inside claims.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sight {
    pub(crate) surroundings: Surroundings,
    pub(crate) shared: Vec<RawPath>,
    /// What is hidden, covered or read-only within the shared folders.
    pub(crate) guarded: Vec<RawPath>,
}

/// The one folder that a file tool uses.
pub(crate) struct Door {
    /// Absolute. A link in it is refused, since the agent may have put it there.
    pub(crate) folder: PathBuf,
    pub(crate) fence: Fence,
}

impl Session<'_> {
    pub(crate) fn save_door(&self, claimed: &Surroundings) -> Result<Door, Failure> {
        self.door(claimed, self.settings()?.files.save_root, "save")
    }

    pub(crate) fn fetch_door(&self, claimed: &Surroundings) -> Result<Door, Failure> {
        self.door(claimed, self.settings()?.files.fetch_root, "fetched")
    }

    pub(super) fn surroundings<'a>(&'a self, claimed: &'a Surroundings) -> &'a Surroundings {
        self.sight().map_or(claimed, |sight| &sight.surroundings)
    }

    pub(super) fn agent_fence(&self, claimed: &Surroundings) -> Result<Fence, Failure> {
        let Surroundings { user_home, hermes_home } = self.surroundings(claimed).clone();
        let mut hermes_homes = self.with_settings(|settings| settings.hermes_homes.clone())?;
        hermes_homes.extend(hermes_home.map(|home| home.0));
        let mut fence = Fence::wary();
        fence.close(self.home().path(), TACITA_HOME);
        for home in user_home.map(|home| home.0).into_iter().chain(env::home_dir()) {
            let places = PRIVATE.iter().chain(&KEY_FOLDERS);
            places.for_each(|place| fence.close(&home.join(place), CREDENTIALS));
            hermes_homes.insert(home.join(".hermes"));
        }
        for home in &hermes_homes {
            let profiles = home.parent().filter(|parent| parent.ends_with("profiles"));
            fence.close(home, HERMES_HOME);
            fence.close(profiles.and_then(Path::parent).unwrap_or(home), HERMES_HOME);
        }
        if let Some(Sight { shared, guarded, .. }) = self.sight() {
            let plain = |paths: &[RawPath]| Vec::from_iter(paths.iter().map(|path| path.0.clone()));
            fence.confine(plain(shared), &plain(guarded));
        }
        Ok(fence)
    }

    fn door(
        &self,
        claimed: &Surroundings,
        chosen: Option<PathBuf>,
        name: &str,
    ) -> Result<Door, Failure> {
        let mut fence = self.agent_fence(claimed)?;
        let hermes = self.surroundings(claimed).hermes_home.as_ref();
        let hermes = hermes.map(|home| HermesHome::at(home.0.clone()));
        let usual = match hermes.filter(|home| home.agent().ok().as_ref() == self.agent()) {
            Some(home) => {
                let own = resolved(home.path())?.join(USUAL).join(name);
                fence.except(own.clone());
                own
            }
            None => self.folder().join(USUAL).join(name),
        };
        Ok(Door { folder: chosen.unwrap_or(usual), fence })
    }
}

impl Door {
    /// The file in this folder that an agent means by `path`, from its working folder or from this one.
    pub(crate) fn locate(&self, session: &Session<'_>, path: &Path) -> Result<PathBuf, Failure> {
        // Where a link leads would tell a sandbox what exists outside it.
        let real = |path: &PathBuf| match session.is_wrapped() {
            true => path.clone(),
            false => resolved(path).unwrap_or_else(|_| path.clone()),
        };
        let spellings = [session.folder(), &self.folder].map(|from| plain(&from.join(path)));
        let spelled =
            spellings.iter().find(|it| real(it).starts_with(&self.folder)).ok_or_else(|| {
                Failure::denied(
                    format!("the file is not in the save folder, {}", self.folder.display()),
                    "Only files in that folder can be saved. The owner can change `save_root`.",
                )
            })?;
        self.fence.check(spelled)?;
        Ok(real(spelled))
    }
}

/// Takes out `.` and `..` without asking the disk.
fn plain(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}
