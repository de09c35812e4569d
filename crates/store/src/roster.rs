//! Who the members are: what each is called, and how long its lease lasts.

use std::collections::{HashMap, HashSet};
#[cfg(not(target_family = "wasm"))]
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, Role, SpaceKind, Version};
#[cfg(target_family = "wasm")]
use web_time::SystemTime;

use crate::error::Result;
use crate::store::check_name;
use crate::{NewRecord, Store, StoreError};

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
    /// Whether it made the owner's seed or took it over, and so may have a copy.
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
    /// Whether the device's key file held the owner's seed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    seed: bool,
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
                let held_seed = member.founder || introduction.as_ref().is_some_and(|it| it.seed);
                let (name, added) = introduction.map(|it| (it.name, it.time)).unzip();
                let own_name =
                    || self.agent_name().unwrap_or_else(|| self.device_name().to_owned());
                Member {
                    fingerprint: member.fingerprint,
                    name: name.or_else(|| is_this_device.then(own_name)),
                    role: member.role,
                    added,
                    lease,
                    revoked: member.revoked,
                    disputed: member.disputed,
                    held_seed,
                    is_this_device,
                }
            })
            .collect();
        members.sort_by_key(|member| (!member.held_seed, member.added.is_none(), member.added));
        members
    }

    /// Records this device's name for the other members, unless it has before.
    pub fn introduce(&self) -> Result<()> {
        if !self.is_admin() || self.introductions()?.contains_key(&self.device()) {
            return Ok(());
        }
        let name = self.device_name().to_owned();
        let introduction = Introduction { name, time: now(), lease: None, seed: self.holds_seed() };
        self.say(INTRODUCTION, "", Vec::new(), &introduction)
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
        let naming = Introduction { name: name.to_owned(), time, lease, seed: false };
        self.say(NAMING, &member.to_string(), replaces, &naming)
    }

    fn say(&self, kind: &str, id: &str, replaces: Vec<Version>, it: &Introduction) -> Result<()> {
        let body = serde_json::to_vec(it).expect("text and numbers are valid JSON");
        let record = NewRecord::new(kind, id, replaces, body.into());
        self.append(self.space(SpaceKind::Members, SPACE)?, vec![record]).map(drop)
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
