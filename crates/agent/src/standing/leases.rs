//! Leases that are about to end, or have: this machine's own, and on a device every member's.

use jiff::Timestamp;
use tacita_store::Member;
use tacita_sync::joining::Phase;

use super::State;
use super::findings::{Finding, Verdict};
use crate::service::Session;

/// The note of the warnings that the owner has had in chat.
const TOLD: &str = "leases told";
const FIX: &str = "On one of the owner's devices, run `tacita member renew NAME`, or \
    `tacita member revoke NAME` if it is no longer needed.";

impl Session<'_> {
    pub(super) fn lease_findings(&self) -> Vec<Finding> {
        let (store, now) = (self.store(), Timestamp::now());
        let is_admin = store.is_admin();
        let members = store.members().into_iter().filter(|it| is_admin || it.is_this_device);
        members.filter_map(|member| self.lease_of(&member, now)).collect()
    }

    /// A sentence for each lease that needs the owner.
    pub(crate) fn lease_warnings(&self) -> Vec<String> {
        let findings = self.lease_findings().into_iter();
        findings.filter(|it| !matches!(it.verdict, Verdict::Fine)).map(|it| it.headline).collect()
    }

    /// Those of them that have not been told in chat yet. They then count as told.
    pub(super) fn take_lease_alarm(&self) -> Option<String> {
        let told: Vec<String> = self.store().note(TOLD).ok().flatten().unwrap_or_default();
        let warnings = self.lease_warnings();
        if warnings != told {
            // To be told twice is better than not at all.
            let _ = self.store().set_note(TOLD, &warnings);
        }
        let news: Vec<_> = warnings.into_iter().filter(|it| !told.contains(it)).collect();
        (!news.is_empty()).then(|| format!("Tacita: {}.\n{FIX}", news.join("; ")))
    }

    fn lease_of(&self, member: &Member, now: Timestamp) -> Option<Finding> {
        let access = self.store().access(member.fingerprint)?;
        let day = Timestamp::from_second(access.expires()?).ok()?.strftime("%Y-%m-%d at %H:%M UTC");
        let name = member.name.clone().unwrap_or_else(|| format!("{:.12}", member.fingerprint));
        let (news, state) = match Phase::of(&access, now) {
            Phase::Active if member.is_this_device => (format!("lasts until {day}"), None),
            Phase::Active | Phase::Revoked => return None,
            Phase::Expiring => (format!("ends on {day}"), Some(State::InStep)),
            Phase::Paused => (
                format!("ended on {day}, so nothing it writes is backed up"),
                Some(State::NeedsYou),
            ),
            Phase::Lapsed => {
                (format!("ended on {day}, so it neither sends nor receives"), Some(State::NeedsYou))
            }
        };
        Some(Finding {
            name: "lease".to_owned(),
            headline: format!("the lease of {name} {news}"),
            verdict: state.map_or(Verdict::Fine, |state| Verdict::Lacks(state, FIX)),
        })
    }
}
