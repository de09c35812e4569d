//! Listing and revoking members, and rotating keys.

use std::collections::BTreeSet;

use jiff::Timestamp;
use tacita_audit::{Decision, Event, Receipt};
use tacita_store::{Fingerprint, SpaceKind};
use tacita_vault::{GLOBAL, Label, ProjectName};

use super::Session;
use crate::Failure;
use crate::protocol::{
    AdoptRecords, DismissRecords, ListMembers, MemberInfo, RevokeMember, Revoked, RotateKeys, Seed,
};

impl Session<'_> {
    pub(crate) fn list_members(&self, _: ListMembers) -> Result<Vec<MemberInfo>, Failure> {
        let members = self.store().members().into_iter();
        members
            .map(|member| {
                Ok(MemberInfo {
                    id: member.fingerprint.to_string(),
                    name: member.name,
                    role: member.role.name().to_owned(),
                    added: member.added.and_then(|added| Timestamp::from_second(added).ok()),
                    revoked: member.revoked,
                    disputed: member.disputed,
                    held_seed: member.held_seed,
                    this_device: member.is_this_device,
                    kept_aside: match member.revoked {
                        true => self.store().kept_aside(member.fingerprint)?,
                        false => 0,
                    },
                })
            })
            .collect()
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

    fn readable_by(&self, member: Fingerprint) -> Result<Vec<Label>, Failure> {
        let projects: BTreeSet<_> = (self.store().spaces(SpaceKind::Secrets).into_iter())
            .filter(|space| self.store().is_reader(member, space.id))
            .map(|space| space.name)
            .collect();
        self.with_vault(|vault| {
            (vault.present().filter(|(_, state)| state.masked))
                .map(|(label, _)| label.clone())
                .filter(|label| {
                    projects.contains(label.project.as_ref().map_or(GLOBAL, ProjectName::as_str))
                })
                .collect()
        })
    }

    fn record_change(&self, rule: String) -> Result<(), Failure> {
        let receipt = Receipt::new(Event::SettingChanged);
        self.record(Receipt { rule: Some(rule), decision: Some(Decision::Allowed), ..receipt })
    }
}

fn fingerprint(id: &str) -> Result<Fingerprint, Failure> {
    id.parse().map_err(|error| Failure::usage(error, "`tacita member list` shows the members."))
}
