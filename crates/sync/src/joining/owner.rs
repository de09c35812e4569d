//! The owner's steps. A caller takes them one at a time.

use jiff::Timestamp;
use tacita_api::join::{JoinCode, JoinRequest};
use tacita_store::{Fingerprint, Grant, Role, Store, StoreError};

use super::invitation::Kept;
use super::{Invitation, JoinError, Offer};
use crate::error::Result;
use crate::{Drops, ObjectError, Opened, SyncError};

const LONGEST_NAME: usize = 64;

/// Reserves a drop on the remote at `address`, and returns the code, which works for
/// `valid_seconds`. An earlier code for the same name works no more.
pub fn invite(
    store: &Store,
    drops: &dyn Drops,
    address: &str,
    offer: Offer,
    valid_seconds: u32,
) -> Result<JoinCode> {
    store.check_standing()?;
    if !store.is_admin() {
        return Err(StoreError::Forbidden("invite members").into());
    }
    check_name(store, &offer, None)?;
    let expires = Timestamp::now().as_second() + i64::from(valid_seconds);
    let code =
        JoinCode::new(store.owner(), offer.role, expires, address).map_err(JoinError::from)?;
    drops.reserve(&code.drop_id(), valid_seconds).map_err(unusable(address))?;
    if let Ok(earlier) = Kept::find(store, &offer.name) {
        // Its drop may be on another remote, and without the note it leads nowhere.
        let _ = drops.withdraw(&earlier.code()?.drop_id());
    }
    let kept = Kept::new(offer, &code);
    Kept::replace(store, &kept.name, Some(&kept))?;
    Ok(code)
}

/// The invitation for `name`, with the request if one has come by now. The first is final.
pub fn collect(store: &Store, drops: &dyn Drops, name: &str) -> Result<Invitation> {
    let mut kept = Kept::find(store, name)?;
    if kept.request()?.is_none() {
        let (code, spoilt) = (kept.code()?, JoinError::Spoilt(kept.name.clone()));
        match drops.open(&code.drop_id()).map_err(unusable(&code.address))? {
            Opened::Empty => {}
            Opened::Bytes(sealed) => {
                // A request names keys without proving them, so it must not name a member's.
                if !JoinRequest::open(&code, &sealed).is_ok_and(|it| !store.knows(&it.keys)) {
                    return Err(spoilt.into());
                }
                kept = kept.with_request(&sealed);
                Kept::replace(store, name, Some(&kept))?;
            }
            Opened::Used | Opened::NoDrop => return Err(spoilt.into()),
        }
    }
    kept.invitation()
}

/// Grants what was offered to the keys that were collected for `name`. The next sync tells the
/// joiner. If this is cut short, it can be run again.
pub fn approve(store: &Store, name: &str) -> Result<Fingerprint> {
    let kept = Kept::find(store, name)?;
    let JoinRequest { keys, .. } =
        kept.request()?.ok_or_else(|| JoinError::NoRequest(kept.name.clone()))?;
    let (member, offer) = (keys.fingerprint(), kept.invitation()?.offer);
    check_name(store, &offer, Some(member))?;
    let Offer { name, role, mut rights, own, lease_seconds } = offer;
    let lease = lease_seconds.filter(|_| role != Role::Device);
    store.name_member(member, &name, lease)?;
    if !store.knows(&keys) {
        if let Some(own) = own {
            rights.extend(store.agent_spaces(&name, member, own)?);
        }
        let expires = lease.map(|lease| Timestamp::now().as_second().saturating_add(lease));
        store.admit(&match role {
            Role::Device => Grant::admin_device(&keys),
            _ => Grant::on_each(&keys, role, rights).until(expires),
        })?;
    }
    Kept::replace(store, &name, None)?;
    Ok(member)
}

/// Ends the invitation for `name`, and tells a joiner who waits if the remote can be reached.
pub fn withdraw(store: &Store, drops: Option<&dyn Drops>, name: &str) -> Result<()> {
    let code = Kept::find(store, name)?.code()?;
    Kept::replace(store, name, None)?;
    let _ = drops.map(|drops| drops.withdraw(&code.drop_id()));
    Ok(())
}

/// An agent's name also names its spaces, so no two agents may have one. Other names are labels.
fn check_name(store: &Store, offer: &Offer, joiner: Option<Fingerprint>) -> Result<()> {
    let (name, is_agent) = (offer.name.as_str(), offer.role == Role::Agent);
    let is_allowed = |it: char| match is_agent {
        true => it.is_ascii_alphanumeric() || "_.-".contains(it),
        false => !it.is_control(),
    };
    if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_allowed) {
        return Err(JoinError::BadName(LONGEST_NAME).into());
    }
    let is_taken = store.members().into_iter().any(|member| {
        member.role == Role::Agent
            && !member.revoked
            && Some(member.fingerprint) != joiner
            && member.name.is_some_and(|other| other.eq_ignore_ascii_case(name))
    });
    match is_agent && is_taken {
        true => Err(JoinError::NameTaken(name.to_owned()).into()),
        false => Ok(()),
    }
}

pub(super) fn unusable(address: &str) -> impl FnOnce(ObjectError) -> SyncError {
    move |error| SyncError::unusable(address, error)
}
