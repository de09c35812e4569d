//! Members: listing them, letting one in, shutting one out, and taking in what it left.

use std::collections::{BTreeMap, HashMap, HashSet};
#[cfg(unix)]
use std::time::SystemTime;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, Grant, LogId, OwnerSeed, Prefix, Rights, Role, SpaceId, SpaceKind, Version};
#[cfg(target_family = "wasm")]
use web_time::SystemTime;

use crate::error::Result;
use crate::store::{Known, check_name};
use crate::{NewRecord, Store, StoreError, erasure};

const SPACE: &str = "members";
const INTRODUCTION: &str = "introduction";
const NAMING: &str = "naming";

/// A device, or any other party with keys of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// What the owner calls it, or a device itself, once that has arrived.
    pub name: Option<String>,
    /// What kind of party it is.
    pub role: Role,
    /// When it gave its name, in Unix seconds by its own clock.
    pub added: Option<i64>,
    /// How long a renewal lasts, in seconds, if the owner gave it a lease.
    pub lease: Option<i64>,
    /// Whether it is shut out.
    pub revoked: bool,
    /// Whether that is only because members have revoked each other, which the kit decides.
    pub disputed: bool,
    /// Whether it made the owner's seed, and so may have a copy.
    pub held_seed: bool,
    /// Whether it is this home.
    pub is_this_device: bool,
}

#[derive(Serialize, Deserialize)]
struct Introduction {
    name: String,
    time: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lease: Option<i64>,
}

impl Store {
    /// Everyone who was ever a member, oldest first. Names that cannot be read are left out.
    pub fn members(&self) -> Vec<Member> {
        let mut introductions = self.introductions().unwrap_or_default();
        let mut members: Vec<_> = (self.catalog().authority.members().into_iter())
            .map(|member| {
                let is_this_device = member.fingerprint == self.device();
                let introduction = introductions.remove(&member.fingerprint);
                let lease = introduction.as_ref().and_then(|it| it.lease);
                let (name, added) = introduction.map(|it| (it.name, it.time)).unzip();
                let own_name = || self.agent_name().unwrap_or_else(|| self.device_name().to_owned());
                Member {
                    fingerprint: member.fingerprint,
                    name: name.or_else(|| is_this_device.then(own_name)),
                    role: member.role,
                    added,
                    lease,
                    revoked: member.revoked,
                    disputed: member.disputed,
                    held_seed: member.founder,
                    is_this_device,
                }
            })
            .collect();
        members.sort_by_key(|member| (!member.held_seed, member.added.is_none(), member.added));
        members
    }

    /// The members who are not revoked and may add to `space`.
    pub fn writers(&self, space: SpaceId) -> Vec<Fingerprint> {
        let authority = &self.catalog().authority;
        (authority.members().into_iter().filter(|member| !member.revoked))
            .map(|member| member.fingerprint)
            .filter(|member| authority.allows(*member, Rights::ADD, space))
            .collect()
    }

    /// The [writers](Self::writers), and each former one whose records in `space` may yet be
    /// adopted. What any of them may rely on must not be deleted.
    pub fn claimants(&self, space: SpaceId) -> Vec<Fingerprint> {
        let authority = &self.catalog().authority;
        let undecided = (authority.members().into_iter())
            .filter(|it| it.revoked || !authority.allows(it.fingerprint, Rights::ADD, space))
            .map(|member| member.fingerprint)
            .filter(|member| authority.once_allowed(*member, Rights::ADD, space))
            // In doubt, nothing is deleted.
            .filter(|member| self.may_be_adopted(*member, space).unwrap_or(true));
        self.writers(space).into_iter().chain(undecided).collect()
    }

    /// Whether `member` may read `space`, or could until it was revoked.
    pub fn is_reader(&self, member: Fingerprint, space: SpaceId) -> bool {
        self.catalog().authority.allows(member, Rights::READ, space)
    }

    /// Fails if this device is revoked.
    pub fn check_standing(&self) -> Result<()> {
        self.known()?.catalog.check_standing()
    }

