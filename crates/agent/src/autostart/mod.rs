//! Has the system's service manager start and unlock the daemon, at boot and after a crash.

mod launchd;
mod systemd;

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tacita_store::{Home, KeystoreKind, files};

use crate::{Failure, client};

/// The daemon of one home, as a service of the user.
pub struct Autostart {
    manager: Manager,
    home: Home,
    /// Tells one home's service from another's.
    tag: String,
    user_home: PathBuf,
}

/// A service manager.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manager {
    /// Linux.
    Systemd,
    /// macOS.
    Launchd,
}

/// What a definition tells the manager.
struct Job<'a> {
    binary: &'a str,
    variables: Vec<(&'static str, &'a str)>,
}

impl Manager {
    /// The one that this system has.
    pub const NATIVE: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };
}

impl Autostart {
    /// Names the service of `home`, which need not be installed.
    pub fn new(manager: Manager, home: &Home) -> Result<Self, Failure> {
        let user_home = env::home_dir()
            .ok_or_else(|| Failure::usage("cannot find your home folder", "Set HOME."))?;
        let hash =
            blake3::derive_key("tacita 1 service name", home.path().as_os_str().as_encoded_bytes());
        let tag = blake3::Hash::from(hash).to_hex()[..8].to_owned();
        Ok(Self { manager, home: home.clone(), tag, user_home })
    }

    /// Where the definition lies.
    pub fn path(&self) -> PathBuf {
        match self.manager {
            Manager::Systemd => systemd::path(&self.user_home, &self.tag),
            Manager::Launchd => launchd::path(&self.user_home, &self.tag),
        }
    }

    /// The unit or property list. It names `unlock_file`, and never holds the passphrase.
    pub fn definition(&self, unlock_file: Option<&Path>) -> Result<String, Failure> {
        if cfg!(windows) {
            return Err(Failure::usage(
                "Tacita cannot be installed as a service on Windows",
                "Any command starts the daemon. To have it from login, let Task Scheduler run `tacita daemon start`.",
            ));
        }
        let binary = crate::this_program()?;
        let (keystore, settings) = (self.home.keystore()?, crate::keystore::module_variables());
        let unlock_file = match (keystore.asks(), unlock_file) {
            (true, Some(file)) => Some(self.apart_from_home(file)?),
            (true, None) => {
                return Err(Failure::usage(
                    "nobody is there at boot to type this home's passphrase or PIN",
                    "Set TACITA_UNLOCK_FILE to a private file that holds it, outside the home.",
                ));
            }
            _ => None,
        };
        let mut job = Job {
            binary: text(&binary)?,
            variables: vec![("TACITA_HOME", text(self.home.path())?)],
        };
        if let Some(file) = &unlock_file {
            job.variables.push(("TACITA_UNLOCK_FILE", text(file)?));
        }
        for (name, value) in settings.iter().filter(|_| keystore == KeystoreKind::Token) {
            job.variables.push((name, text(value)?));
        }
        Ok(match self.manager {
            Manager::Systemd => systemd::unit(&job),
            Manager::Launchd => launchd::property_list(&job, &self.tag),
        })
    }

    fn apart_from_home(&self, file: &Path) -> Result<PathBuf, Failure> {
        let unreadable = |error| Failure::io(format!("find {}", file.display()), &error);
        let real = file.canonicalize().map_err(unreadable)?;
        if self.home.path().canonicalize().is_ok_and(|home| real.starts_with(home)) {
            let message =
                "the passphrase lies in the home that it guards, so a copy of the home would open";
            return Err(Failure::usage(message, "Move that file out of the home."));
        }
        path::absolute(file).map_err(unreadable)
    }

    /// Writes the definition and starts the service in place of a running daemon. The result is a caveat, if any.
    pub fn install(&self, definition: &str) -> Result<Option<String>, Failure> {
        if self.manager == Manager::Systemd {
            // Before anything changes: containers, and logins through `su`, have no user manager.
            systemd::reload()?;
        }
        let path = self.path();
        fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| files::replace_file(&path, definition.as_bytes()))
            .map_err(|error| Failure::io(format!("write {}", path.display()), &error))?;
        client::stop(&self.home)?;
        match self.manager {
            Manager::Systemd => systemd::start(&self.tag),
            Manager::Launchd => launchd::start(&path),
        }
    }

    /// Stops the service and removes its definition. False if there was none.
    pub fn uninstall(&self) -> Result<bool, Failure> {
        let path = self.path();
        if !path.exists() {
            return Ok(false);
        }
        match self.manager {
            Manager::Systemd => systemd::stop(&self.tag)?,
            Manager::Launchd => launchd::stop(&path),
        }
        fs::remove_file(&path)
            .map_err(|error| Failure::io(format!("remove {}", path.display()), &error))?;
        Ok(true)
    }
}

fn text(path: &Path) -> Result<&str, Failure> {
    path.to_str().filter(|text| !text.contains(char::is_control)).ok_or_else(|| {
        let message = format!("a service cannot name {}", path.display());
        Failure::usage(message, "Use a path that is plain text, without control characters.")
    })
}

/// Runs one of the manager's own commands.
fn ask(program: &str, arguments: &[&str]) -> Result<(), Failure> {
    let failed = |why: &str| {
        Failure::denied(
            format!("`{program} {}` failed: {}", arguments.join(" "), why.trim()),
            "Run this in a login session, or have any supervisor run `tacita daemon serve`.",
        )
    };
    let answer = Command::new(program).args(arguments).stdin(Stdio::null()).output();
    let answer = answer.map_err(|error: io::Error| failed(&error.to_string()))?;
    if answer.status.success() {
        Ok(())
    } else {
        Err(failed(&String::from_utf8_lossy(&answer.stderr)))
    }
}
