//! Grants: what a member may do, and where.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::BitOr;

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use crate::{ControlId, LogId, Prefix, PublicKeys, SpaceId};

/// Rights for one member. They hold once an admin has signed them.
#[derive(Clone, Encode, Decode)]
pub struct Grant {
    /// The member's public key bundle.
    #[n(0)]
    pub(crate) subject: ByteVec,
    #[n(1)]
    pub(crate) role: Role,
    /// `None` is every space, also those made later.
    #[n(2)]
    pub(crate) spaces: Option<Vec<SpaceId>>,
    /// Unix seconds. Daemons and servers enforce it; verification reads no clock.
    #[n(3)]
    pub(crate) expires: Option<i64>,
    #[n(4)]
    pub(crate) rights: Rights,
    /// Further rights, space by space.
    #[n(5)]
    pub(crate) each: Option<BTreeMap<SpaceId, Rights>>,
    #[n(6)]
    pub(crate) amends: Option<Amendment>,
}

/// Makes a grant the member's whole terms, in place of its earlier grants.
#[derive(Clone, Encode, Decode)]
pub(crate) struct Amendment {
    /// The grants that decided until now.
    #[n(0)]
    pub(crate) replaces: BTreeSet<ControlId>,
    #[n(1)]
    pub(crate) past: Past,
}

/// What a member did with rights that it now loses. That goes on counting.
#[derive(Clone, Default, Encode, Decode)]
pub struct Past {
    /// Its logs in the spaces to which it may no longer add.
    #[n(0)]
    pub added: BTreeMap<LogId, Prefix>,
    /// Its logs in the spaces in which it may no longer delete.
    #[n(1)]
    pub deleted: BTreeMap<LogId, Prefix>,
}

impl Grant {
    /// Every right on every space.
    pub fn admin_device(device: &PublicKeys) -> Self {
        Self { spaces: None, ..Self::on_spaces(device, Role::Device, Vec::new(), Rights::ALL) }
    }

    /// `rights` on `spaces` alone.
    pub fn on_spaces(
        member: &PublicKeys,
        role: Role,
        spaces: Vec<SpaceId>,
        rights: Rights,
    ) -> Self {
        let subject = member.bundle().to_vec().into();
        Self {
            subject,
            role,
            spaces: Some(spaces),
            expires: None,
            rights,
            each: None,
            amends: None,
        }
    }

    /// On each space in `rights`, the rights that it has there.
    pub fn on_each(member: &PublicKeys, role: Role, rights: BTreeMap<SpaceId, Rights>) -> Self {
        Self { each: Some(rights), ..Self::on_spaces(member, role, Vec::new(), Rights::NONE) }
    }

    /// The same until `expires`, in Unix seconds.
    pub fn until(self, expires: Option<i64>) -> Self {
        Self { expires, ..self }
    }

    /// Only what it allows, and until when.
    pub(crate) fn bare(&self) -> Self {
        Self { subject: Vec::new().into(), amends: None, ..self.clone() }
    }

    pub(crate) fn has_known_rights(&self) -> bool {
        self.stated().all(|rights| Rights::ALL.include(rights))
    }

    /// The spaces that it names.
    pub(crate) fn named(&self) -> impl Iterator<Item = SpaceId> {
        self.spaces.iter().flatten().chain(self.each.iter().flat_map(BTreeMap::keys)).copied()
    }

    pub(crate) fn allows_anywhere(&self, right: Rights) -> bool {
        self.allows(right, None) || self.named().any(|space| self.allows(right, Some(space)))
    }

    fn stated(&self) -> impl Iterator<Item = Rights> {
        self.each.iter().flat_map(BTreeMap::values).copied().chain([self.rights])
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.spaces.is_none() && self.rights.include(Rights::ADMIN)
    }

    /// `None` stands for a space that does not exist yet.
    pub(crate) fn allows(&self, right: Rights, space: Option<SpaceId>) -> bool {
        let names = |spaces: &Vec<SpaceId>| space.is_some_and(|space| spaces.contains(&space));
        let there = self.each.as_ref().zip(space).and_then(|(each, space)| each.get(&space));
        (self.rights.include(right) && self.spaces.as_ref().is_none_or(names))
            || there.is_some_and(|rights| rights.include(right))
    }
}

/// What kind of party a member is. Its rights do not follow from this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Role {
    /// One of the owner's machines.
    #[n(0)]
    Device,
    /// An agent with keys of its own.
    #[n(1)]
    Agent,
    /// A party that only decrypts.
    #[n(2)]
    Reader,
    /// Someone whom the owner invited.
    #[n(3)]
    Person,
}

impl Role {
    /// Every role, in the order of their numbers.
    pub const ALL: [Self; 4] = [Self::Device, Self::Agent, Self::Reader, Self::Person];

    /// The role in one word.
    pub fn name(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Agent => "agent",
            Self::Reader => "reader",
            Self::Person => "person",
        }
    }
}

/// A set of rights. From the lowest bit: read, add, delete, share, admin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(transparent)]
pub struct Rights(#[n(0)] u8);

impl Rights {
    /// No right.
    pub const NONE: Self = Self(0);
    /// To be given the space's keys.
    pub const READ: Self = Self(1);
    /// To keep a log in the space.
    pub const ADD: Self = Self(1 << 1);
    /// To erase records, and to replace those of other members.
    pub const DELETE: Self = Self(1 << 2);
    /// To pass what the space holds to outsiders, by a link.
    pub const SHARE: Self = Self(1 << 3);
    pub(crate) const ADMIN: Self = Self(1 << 4);
    pub(crate) const ON_A_SPACE: [Self; 4] = [Self::READ, Self::ADD, Self::DELETE, Self::SHARE];
    const NAMES: [&str; 4] = ["read", "add", "delete", "share"];
    pub(crate) const ALL: Self = Self(0b1_1111);

    /// The rights on a space that `names` list. Other words give none.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let find = |name| Self::NAMES.iter().position(|known| *known == name);
        (names.into_iter().filter_map(find)).fold(Self::NONE, |all, at| all | Self::ON_A_SPACE[at])
    }

    /// Each of these rights on a space in one word.
    pub fn names(self) -> Vec<&'static str> {
        let all = Self::ON_A_SPACE.into_iter().zip(Self::NAMES);
        all.filter(|(right, _)| self.include(*right)).map(|(_, name)| name).collect()
    }

    /// Whether each of `other` is among these.
    pub fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Rights {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