    /// Records this device's name for the other members, unless it has before.
    pub fn introduce(&self) -> Result<()> {
        if !self.is_admin() || self.introductions()?.contains_key(&self.device()) {
            return Ok(());
        }
        let name = self.device_name().to_owned();
        self.say(INTRODUCTION, "", Vec::new(), &Introduction { name, time: now(), lease: None })
    }

    /// Records what the owner calls `member`, and how many seconds its lease lasts.
    pub fn name_member(&self, member: Fingerprint, name: &str, lease: Option<i64>) -> Result<()> {
        check_name("member", name)?;
        let earlier = self.namings()?.remove(&member).unwrap_or_default();
        if matches!(&earlier[..], [(_, only)] if only.name == name && only.lease == lease) {
            return Ok(());
        }
        let time = earlier.iter().map(|(_, naming)| naming.time).min().unwrap_or_else(now);
        let replaces = earlier.into_iter().map(|(version, _)| version).collect();
        let naming = Introduction { name: name.to_owned(), time, lease };
        self.say(NAMING, &member.to_string(), replaces, &naming)
    }

    fn say(&self, kind: &str, id: &str, replaces: Vec<Version>, it: &Introduction) -> Result<()> {
        let body = serde_json::to_vec(it).expect("text and numbers are valid JSON");
        let record = NewRecord::new(kind, id, replaces, body.into());
        self.append(self.space(SpaceKind::Members, SPACE)?, vec![record]).map(drop)
    }

    /// Signs `grant`, and hands its subject the keys of the spaces that it may read.
    pub fn admit(&self, grant: &Grant) -> Result<()> {
        self.change(|change| {
            change.issue(|catalog, keys| catalog.authority.grant(keys, grant))?;
            change.hand_over_keys()
        })
    }

    /// Shuts `member` out, and starts a new epoch in each space whose key it has. Of its records,
    /// those that count in this home now go on counting.
    ///
    /// With `kit` the owner signs. No device can answer that, so it settles a dispute, and it
    /// undoes the member's revocation of this device.
    pub fn revoke(&self, member: Fingerprint, kit: Option<&OwnerSeed>) -> Result<()> {
        let owner = kit.map(OwnerSeed::keys);
        if owner.as_ref().is_some_and(|owner| owner.public().fingerprint() != self.owner()) {
            return Err(StoreError::OtherOwner);
        }
        if member == self.device() {
            return Err(StoreError::Forbidden("revoke itself"));
        }
        self.check_member(member)?;
        self.change(|change| {
            let logs = holdings(change.db, &change.known, member)?;
            let logs = logs.into_iter().map(|(log, holding)| (log, holding.counted)).collect();
            let authority = &change.catalog().authority;
            match &owner {
                Some(owner) => {
                    change.add_control(authority.revoke(owner, member, logs, self.device())?)?
                }
                None => {
                    change.issue(|_, keys| authority.revoke(keys, member, logs, self.device()))?
                }
            };
            if change.known.catalog.authority.is_admin(self.device()) {
                // The member may have made epochs that were closed to this device.
                if let Some(owner) = &owner
                    && let Some(keys) =
                        change.catalog().authority.hand_over_all(owner, self.device())?
                {
                    change.add_control(keys)?;
                }
                for space in change.catalog().spaces() {
                    change.sealing_epoch(space.id())?;
                }
            }
            change.erased |= erasure::erase_all(change.db, &change.known.catalog)?;
            change.hand_over_keys()
        })
    }

    /// How many of `member`'s records this home holds that do not count.
    pub fn kept_aside(&self, member: Fingerprint) -> Result<u64> {
        self.snapshot(|db, known| {
            Ok(holdings(db, known, member)?.values().map(Holding::aside).sum())
        })
    }

