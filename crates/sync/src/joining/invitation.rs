//! Open invitations, as the device that made them remembers them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_api::join::{JoinCode, JoinRequest};
use tacita_store::{Fingerprint, Rights, Role, SpaceId, Store};

use super::JoinError;
use crate::error::Result;

const KEY: &str = "invitations";

/// What a joiner is to become.
#[derive(Clone, Debug)]
pub struct Offer {
    /// What the owner calls it.
    pub name: String,
    /// A device gets every right on every space, and the rest of the offer does not apply.
    pub role: Role,
    /// Its rights on spaces that exist.
    pub rights: BTreeMap<SpaceId, Rights>,
    /// For an agent, its rights on the spaces that are made for it.
    pub own: Option<Rights>,
    /// How long its access lasts from the approval, and from each renewal. `None` is for good.
    pub lease_seconds: Option<i64>,
}

/// An offer whose code has neither been approved nor expired.
#[derive(Clone, Debug)]
pub struct Invitation {
    /// What it offers.
    pub offer: Offer,
    /// The address of the remote that has its drop.
    pub address: String,
    /// When it ends.
    pub expires: Timestamp,
    /// Who has asked, as far as this device has collected.
    pub request: Option<Request>,
}

/// Who asks to join.
#[derive(Clone, Debug)]
pub struct Request {
    /// The name of its keys.
    pub fingerprint: Fingerprint,
    /// What it calls its machine.
    pub machine: String,
    /// The number that it shows too.
    pub confirmation: String,
}

/// An invitation in the note.
#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    pub(super) name: String,
    code: String,
    rights: BTreeMap<String, Vec<String>>,
    own: Option<Vec<String>>,
    lease_seconds: Option<i64>,
    /// As it was sealed, in hex.
    request: Option<String>,
}

/// This device's open invitations, oldest first. No remote is asked.
pub fn invitations(store: &Store) -> Result<Vec<Invitation>> {
    Kept::all(store)?.iter().map(Kept::invitation).collect()
}

impl Kept {
    pub(super) fn new(offer: Offer, code: &JoinCode) -> Self {
        let names = |rights: Rights| rights.names().into_iter().map(str::to_owned).collect();
        Self {
            name: offer.name,
            code: code.expose().to_string(),
            rights: offer
                .rights
                .iter()
                .map(|(space, it)| (space.to_string(), names(*it)))
                .collect(),
            own: offer.own.map(names),
            lease_seconds: offer.lease_seconds,
            request: None,
        }
    }

    pub(super) fn find(store: &Store, name: &str) -> Result<Self> {
        let found = Self::all(store)?.into_iter().find(|it| it.name.eq_ignore_ascii_case(name));
        Ok(found.ok_or_else(|| JoinError::NoInvitation(name.to_owned()))?)
    }

    /// Puts `new` in place of the invitation for `name`.
    pub(super) fn replace(store: &Store, name: &str, new: Option<&Self>) -> Result<()> {
        let all = Self::all(store)?;
        let others = all.iter().filter(|it| !it.name.eq_ignore_ascii_case(name));
        Ok(store.set_note(KEY, &others.chain(new).collect::<Vec<_>>())?)
    }

    pub(super) fn code(&self) -> Result<JoinCode, JoinError> {
        Ok(JoinCode::parse(&self.code)?)
    }

    pub(super) fn with_request(self, sealed: &[u8]) -> Self {
        Self { request: Some(hex::encode(sealed)), ..self }
    }

    pub(super) fn request(&self) -> Result<Option<JoinRequest>, JoinError> {
        let Some(sealed) = &self.request else { return Ok(None) };
        let (code, sealed) = (self.code()?, hex::decode(sealed).unwrap_or_default());
        JoinRequest::open(&code, &sealed)
            .map(Some)
            .map_err(|_| JoinError::Spoilt(self.name.clone()))
    }

    pub(super) fn invitation(&self) -> Result<Invitation> {
        let code = self.code()?;
        let named = |names: &Vec<String>| Rights::named(names.iter().map(String::as_str));
        let rights = self.rights.iter().filter_map(|(id, it)| Some((id.parse().ok()?, named(it))));
        let request = self.request()?.map(|JoinRequest { keys, machine }| Request {
            fingerprint: keys.fingerprint(),
            machine,
            confirmation: code.confirmation(keys.fingerprint()),
        });
        Ok(Invitation {
            offer: Offer {
                name: self.name.clone(),
                role: code.role,
                rights: rights.collect(),
                own: self.own.as_ref().map(named),
                lease_seconds: self.lease_seconds,
            },
            expires: Timestamp::from_second(code.expires).unwrap_or_default(),
            address: code.address.clone(),
            request,
        })
    }

    fn all(store: &Store) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = store.note(KEY)?.unwrap_or_default();
        let now = Timestamp::now().as_second();
        all.retain(|kept| kept.code().is_ok_and(|code| code.expires > now));
        Ok(all)
    }
}
