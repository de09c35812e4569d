//! Requests and replies about members and keys.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_sync::joining::Phase;
use tacita_vault::Label;

use super::Seed;

/// Lists everyone who was ever a member, oldest first.
#[derive(Serialize, Deserialize)]
pub struct ListMembers;

/// A device, or any other party with keys of its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct MemberInfo {
    /// Its fingerprint.
    pub id: String,
    /// What the owner calls it, or a device itself, once that has arrived.
    pub name: Option<String>,
    /// `device`, `agent`, `reader` or `person`.
    pub role: String,
    /// When it joined, by its own clock.
    pub added: Option<Timestamp>,
    /// Whether it is shut out.
    pub revoked: bool,
    /// Whether that is only because members have revoked each other.
    pub disputed: bool,
    /// Whether it made the owner's seed, and so may have a copy.
    pub held_seed: bool,
    /// Whether it is this home.
    pub this_device: bool,
    /// How many of its records came too late to count.
    pub kept_aside: u64,
    /// Of `read`, `add`, `delete`, `share` and `admin`. An agent's are those on what it stores.
    pub rights: Vec<String>,
    /// The owner's projects whose secrets an agent may use.
    pub projects: Vec<String>,
    /// Whether an agent may recall the owner's own cards.
    pub memory: bool,
    /// Its rights space by space. A device has all on every space, and none is listed.
    pub spaces: Vec<GrantedSpace>,
    /// When its lease ends, if it has one.
    pub expires: Option<Timestamp>,
    /// How long a renewal lasts.
    pub lease_days: Option<i64>,
    /// Where it stands in its lease.
    pub state: Phase,
}

/// A member's rights on one space.
#[derive(Clone, Serialize, Deserialize)]
pub struct GrantedSpace {
    /// What the space holds.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Of `read`, `add`, `delete` and `share`.
    pub rights: Vec<String>,
}

/// Shuts a member out.
#[derive(Serialize, Deserialize)]
pub struct RevokeMember {
    /// Its whole fingerprint.
    pub id: String,
    /// The owner's seed, to sign as the owner.
    pub kit: Option<Seed>,
}

/// Shuts an agent or a guest out, and sets aside all that it wrote but its receipts.
#[derive(Serialize, Deserialize)]
pub struct DiscardMember {
    /// Its whole fingerprint.
    pub id: String,
}

/// What a revocation leaves for the owner to do.
#[derive(Serialize, Deserialize)]
pub struct Revoked {
    /// The masked secrets that the member could read.
    pub rotate: Vec<Label>,
}

/// Makes a revoked member's late records count. The reply is their number.
#[derive(Serialize, Deserialize)]
pub struct AdoptRecords {
    /// The member's whole fingerprint.
    pub id: String,
}

/// Lets a prune free what only a revoked member's late records need.
#[derive(Serialize, Deserialize)]
pub struct DismissRecords {
    /// The member's whole fingerprint.
    pub id: String,
}

/// Starts a new epoch in every space. The reply is the number of spaces.
#[derive(Serialize, Deserialize)]
pub struct RotateKeys;