    /// Makes the records that are [kept aside](Self::kept_aside) count, on every device, and
    /// returns their number. The member stays revoked.
    pub fn adopt(&self, member: Fingerprint) -> Result<u64> {
        self.check_member(member)?;
        self.change(|change| {
            let mut logs = holdings(change.db, &change.known, member)?;
            logs.retain(|_, holding| holding.aside() > 0);
            let adopted = logs.values().map(Holding::aside).sum();
            if adopted > 0 {
                let logs = logs.into_iter().map(|(log, holding)| (log, holding.held)).collect();
                change.issue(|catalog, keys| catalog.authority.adopt(keys, member, logs))?;
                change.erased |= erasure::erase_all(change.db, &change.known.catalog)?;
            }
            Ok(adopted)
        })
    }

    /// Says that `member`'s records will not be adopted, so that it is no
    /// [claimant](Self::claimants) on this device. The records stay aside.
    pub fn dismiss(&self, member: Fingerprint) -> Result<()> {
        self.check_member(member)?;
        self.set_note(&dismissal(member), &true)
    }

    fn may_be_adopted(&self, member: Fingerprint, space: SpaceId) -> Result<bool> {
        let held = self.snapshot(|db, known| holdings(db, known, member))?;
        let is_aside = |log: &LogId| held.get(log).is_some_and(|holding| holding.aside() > 0);
        Ok(self.logs(space).iter().any(|log| is_aside(&log.id))
            && self.note::<bool>(&dismissal(member))?.is_none())
    }

    fn check_member(&self, member: Fingerprint) -> Result<()> {
        let members = self.known()?.catalog.authority.members();
        match members.iter().any(|known| known.fingerprint == member) {
            true => Ok(()),
            false => Err(StoreError::UnknownMember(member)),
        }
    }

    /// For each member that an admin has named, the namings that no other replaces.
    fn namings(&self) -> Result<HashMap<Fingerprint, Vec<(Version, Introduction)>>> {
        let (mut namings, mut replaced) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for space in self.spaces(SpaceKind::Members) {
            self.read(space.id, |record| {
                if record.kind == NAMING
                    && record.by_admin
                    && let Ok(member) = record.id.parse()
                    && let Ok(naming) = serde_json::from_slice::<Introduction>(&record.body)
                    && check_name("member", &naming.name).is_ok()
                {
                    namings.entry(member).or_default().push((record.version, naming));
                    replaced.extend(record.replaces);
                }
                Ok::<_, StoreError>(())
            })?;
        }
        for heads in namings.values_mut() {
            heads.retain(|(version, _)| !replaced.contains(version));
            heads.sort_by_key(|(version, _)| *version);
        }
        Ok(namings)
    }

    /// A member introduces only itself, and an admin's name for it comes first.
    fn introductions(&self) -> Result<HashMap<Fingerprint, Introduction>> {
        let named = self.namings()?.into_iter();
        let mut introductions: HashMap<_, _> =
            named.filter_map(|(member, mut heads)| Some((member, heads.pop()?.1))).collect();
        for space in self.spaces(SpaceKind::Members) {
            self.read(space.id, |record| {
                if record.kind == INTRODUCTION
                    && let Ok(introduction) = serde_json::from_slice::<Introduction>(&record.body)
                    && check_name("device", &introduction.name).is_ok()
                {
                    introductions.entry(record.author).or_insert(introduction);
                }
                Ok::<_, StoreError>(())
            })?;
        }
        Ok(introductions)
    }
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed()
}

fn dismissal(member: Fingerprint) -> String {
    format!("dismissed {member}")
}

/// What a home has of one log.
pub(crate) struct Holding {
    held: Prefix,
    pub(crate) counted: Prefix,
}

impl Holding {
    fn aside(&self) -> u64 {
        self.held.size - self.counted.size
    }
}

pub(crate) fn holdings(
    db: &Connection,
    known: &Known,
    member: Fingerprint,
) -> Result<BTreeMap<LogId, Holding>> {
    (known.catalog.logs().filter(|log| log.author == member))
        .map(|log| {
            let tip = log.tip(db, known.size(log.id))?;
            let counted = log.tree_at(db, &tip, log.counted(db, &tip)?)?;
            Ok((log.id, Holding { held: (&tip.tree).into(), counted: (&counted).into() }))
        })
        .collect()
}
