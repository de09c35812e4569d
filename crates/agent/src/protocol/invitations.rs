//! Requests and replies about letting members in, and about their terms.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_vault::Label;

use super::MemberInfo;
use crate::Failure;

/// Makes a one-time code for an agent or a device.
#[derive(Serialize, Deserialize)]
pub struct InviteMember {
    /// What the owner calls it.
    pub name: String,
    /// What it becomes. A device gets every right and no lease.
    pub role: Joiner,
    /// What an agent may do with what it stores.
    #[serde(default)]
    pub rights: OwnRights,
    /// The owner's projects whose secrets it may use.
    #[serde(default)]
    pub projects: BTreeSet<String>,
    /// Whether it may recall the owner's own cards.
    #[serde(default)]
    pub memory: bool,
    /// How long its access lasts until it is renewed. `None` is for good.
    pub lease_days: Option<u32>,
    /// How long the code works; an hour by default.
    pub valid_minutes: Option<u32>,
    /// The remote through which it joins; by default a server, or else the first.
    pub remote: Option<String>,
}

/// Who joins into a home of its own.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Joiner {
    /// An agent with keys of its own.
    Agent,
    /// Another of the owner's machines or browsers.
    Device,
}

/// What an agent may do with its own files, cards, snapshots and secrets, beside reading them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OwnRights {
    /// To store them.
    pub add: bool,
    /// To erase them.
    pub delete: bool,
    /// To send them to outsiders.
    pub share: bool,
}

/// A new invitation. It has no `Debug`, since it holds the code.
#[derive(Serialize, Deserialize)]
pub struct Invited {
    /// Whom it is for.
    pub name: String,
    /// The one-time code.
    pub code: String,
    /// When that stops working.
    pub expires: Timestamp,
    /// The address that it carries.
    pub url: String,
    /// Whether an earlier agent of this name has stored things, which the new one will read.
    pub inherits: bool,
}

/// Lists this device's open invitations, after asking their remotes for requests.
#[derive(Serialize, Deserialize)]
pub struct ListInvitations;

/// An invitation that is neither approved nor expired.
#[derive(Serialize, Deserialize)]
pub struct InvitationInfo {
    /// Whom it is for.
    pub name: String,
    /// `device`, `agent`, `reader` or `person`.
    pub role: String,
    /// When it ends.
    pub expires: Timestamp,
    /// Who has used the code.
    pub request: Option<RequestInfo>,
    /// Why the remote could not say.
    pub error: Option<Failure>,
}

/// Who asks to join.
#[derive(Serialize, Deserialize)]
pub struct RequestInfo {
    /// Its fingerprint.
    pub id: String,
    /// What it calls its machine.
    pub machine: String,
    /// The number that it shows too.
    pub confirmation: String,
}

/// Lets in whoever used the code for `name`.
#[derive(Serialize, Deserialize)]
pub struct ApproveMember {
    /// Whom the invitation is for.
    pub name: String,
    /// The number that the joiner shows. If it is given, it must be right.
    pub confirmation: Option<String>,
}

/// Ends an invitation, whether or not its code was used.
#[derive(Serialize, Deserialize)]
pub struct WithdrawInvitation {
    /// Whom it is for.
    pub name: String,
}

/// Renews a member's lease, or changes its terms. What is left out stays as it is.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AmendMember {
    /// Its whole fingerprint.
    pub id: String,
    /// As in [`InviteMember`].
    pub rights: Option<OwnRights>,
    /// As in [`InviteMember`].
    pub projects: Option<BTreeSet<String>>,
    /// As in [`InviteMember`].
    pub memory: Option<bool>,
    /// Whether its lease begins anew.
    pub renew: bool,
    /// The length of this lease and of later ones. 0 is for good.
    pub lease_days: Option<u32>,
    /// The end of this lease alone. One in the past suspends the member.
    pub until: Option<Timestamp>,
}

/// A member after an approval or an amendment.
#[derive(Serialize, Deserialize)]
pub struct Changed {
    /// Its terms now.
    pub member: MemberInfo,
    /// The masked secrets that it could read, and no longer may.
    pub rotate: Vec<Label>,
    /// Why a remote has not heard of it yet. The next sync tries again.
    pub unsent: Option<Failure>,
}
