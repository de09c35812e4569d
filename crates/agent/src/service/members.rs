//! Listing and revoking members, and rotating keys.

use std::collections::BTreeSet;

use jiff::Timestamp;
use tacita_audit::{Decision, Event, Receipt};
use tacita_store::{Fingerprint, Member, Rights, SpaceKind, StoreError};
use tacita_sync::joining::{Phase, Remit};
use tacita_vault::{GLOBAL, Label, ProjectName};

use super::Session;
use super::terms::DAY;
use crate::Failure;
use crate::protocol::{
    AdoptRecords, DiscardMember, DismissRecords, GrantedSpace, ListMembers, MemberInfo,
    RevokeMember, Revoked, RotateKeys, Seed,
};

impl Session<'_> {
    pub(crate) fn list_members(&self, _: ListMembers) -> Result<Vec<MemberInfo>, Failure> {
        self.store().members().into_iter().map(|member| self.describe(member)).collect()
    }

    pub(crate) fn member_info(&self, id: Fingerprint) -> Result<MemberInfo, Failure> {
        self.describe(self.member(id)?)
    }

    pub(super) fn member(&self, id: Fingerprint) -> Result<Member, Failure> {
        let found = self.store().members().into_iter().find(|member| member.fingerprint == id);
        Ok(found.ok_or(StoreError::UnknownMember(id))?)
    }

    fn describe(&self, member: Member) -> Result<MemberInfo, Failure> {
        let (store, id) = (self.store(), member.fingerprint);
        let access = store.access(id).ok_or(StoreError::UnknownMember(id))?;
        let (granted, remit) = (access.rights().unwrap_or_default(), Remit::of(store, &member));
        let words = |names: &[&str]| names.iter().map(ToString::to_string).collect();
        let rights = match &remit {
            _ if access.was_admin() => vec!["read", "add", "delete", "share", "admin"],
            Some(remit) => remit.own().names(),
            None => granted.values().fold(Rights::NONE, |all, it| all | *it).names(),
        };
        let spaces = store.all_spaces().into_iter().filter_map(|(kind, space)| {
            let rights = words(&granted.get(&space.id)?.names());
            Some(GrantedSpace { kind: kind.name().to_owned(), name: space.name, rights })
        });
        let time = |seconds: Option<i64>| Timestamp::from_second(seconds?).ok();
        let Remit { projects, memory, .. } = remit.unwrap_or_default();
        Ok(MemberInfo {
            id: id.to_string(),
            name: member.name,
            role: member.role.name().to_owned(),
            added: time(member.added),
            revoked: member.revoked,
            disputed: member.disputed,
            held_seed: member.held_seed,
            this_device: member.is_this_device,
            kept_aside: match member.revoked || !access.was_admin() {
                true => store.kept_aside(id)?,
                false => 0,
            },
            rights: words(&rights),
            projects: projects.into_iter().collect(),
            memory,
            spaces: spaces.collect(),
            expires: time(access.expires()),
            lease_days: member.lease.map(|seconds| seconds / DAY),
            state: Phase::of(&access, Timestamp::now()),
        })
    }

    /// It does not sync first: what a thief has written since is then kept aside, not taken in.
    pub(crate) fn revoke_member(
        &self,
        RevokeMember { id, kit }: RevokeMember,
    ) -> Result<Revoked, Failure> {
        let member = fingerprint(&id)?;
        let kit = kit.as_ref().map(Seed::open).transpose()?;
        // The receipt follows, since a device that the kit is about to clear can write none yet.
        self.store().revoke(member, kit.as_ref())?;
        self.sync_soon();
        self.reload()?;
        self.record_change(format!("member revoke {member}"))?;
        Ok(Revoked { rotate: self.readable_by(member)? })
    }

    pub(crate) fn discard_member(
        &self,
        DiscardMember { id }: DiscardMember,
    ) -> Result<Revoked, Failure> {
        let member = fingerprint(&id)?;
        self.record_change(format!("member revoke {member} --discard"))?;
        self.store().discard(member)?;
        self.sync_soon();
        self.reload()?;
        Ok(Revoked { rotate: self.readable_by(member)? })
    }

    pub(crate) fn adopt_records(&self, AdoptRecords { id }: AdoptRecords) -> Result<u64, Failure> {
        let member = fingerprint(&id)?;
        self.record_change(format!("member adopt {member}"))?;
        let adopted = self.store().adopt(member)?;
        self.sync_soon();
        self.reload().map(|()| adopted)
    }

    pub(crate) fn dismiss_records(
        &self,
        DismissRecords { id }: DismissRecords,
    ) -> Result<(), Failure> {
        let member = fingerprint(&id)?;
        self.record_change(format!("member dismiss {member}"))?;
        Ok(self.store().dismiss(member)?)
    }

    pub(crate) fn rotate_keys(&self, _: RotateKeys) -> Result<usize, Failure> {
        self.record_change("keys rotate".to_owned())?;
        let spaces = self.store().rotate()?;
        self.sync_soon();
        Ok(spaces)
    }

    pub(crate) fn readable_by(&self, member: Fingerprint) -> Result<Vec<Label>, Failure> {
        let projects: BTreeSet<_> = (self.store().spaces(SpaceKind::Secrets).into_iter())
            .filter(|space| self.store().is_reader(member, space.id))
            .map(|space| space.name)
            .collect();
        self.with_vault(|vault| {
            let masked = vault.present().filter(|(_, state)| state.masked).map(|(label, _)| label);
            let own = masked.filter(|label| {
                projects.contains(label.project.as_ref().map_or(GLOBAL, ProjectName::as_str))
            });
            let shared = projects.iter().filter_map(|name| tacita_vault::shared_project(name));
            let shared = shared.flat_map(|project| vault.seen_by_guests(&project));
            BTreeSet::from_iter(own.chain(shared)).into_iter().cloned().collect()
        })
    }

    pub(crate) fn record_change(&self, rule: String) -> Result<(), Failure> {
        let receipt = Receipt::new(Event::SettingChanged);
        self.record(Receipt { rule: Some(rule), decision: Some(Decision::Allowed), ..receipt })
    }
}

pub(super) fn fingerprint(id: &str) -> Result<Fingerprint, Failure> {
    id.parse().map_err(|error| Failure::usage(error, "`tacita member list` shows the members."))
}
