//! Which memories are mirrored, and who may restore them.

use std::path::PathBuf;
use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};
use tacita_audit::Decision;
use tacita_drive::{Captured, Mirror, Point, Restored};
use tacita_store::{Progress, Rights};

use crate::daemon::chores::Chore;
use crate::hermes::install::HermesHome;
use crate::protocol::{
    FindPoint, ListPoints, MirrorNow, RawPath, RestorePoint, Surroundings, WhichMemory,
};
use crate::service::Session;
use crate::{AgentName, Failure, Key};

/// It reads the files, so it sees every writer: the memory tool, the file tools and the owner's editor.
pub(crate) const CHORE: Chore = Chore { name: "mirror", every: Duration::from_secs(5), run: watch };

fn watch(session: &Session<'_>, progress: &Progress) -> Result<(), Failure> {
    if !session.store().may_keep(Rights::ADD) {
        return Ok(());
    }
    let tick =
        |which| Ok(session.mirror(&which, progress)?.tick(&ZonedDateTime::now()).map(drop)?);
    // One that fails must not hold up the others.
    let outcomes = Vec::from_iter(session.watched()?.into_iter().map(tick));
    outcomes.into_iter().collect()
}

impl Session<'_> {
    pub(crate) fn mirror_now(
        &self,
        MirrorNow(which): MirrorNow,
        progress: &Progress,
    ) -> Result<Captured, Failure> {
        Ok(self.mirror(&which, progress)?.capture(&ZonedDateTime::now())?)
    }

    pub(crate) fn list_points(&self, ListPoints(which): ListPoints) -> Result<Vec<Point>, Failure> {
        let agent = self.memory_holder(&which)?;
        Ok(self.mirror_of(&agent, PathBuf::new(), &self.progress())?.points()?)
    }

    pub(crate) fn find_point(&self, FindPoint(which, name): FindPoint) -> Result<Point, Failure> {
        Ok(self.mirror(&which, &self.progress())?.find(&name)?)
    }

    pub(crate) fn restore_point(
        &self,
        mut request: RestorePoint,
        progress: &Progress,
    ) -> Result<Restored, Failure> {
        request.approved &= self.agent().is_none();
        self.restore_memory(request, progress)
    }

    /// Takes the request's word that the owner has agreed.
    pub(crate) fn restore_memory(
        &self,
        RestorePoint { memory, version, approved }: RestorePoint,
        progress: &Progress,
    ) -> Result<Restored, Failure> {
        let mirror = self.mirror(&memory, progress)?;
        let point = mirror.find(&version)?;
        if !point.made_here && !approved {
            self.record_file(None, &mirror.folder, Decision::Refused)?;
            return Err(unapproved(&point, &self.memory_holder(&memory)?));
        }
        self.record_file(None, &mirror.folder, Decision::Allowed)?;
        Ok(mirror.restore(point, &ZonedDateTime::now())?)
    }

    /// When this device last saved a restore point.
    pub(crate) fn last_mirror(&self) -> Result<Option<Timestamp>, Failure> {
        Ok(tacita_drive::last_mirror(self.store())?)
    }

    pub(crate) fn has_memory(&self, which: &WhichMemory) -> Result<bool, Failure> {
        let has_folder = self.memory_folder(which)?.is_some();
        Ok(has_folder && self.mirror(which, &self.progress())?.has_files()?)
    }

    /// `None` for an agent that keeps no memory files.
    fn memory_folder(&self, which: &WhichMemory) -> Result<Option<PathBuf>, Failure> {
        let agent = self.memory_holder(which)?;
        let chosen =
            self.with_settings(|settings| settings.of(Some(&agent)).files.memory_folder)?;
        // The owner may be setting up a profile other than the one that is active.
        let installed = match self.agent() {
            None => self.with_settings(|settings| settings.hermes_homes.clone())?,
            Some(_) => Default::default(),
        };
        let near = self.surroundings(&which.surroundings).hermes_home.iter().map(|it| it.0.clone());
        let mut homes = near.chain(installed).map(HermesHome::at);
        match (chosen, homes.find(|home| home.agent().is_ok_and(|own| own == agent))) {
            (None, Some(home)) => Ok(Some(super::resolved(home.path())?.join("memories"))),
            (chosen, _) => Ok(chosen),
        }
    }

    fn mirror<'a>(
        &'a self,
        which: &WhichMemory,
        progress: &'a Progress,
    ) -> Result<Mirror<'a>, Failure> {
        let agent = self.memory_holder(which)?;
        let folder = self.memory_folder(which)?.ok_or_else(|| {
            Failure::usage(
                format!("Tacita knows of no memory files of {agent}"),
                format!("The owner can run `tacita config set memory_folder DIR --for {agent}`."),
            )
        })?;
        self.mirror_of(&agent, folder, progress)
    }

    pub(super) fn mirror_of<'a>(
        &'a self,
        agent: &AgentName,
        folder: PathBuf,
        progress: &'a Progress,
    ) -> Result<Mirror<'a>, Failure> {
        let policy = self.with_settings(|settings| settings.of(Some(agent)).files.policy())?;
        Ok(Mirror { drive: self.drive(Some(agent))?, folder, policy, progress })
    }

    fn memory_holder(&self, which: &WhichMemory) -> Result<AgentName, Failure> {
        match (which.holder.as_ref().or(self.agent()), &which.surroundings.hermes_home) {
            (Some(agent), _) => Ok(agent.clone()),
            (None, Some(home)) => HermesHome::at(home.0.clone()).agent(),
            (None, None) => Err(Failure::usage(
                "Hermes's home was not found",
                "Set HERMES_HOME, or name the agent with `--for`.",
            )),
        }
    }

    /// Each Hermes that has the plugin, and each agent with a `memory_folder`.
    fn watched(&self) -> Result<Vec<WhichMemory>, Failure> {
        let (homes, agents) = self.with_settings(|settings| {
            let with_folder =
                settings.agents.iter().filter(|(_, own)| own.contains_key(&Key::MemoryFolder));
            (
                settings.hermes_homes.clone(),
                Vec::from_iter(with_folder.map(|(agent, _)| agent.clone())),
            )
        })?;
        let installed =
            homes.into_iter().filter(|home| HermesHome::at(home.clone()).plugin().is_dir());
        let of_hermes = installed.map(|home| WhichMemory {
            holder: None,
            surroundings: Surroundings { hermes_home: Some(RawPath(home)), user_home: None },
        });
        let chosen =
            |agent| WhichMemory { holder: Some(agent), surroundings: Surroundings::default() };
        Ok(of_hermes.chain(agents.into_iter().map(chosen)).collect())
    }
}

fn unapproved(point: &Point, agent: &AgentName) -> Failure {
    Failure::denied(
        format!("{} is not of this device's mirror, so it needs the owner's approval", point.path),
        format!("The owner can run `tacita mirror restore {} --for {agent} --yes`.", point.version),
    )
}
