//! The owner's members, and the invitations that this browser has made.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacita_store::{Fingerprint, Rights, Role, SpaceKind, StoreError};
use tacita_sync::joining::{self, DEFAULT_LEASE, Invitation, Offer, Remit};
use tacita_vault::{GLOBAL, Label, ProjectName, shared_project};

use crate::Member;
use crate::failure::{Failure, Kind, Result};

const CODE_SECONDS: u32 = 15 * 60;
const DAY: i64 = 24 * 60 * 60;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Invitee {
    Device,
    Agent,
    Reader,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Right {
    Read,
    Add,
    Delete,
    Share,
}

/// What an agent may do, as the page says it.
#[derive(Deserialize)]
pub(crate) struct Terms {
    rights: Vec<Right>,
    projects: BTreeSet<String>,
    memory: bool,
}

impl Member {
    pub(crate) fn list_members(&self) -> Result<Vec<Value>> {
        let describe = |member: tacita_store::Member| {
            let access = self.store.access(member.fingerprint);
            let time = |seconds: Option<i64>| Timestamp::from_second(seconds?).ok();
            // An admin's rights are on no list of spaces.
            let spaces = access.as_ref().and_then(|access| access.rights());
            let (remit, mut rights) = (Remit::of(&self.store, &member), vec![Right::Read]);
            rights.extend(match (&remit, spaces) {
                (Some(remit), _) => given([remit.add, remit.delete, remit.share]),
                (None, None) => given([true; 3]),
                (None, Some(spaces)) => given(
                    [Rights::ADD, Rights::DELETE, Rights::SHARE]
                        .map(|right| spaces.values().any(|rights| rights.include(right))),
                ),
            });
            json!({
                "id": member.fingerprint.to_string(),
                "name": member.name,
                "role": member.role.name(),
                "added": time(member.added),
                "revoked": member.revoked,
                "this_device": member.is_this_device,
                "rights": rights,
                "projects": remit.as_ref().map(|remit| &remit.projects),
                "memory": remit.as_ref().map(|remit| remit.memory),
                "expires": time(access.and_then(|access| access.expires())),
            })
        };
        Ok(self.store.members().into_iter().map(describe).collect())
    }

    pub(crate) fn list_invitations(&self) -> Result<Vec<Value>> {
        let server = self.connection()?;
        let describe = |kept: Invitation| {
            // One that cannot be collected is still listed, so that it can be declined.
            let collected = joining::collect(&self.store, &*server.drops(), &kept.offer.name);
            let Invitation { offer, expires, request, .. } = collected.unwrap_or(kept);
            json!({
                "id": offer.name,
                "name": offer.name,
                "role": offer.role.name(),
                "expires": expires,
                "fingerprint": request.map(|request| request.confirmation),
            })
        };
        Ok(joining::invitations(&self.store)?.into_iter().map(describe).collect())
    }

    pub(crate) fn invite(
        &self,
        name: String,
        role: Invitee,
        terms: Terms,
        lease_days: Option<u16>,
    ) -> Result<Value> {
        let (name, lease) = (name.trim().to_owned(), lease_days.map(|days| i64::from(days) * DAY));
        let offer = match role {
            Invitee::Agent => Remit::from(terms).offer(&self.store, &name, lease)?,
            Invitee::Device => {
                let (name, rights) = (name.clone(), BTreeMap::new());
                Offer { name, role: Role::Device, rights, own: None, lease_seconds: None }
            }
            Invitee::Reader => {
                let message = "pairing a reader needs the local daemon";
                let next_step = "Run `tacita pair` or `tacita ui` on one of your machines.";
                return Err(Failure::new(Kind::NeedsDaemon, message, next_step));
            }
        };
        let (server, address) = (self.connection()?, self.remote.url());
        let code = joining::invite(&self.store, &*server.drops(), &address, offer, CODE_SECONDS)?;
        self.record_change(format!("member add {name}"))?;
        Ok(json!({"code": *code.expose(), "expires": Timestamp::from_second(code.expires).ok()}))
    }

    pub(crate) fn decline(&self, name: String) -> Result<()> {
        Ok(joining::withdraw(&self.store, Some(&*self.connection()?.drops()), &name)?)
    }

    pub(crate) fn set_rights(&self, id: String, terms: Terms) -> Result<()> {
        let (member, remit) = (self.current(&id)?, Remit::from(terms));
        let expires = self.store.access(member.fingerprint).and_then(|access| access.expires());
        let expires = expires.and_then(|seconds| Timestamp::from_second(seconds).ok());
        self.record_change(format!("member rights {id}"))?;
        joining::amend(&self.store, member.fingerprint, Some(&remit), expires)?;
        self.deliver()
    }

    pub(crate) fn renew(&self, id: String) -> Result<()> {
        let member = self.current(&id)?;
        if self.store.access(member.fingerprint).and_then(|access| access.expires()).is_none() {
            return Err(Failure::usage("that member has no lease", "It needs no renewing."));
        }
        let lease = SignedDuration::from_secs(member.lease.unwrap_or(DEFAULT_LEASE));
        let expires = Timestamp::now().checked_add(lease).unwrap_or(Timestamp::MAX);
        self.record_change(format!("member renew {id}"))?;
        joining::amend(&self.store, member.fingerprint, None, Some(expires))?;
        self.deliver()
    }

    /// It does not sync first: what a thief has written since is then kept aside, not taken in.
    pub(crate) fn revoke(&self, id: String) -> Result<Vec<Label>> {
        let member: Fingerprint = id.parse()?;
        self.store.revoke(member, None)?;
        self.values.take();
        self.record_change(format!("member revoke {member}"))?;
        let rotate = self.readable_by(member)?;
        self.deliver().and(Ok(rotate))
    }

    fn readable_by(&self, member: Fingerprint) -> Result<Vec<Label>> {
        let mut spaces = self.store.spaces(SpaceKind::Secrets);
        spaces.retain(|space| self.store.is_reader(member, space.id));
        let is_readable = |label: &&Label| {
            let project = label.project.as_ref().map_or(GLOBAL, ProjectName::as_str);
            let is_its = |name: &str| {
                name == project || shared_project(name).is_some_and(|it| it.as_str() == project)
            };
            spaces.iter().any(|space| is_its(space.name.as_str()))
        };
        let values = self.values()?;
        let masked = values.vault.present().filter(|(_, state)| state.masked);
        Ok(masked.map(|(label, _)| label).filter(is_readable).cloned().collect())
    }

    /// The member as the server has it now, so that an amendment undoes no other device's.
    fn current(&self, id: &str) -> Result<tacita_store::Member> {
        let fingerprint = id.parse()?;
        self.sync()?;
        let found = self.store.members().into_iter().find(|it| it.fingerprint == fingerprint);
        Ok(found.ok_or(StoreError::UnknownMember(fingerprint))?)
    }
}

fn given(flags: [bool; 3]) -> Vec<Right> {
    let rights = [Right::Add, Right::Delete, Right::Share].into_iter().zip(flags);
    rights.filter_map(|(right, is_given)| is_given.then_some(right)).collect()
}

impl From<Terms> for Remit {
    fn from(Terms { rights, projects, memory }: Terms) -> Self {
        let [add, delete, share] =
            [Right::Add, Right::Delete, Right::Share].map(|right| rights.contains(&right));
        Self { add, delete, share, projects, memory }
    }
}
