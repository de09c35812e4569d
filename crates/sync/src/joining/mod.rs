//! Joining by a one-time code, in any role and over any remote.
//!
//! The owner [`invite`]s, an [`Applicant`] asks, the owner [`collect`]s the request and
//! [`approve`]s it, and a sync carries the grant to the applicant. An invitation is a note of the
//! device that made it, which alone can approve it. So it works once, whatever the remote does.

mod applicant;
mod error;
mod invitation;
mod owner;
mod remit;

pub use tacita_api::join::JoinCode;

pub use self::applicant::Applicant;
pub use self::error::JoinError;
pub use self::invitation::{Invitation, Offer, Request, invitations};
pub use self::owner::{approve, collect, invite, withdraw};
pub use self::remit::{DEFAULT_LEASE, Phase, Remit, amend};
