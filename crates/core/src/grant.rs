//! Grants: what a member may do, and where.

use std::ops::BitOr;

use minicbor::bytes::ByteVec;
use minicbor::{Decode, Encode};

use crate::{PublicKeys, SpaceId};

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
        Self { subject, role, spaces: Some(spaces), expires: None, rights }
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.spaces.is_none() && self.rights.include(Rights::ADMIN)
    }

    /// `None` stands for a space that does not exist yet.
    pub(crate) fn allows(&self, right: Rights, space: Option<SpaceId>) -> bool {
        let names = |spaces: &Vec<SpaceId>| space.is_some_and(|space| spaces.contains(&space));
        self.rights.include(right) && self.spaces.as_ref().is_none_or(names)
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
#[derive(Clone, Copy, Encode, Decode)]
#[cbor(transparent)]
pub struct Rights(#[n(0)] u8);

impl Rights {
    /// To be given the space's keys.
    pub const READ: Self = Self(1);
    /// To keep a log in the space.
    pub const ADD: Self = Self(1 << 1);
    /// To erase records, and to replace those of other members.
    pub const DELETE: Self = Self(1 << 2);
    const ADMIN: Self = Self(1 << 4);
    pub(crate) const ALL: Self = Self(0b1_1111);

    pub(crate) fn include(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Rights {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
