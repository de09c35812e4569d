//! Accepting another owner's share, naming it here, and giving it up.

use tacita_drive::{Drive, DriveError, DrivePath, Mount, Scope};
use tacita_store::{DeviceSeed, Fingerprint, Identity, Progress, Role, Store, StoreError};
use tacita_sync::joining::{Applicant, JoinCode, JoinError};
use tacita_sync::{Caller, Remote, Remotes, SyncError};
use tacita_vault::ProjectName;

use super::REMOTE;
use super::ledger::{self, Accepted};
use super::received::{Contact, Share, contents, sweep};
use crate::protocol::{AcceptShare, LeaveShare, ReceivedShare, RedirectShare, ShareKind};
use crate::service::Session;
use crate::{AgentName, Failure};

/// Where folders go that this owner gave no path.
const SHARED: &str = "Shared";
/// After this many names that are taken, something other than the name is in the way.
const TRIES: usize = 100;

impl Session<'_> {
    pub(crate) fn accept_share(
        &self,
        AcceptShare { code, name, url, access }: AcceptShare,
        progress: &Progress,
    ) -> Result<ReceivedShare, Failure> {
        let code =
            JoinCode::parse(&code).map_err(|error| SyncError::from(JoinError::from(error)))?;
        self.check_code(&code)?;
        let (store, _turn) = (self.store(), self.share_turn(progress)?);
        let invitation = hex::encode(code.drop_id());
        let mut shares = self.received().all().into_iter();
        if let Some(known) = shares.find(|it| it.accepted.invitation == invitation) {
            return self.follow(&known, progress).map(|(share, _)| share.describe());
        }
        let name = name.map(|name| check_name(code.role, &name)).transpose()?.unwrap_or_default();
        let remote = Remote::parse(REMOTE, url.as_deref().unwrap_or(&code.address), access)?;
        let seed = DeviceSeed::random().map_err(StoreError::from)?;
        let identity = Identity { seed, owner: code.owner, name: store.device_name().to_owned() };
        let applicant = Applicant::new(&identity, &code)?;
        let (id, connection) = (applicant.fingerprint(), remote.open(&Caller::stranger())?);

        // The keys are durable before anyone hears of them.
        self.record_change(format!("share accept {id}"))?;
        let accepted = Accepted::new(&identity, remote, name, invitation, applicant)?;
        ledger::write(store, id, &accepted)?;
        let asked = accepted.applicant.iter().try_for_each(|it| it.ask(&*connection.drops()));
        if asked.is_err() {
            ledger::erase(store, id)?;
        }
        self.reload()?;
        asked?;
        Ok(self.received().find(&id.to_string())?.describe())
    }

    pub(crate) fn redirect_share(
        &self,
        RedirectShare(id, remote): RedirectShare,
        progress: &Progress,
    ) -> Result<ReceivedShare, Failure> {
        let _turn = self.share_turn(progress)?;
        let share = self.received().find(&id)?;
        self.record_change(format!("share remote {id}"))?;
        if let Some(guest) = &share.store {
            Remotes::list(guest)?
                .iter()
                .try_for_each(|it| Remotes::remove(guest, it.name()).map(drop))?;
        }
        Contact { remote: Some(remote), ..share.contact.clone() }.save(self.store(), share.id)?;
        self.reload()?;
        self.follow(&*self.received().find(&id)?, progress).map(|(share, _)| share.describe())
    }

    pub(crate) fn leave_share(
        &self,
        LeaveShare(id): LeaveShare,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let _turn = self.share_turn(progress)?;
        let share = self.received().find(&id)?;
        self.record_change(format!("share leave {id}"))?;
        self.give_up(&share, progress)?;
        self.sync_soon();
        Ok(())
    }

    /// Gives a share that has just been approved its place among this owner's things.
    ///
    /// One that holds the same as an earlier share, as when a reader becomes a writer, takes that one's place.
    pub(super) fn settle_in(
        &self,
        share: &Share,
        guest: &Store,
        progress: &Progress,
    ) -> Result<(), Failure> {
        let (kind, space, title) = contents(guest).ok_or_else(|| {
            Failure::no("the share holds nothing that this Tacita knows", "Upgrade Tacita.")
        })?;
        let others = self.received().all().into_iter().filter(|it| it.id != share.id);
        let (earlier, others): (Vec<_>, Vec<_>) =
            others.partition(|it| it.owner == share.owner && it.holds(space));
        let is_free = |name: &String| {
            others.iter().all(|it| it.accepted.kind != Some(kind) || it.accepted.name != *name)
                && self.has_room(kind, name)
        };
        let name = match earlier.first().filter(|it| it.accepted.kind == Some(kind)) {
            Some(earlier) => earlier.accepted.name.clone(),
            None => candidates(kind, &share.accepted.name, &title, share.id)
                .find(is_free)
                .ok_or_else(|| {
                    Failure::usage(
                        "there is no room for the share",
                        "Leave it, and accept another with `--as NAME`.",
                    )
                })?,
        };
        ledger::write(self.store(), share.id, &share.accepted.approved(kind, name))?;
        self.sync_soon();
        earlier.iter().try_for_each(|it| self.give_up(it, progress))
    }

    /// Shows a shared folder elsewhere in this owner's drive, as `mv` would. For the others nothing changes.
    pub(crate) fn move_shared_folder(
        &self,
        drive: &Drive<'_>,
        mount: &Mount,
        to: DrivePath,
    ) -> Result<(DrivePath, usize), Failure> {
        let files = drive.list(&mount.at, Scope::Tree)?.len();
        let to = if drive.is_folder(&to)? { to.join(mount.at.name())? } else { to };
        match self.received().all().iter().find(|share| share.holds(mount.space)) {
            None => drive.move_mount(mount, &to)?,
            Some(share) => {
                drive.check_free(&to)?;
                let moved = share.accepted.approved(ShareKind::Folder, to.to_string());
                ledger::write(self.store(), share.id, &moved)?;
                self.reload()?;
            }
        }
        Ok((to, files))
    }

    fn give_up(&self, share: &Share, progress: &Progress) -> Result<(), Failure> {
        if share.is_writable {
            // What was written here is the others' too.
            self.follow(share, progress)?;
        }
        ledger::erase(self.store(), share.id)?;
        self.reload()?;
        sweep(self.store(), &self.received().all())
    }

    /// Another owner's things never join this owner's under one name.
    fn has_room(&self, kind: ShareKind, name: &str) -> bool {
        match kind {
            ShareKind::Memory => name.parse::<AgentName>().is_ok(),
            ShareKind::Folder => name.parse().is_ok_and(|path: DrivePath| {
                self.drive(None).is_ok_and(|drive| drive.check_free(&path).is_ok())
            }),
            ShareKind::Project => name.parse::<ProjectName>().is_ok_and(|project| {
                self.with_vault(|vault| !vault.has_project(&project)).unwrap_or(false)
            }),
        }
    }

    fn check_code(&self, code: &JoinCode) -> Result<(), Failure> {
        if !matches!(code.role, Role::Reader | Role::Person) {
            let message = format!("that code is for one of its owner's own {}s", code.role.name());
            return Err(Failure::usage(message, "Use it with `tacita enrol`, in an empty home."));
        }
        if code.owner == self.store().owner() {
            let next_step = "Give it to the other person or install. Your own devices have it all.";
            return Err(Failure::usage("that code is your own", next_step));
        }
        if !self.store().is_admin() {
            let next_step = "Accept it in a home of its own: set TACITA_HOME to another folder.";
            return Err(Failure::denied("an enrolled agent's home takes no shares", next_step));
        }
        Ok(())
    }
}

/// A person's code does not say whether it is for a folder or a project, so any path passes.
fn check_name(role: Role, name: &str) -> Result<String, Failure> {
    match role {
        Role::Reader => {
            name.trim().parse::<AgentName>().map(|name| name.to_string()).map_err(|error| {
                Failure::usage("that is not a valid name for a share", error.next_step)
            })
        }
        _ => match name.parse::<DrivePath>()? {
            path if path.is_top() => Err(DriveError::NoFolder(path).into()),
            path => Ok(path.to_string()),
        },
    }
}

/// The name that this owner chose, then the other's, then one that nobody chose: each as it is, and numbered.
fn candidates(
    kind: ShareKind,
    chosen: &str,
    title: &str,
    id: Fingerprint,
) -> impl Iterator<Item = String> {
    let usual = match kind {
        ShareKind::Folder => format!("{SHARED}/{}", title.replace('/', "-")),
        _ => title.to_owned(),
    };
    let stems = [chosen.to_owned(), usual, format!("shared-{id:.8}")];
    stems.into_iter().filter(|stem| !stem.is_empty()).flat_map(|stem| {
        (1..=TRIES)
            .map(move |number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") })
    })
}
