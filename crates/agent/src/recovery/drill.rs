//! A recovery that nobody needs yet. It shows that a remote alone holds everything, and writes nothing there.

use std::path::Path;

use tacita_store::{Home, NewKeystore, OwnerSeed, Passphrase, Progress, Store};
use tacita_sync::{Caller, Remote, Remotes, State};
use tempfile::TempDir;
use zeroize::Zeroizing;

use super::contents::{self, Reach};
use super::{Backup, check_whole, control_records};
use crate::Failure;
use crate::protocol::{Drill, Drilled};
use crate::service::Session;

/// Recovers from `remote` into a folder below `scratch`, reads it all, and removes the folder.
pub fn drill(
    seed: &OwnerSeed,
    remote: &Remote,
    scratch: &Path,
    progress: &Progress,
) -> Result<Drilled, Failure> {
    let (backup, folder) = (Backup::at(remote, seed, progress)?, folder_in(scratch)?);
    let store =
        backup.join(&Home::at(folder.path().to_owned()), forgotten_passphrase()?, "drill")?;
    fill_and_read(&store, remote, &Caller::owner(seed), &Reach::Everything, progress)
}

impl Session<'_> {
    pub(crate) fn drill(&self, request: Drill, progress: &Progress) -> Result<Drilled, Failure> {
        let remote = self.remote_to_drill(request.remote.as_deref())?;
        drill(&self.own_seed(&request.seed)?, &remote, &request.scratch.0, progress)
    }

    /// For an agent, which is never given a kit. It is shown only what it could reach anyway.
    pub(crate) fn drill_as_this_device(&self, remote: Option<&str>) -> Result<Drilled, Failure> {
        let (remote, progress) = (self.remote_to_drill(remote)?, &self.progress());
        let reach = match self.agent() {
            None => Reach::Everything,
            Some(agent) => Reach::Agent(agent.clone(), self.with_scope(|_, scope| scope.clone())?),
        };
        let folder = folder_in(&std::env::temp_dir())?;
        let caller = Caller::device(self.store());
        let control = control_records(&remote, &caller, progress)?;
        let store = self.store().scratch(&Home::at(folder.path().to_owned()), control)?;
        fill_and_read(&store, &remote, &caller, &reach, progress)
    }

    fn remote_to_drill(&self, name: Option<&str>) -> Result<Remote, Failure> {
        let remotes = self.replicas()?.remotes;
        let usual = remotes.iter().min_by_key(|remote| !matches!(remote.state, State::InStep));
        let name = name.or(usual.map(|remote| remote.name.as_str())).ok_or_else(|| {
            Failure::usage(
                "there is no remote to recover from",
                "Add one with `tacita remote add NAME URL`.",
            )
        })?;
        Ok(Remotes::find(self.store(), name)?)
    }
}

fn fill_and_read(
    store: &Store,
    remote: &Remote,
    caller: &Caller<'_>,
    reach: &Reach,
    progress: &Progress,
) -> Result<Drilled, Failure> {
    let pulled = tacita_sync::pull_as(store, remote, caller, progress)?;
    check_whole(&pulled)?;
    contents::verify(store, progress)?;
    Ok(Drilled {
        remote: remote.name().to_owned(),
        newest: pulled.newest,
        holdings: contents::count(store)?,
        manifest: contents::manifest(store, reach, progress)?,
    })
}

fn folder_in(scratch: &Path) -> Result<TempDir, Failure> {
    (tempfile::Builder::new().prefix("tacita-drill-").tempdir_in(scratch))
        .map_err(|error| Failure::io(format!("make a folder in {}", scratch.display()), &error))
}

/// So that a folder left by a kill opens for nobody.
fn forgotten_passphrase() -> Result<NewKeystore, Failure> {
    let mut bytes = Zeroizing::new([0; 48]);
    getrandom::fill(&mut *bytes).map_err(|error| Failure::denied(error, "Try again."))?;
    let letters =
        Zeroizing::new(String::from_iter(bytes.iter().map(|byte| char::from(b'0' + byte % 64))));
    Ok(NewKeystore::Passphrase(Passphrase::new(&letters)))
}
