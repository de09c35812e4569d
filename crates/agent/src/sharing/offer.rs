//! Sharing something of this owner's, and ending that.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use tacita_drive::shared_title;
use tacita_store::{Member, Progress, Rights, Role, SpaceId, SpaceKind};
use tacita_sync::joining::{self, Offer, Remit};
use tacita_vault::{Label, ProjectName, shared_project};

use crate::Failure;
use crate::drive::OWNER;
use crate::protocol::{
    EndShare, Guest, ListShares, OfferShare, Offered, RevokeMember, ShareEnded, Shareable, Shares,
};
use crate::service::Session;

/// How long a code works, unless the owner says otherwise.
const USUAL_MINUTES: u32 = 10;

impl Session<'_> {
    pub(crate) fn offer_share(
        &self,
        OfferShare { what, with, write, remote, valid_minutes }: OfferShare,
        progress: &Progress,
    ) -> Result<Offered, Failure> {
        let (role, rights) = match (&what, write) {
            (Shareable::Memory(_), false) => (Role::Reader, Rights::READ),
            (Shareable::Memory(_), true) => {
                return Err(Failure::usage(
                    "memory is shared only to be read",
                    "Leave out `write`.",
                ));
            }
            (_, false) => (Role::Person, Rights::READ),
            // No right to delete: a guest supersedes versions, and can destroy none.
            (_, true) => (Role::Person, Rights::READ | Rights::ADD),
        };
        if !self.store().is_admin() {
            return Err(Failure::denied(
                "only the owner's devices invite others",
                "Ask the owner to do it.",
            ));
        }
        // Before anything moves for nothing.
        let remote = self.meeting_place(remote.as_deref())?;
        let valid = Self::validity(valid_minutes.unwrap_or(USUAL_MINUTES))?;
        let spaces = self.open_to_guests(&what, progress)?;
        let rights = BTreeMap::from_iter(spaces.into_iter().map(|space| (space, rights)));
        let name = self.invitation_name(with.trim(), &rights)?;
        let offer = Offer { name, role, rights, own: None, lease_seconds: None };
        let invited = self.invite(offer, Some(remote.name()), valid, progress)?;
        let withheld = self.with_vault(|vault| {
            let in_project =
                |it: &&Label| it.project.clone().map(Shareable::Project).as_ref() == Some(&what);
            let labels = vault.present().map(|(label, _)| label).filter(in_project);
            labels.filter(|label| label.name.steers_programs()).cloned().collect()
        })?;
        Ok(Offered { member: invited.name, code: invited.code, expires: invited.expires, withheld })
    }

    pub(crate) fn end_share(
        &self,
        EndShare { guests }: EndShare,
        progress: &Progress,
    ) -> Result<ShareEnded, Failure> {
        let known = self.guests()?;
        if !guests.iter().all(|id| known.iter().any(|guest| guest.id == *id)) {
            return Err(Failure::usage(
                "there is no such guest",
                "`tacita share list` shows them.",
            ));
        }
        let mut rotate = BTreeSet::new();
        for id in guests {
            rotate.extend(self.revoke_member(RevokeMember { id, kit: None })?.rotate);
        }
        Ok(ShareEnded { rotate: rotate.into_iter().collect(), unsent: self.sync_now(progress)? })
    }

    pub(crate) fn list_shares(&self, _: ListShares) -> Result<Shares, Failure> {
        let received = self.received().all().iter().map(|share| share.describe()).collect();
        Ok(Shares { given: self.guests()?, received })
    }

    /// Hands the guests what other devices have put where they cannot read it. Returns whether there was any.
    pub(crate) fn feed_guests(&self, progress: &Progress) -> Result<bool, Failure> {
        if !self.store().is_admin() || self.store().check_standing().is_err() {
            return Ok(false);
        }
        let drives = self.store().spaces(SpaceKind::Drive);
        let has_folders = drives.iter().any(|space| shared_title(&space.name).is_some());
        let has_gathered = has_folders && self.drive(None)?.gather(progress)? > 0;
        let secrets = self.store().spaces(SpaceKind::Secrets);
        let has_projects = secrets.iter().any(|space| shared_project(&space.name).is_some());
        Ok((has_projects && self.publish_secrets()?) || has_gathered)
    }

    /// The spaces that hold `what` and nothing else, made now if need be.
    fn open_to_guests(
        &self,
        what: &Shareable,
        progress: &Progress,
    ) -> Result<Vec<SpaceId>, Failure> {
        match what {
            Shareable::Folder(path) => Ok(vec![self.drive(None)?.share(path, progress)?]),
            Shareable::Project(project) => {
                let space = self.share_project(project)?;
                self.widen_agents(project, space).and(Ok(vec![space]))
            }
            Shareable::Memory(shelves) if shelves.is_empty() => {
                Err(Failure::usage("no memory was chosen", "Choose your own, or an agent's."))
            }
            Shareable::Memory(shelves) => {
                let mut spaces = Vec::new();
                for agent in shelves {
                    let shelf = agent.as_ref().map_or(OWNER, |agent| agent.as_str());
                    if agent.is_none() {
                        self.store().space(SpaceKind::Memory, shelf)?;
                    }
                    let found = self.store().spaces_named(SpaceKind::Memory, shelf);
                    if found.is_empty() {
                        let next_step = "`tacita memory list` shows whose each card is.";
                        return Err(Failure::usage(format!("{shelf} has no cards"), next_step));
                    }
                    spaces.extend(found);
                }
                Ok(spaces)
            }
        }
    }

    /// Lets the agents that use `project` read what its guests write to `space`.
    fn widen_agents(&self, project: &ProjectName, space: SpaceId) -> Result<(), Failure> {
        let store = self.store();
        for member in store.members().into_iter().filter(|member| !member.revoked) {
            if let Some(remit) = Remit::of(store, &member)
                && remit.projects.contains(project.as_str())
                && !store.is_reader(member.fingerprint, space)
            {
                let expires = store.access(member.fingerprint).and_then(|access| access.expires());
                let expires =
                    expires.map(|seconds| Timestamp::from_second(seconds).unwrap_or_default());
                joining::amend(store, member.fingerprint, Some(&remit), expires)?;
            }
        }
        Ok(())
    }

    /// A new invitation ends an open one of its name, which is meant only if it is to the same thing.
    fn invitation_name(
        &self,
        with: &str,
        rights: &BTreeMap<SpaceId, Rights>,
    ) -> Result<String, Failure> {
        let open = joining::invitations(self.store())?;
        let is_free = |name: &String| {
            let mut namesakes = open.iter().filter(|it| it.offer.name.eq_ignore_ascii_case(name));
            namesakes.all(|it| it.offer.own.is_none() && it.offer.rights.keys().eq(rights.keys()))
        };
        let mut names =
            [with.to_owned()].into_iter().chain((2_u64..).map(|number| format!("{with}-{number}")));
        Ok(names.find(is_free).expect("the numbers do not run out"))
    }

    fn guests(&self) -> Result<Vec<Guest>, Failure> {
        let mut members = self.store().members();
        members
            .retain(|member| matches!(member.role, Role::Reader | Role::Person) && !member.revoked);
        members.into_iter().filter_map(|member| self.guest(member).transpose()).collect()
    }

    fn guest(&self, Member { fingerprint, name, .. }: Member) -> Result<Option<Guest>, Failure> {
        let rights =
            self.store().access(fingerprint).and_then(|it| it.rights()).unwrap_or_default();
        let mut spaces = self.store().all_spaces();
        spaces.retain(|(_, space)| rights.contains_key(&space.id));
        let what = match spaces.first() {
            Some((SpaceKind::Memory, _)) => {
                let shelves =
                    BTreeSet::from_iter(spaces.iter().map(|(_, it)| it.name.parse().ok()));
                Some(Shareable::Memory(shelves.into_iter().collect()))
            }
            Some((SpaceKind::Secrets, space)) => {
                shared_project(&space.name).map(Shareable::Project)
            }
            Some((SpaceKind::Drive, space)) => (self.drive(None)?.mounts()?.iter())
                .find(|mount| mount.space == space.id)
                .map(|mount| Shareable::Folder(mount.at.clone())),
            _ => None,
        };
        let name = name.unwrap_or_else(|| format!("{fingerprint:.12}"));
        let write = rights.values().any(|rights| rights.include(Rights::ADD));
        Ok(what.map(|what| Guest { id: fingerprint.to_string(), name, what, write }))
    }
}
