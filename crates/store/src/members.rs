//! Members: listing them, letting one in, shutting one out, and taking in what it left.

use std::collections::{BTreeMap, HashMap};
use std::time::SystemTime;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tacita_core::{Fingerprint, Grant, LogId, OwnerSeed, Prefix, Rights, Role, SpaceId, SpaceKind};

use crate::error::Result;
use crate::store::{Known, check_name};
use crate::{NewRecord, Store, StoreError, erasure};

const SPACE: &str = "members";
const INTRODUCTION: &str = "introduction";

/// A device, or any other party with keys of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// What it calls itself, once that has arrived.
    pub name: Option<String>,
    /// What kind of party it is.
    pub role: Role,
    /// When it gave its name, in Unix seconds by its own clock.
    pub added: Option<i64>,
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
}

impl Store {
    /// Everyone who was ever a member, oldest first. Names that cannot be read are left out.
    pub fn members(&self) -> Vec<Member> {
        let mut introductions = self.introductions().unwrap_or_default();
        let mut members: Vec<_> = (self.catalog().authority.members().into_iter())
            .map(|member| {
                let is_this_device = member.fingerprint == self.device();
                let (name, added) = (introductions.remove(&member.fingerprint))
                    .map(|Introduction { name, time }| (name, time))
                    .unzip();
                Member {
                    fingerprint: member.fingerprint,
                    name: name.or_else(|| is_this_device.then(|| self.device_name().to_owned())),
                    role: member.role,
                    added,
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

    /// The [writers](Self::writers), and each revoked member whose records in `space` may yet be
    /// adopted. What any of them may rely on must not be deleted.
    pub fn claimants(&self, space: SpaceId) -> Vec<Fingerprint> {
        let revoked = self.catalog().authority.members().into_iter().filter(|it| it.revoked);
        let undecided = (revoked.map(|member| member.fingerprint))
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
        if self.introductions()?.contains_key(&self.device()) {
            return Ok(());
        }
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        let body = serde_json::to_vec(&Introduction { name: self.device_name().to_owned(), time })
            .expect("text and a number are valid JSON");
        let record = NewRecord::new(INTRODUCTION, "", Vec::new(), body.into());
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

    /// A member names only itself: the name goes to the author of the log that it is in.
    fn introductions(&self) -> Result<HashMap<Fingerprint, Introduction>> {
        let mut introductions = HashMap::new();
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

fn dismissal(member: Fingerprint) -> String {
    format!("dismissed {member}")
}

/// What a home has of one log.
struct Holding {
    held: Prefix,
    counted: Prefix,
}

impl Holding {
    fn aside(&self) -> u64 {
        self.held.size - self.counted.size
    }
}

fn holdings(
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
