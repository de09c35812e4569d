//! The joiner's steps. Each can be taken again.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_api::Code;
use tacita_api::join::{JoinCode, JoinRequest};
use tacita_core::{Authority, Identity};
use tacita_store::{ControlRecord, Fingerprint, Progress, StoreError};

use super::JoinError;
use crate::error::Result;
use crate::{Drops, Filled, Objects, SyncError, control_records, refusal};

/// A request to join, to be kept until it is answered. It holds the code, so keep it sealed.
#[derive(Serialize, Deserialize)]
pub struct Applicant {
    code: String,
    member: [u8; 32],
    /// Sealed once, since a drop knows a repeat by its bytes. In hex.
    request: String,
}

impl Applicant {
    /// A request for `identity`'s keys. Nothing is sent yet.
    pub fn new(identity: &Identity, code: &JoinCode) -> Result<Self> {
        let keys = identity.seed.keys().public().clone();
        let member = *keys.fingerprint().as_bytes();
        let request = JoinRequest { keys, machine: identity.name.clone() };
        let request = hex::encode(request.seal(code).map_err(StoreError::from)?);
        Ok(Self { code: code.expose().to_string(), member, request })
    }

    /// The code that it was made with.
    pub fn code(&self) -> Result<JoinCode> {
        Ok(JoinCode::parse(&self.code).map_err(JoinError::from)?)
    }

    /// The name of its keys.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::from_bytes(self.member)
    }

    /// The number that the owner sees too.
    pub fn confirmation(&self) -> Result<String> {
        Ok(self.code()?.confirmation(self.fingerprint()))
    }

    /// Leaves the request in the drop, or finds it there.
    pub fn ask(&self, drops: &dyn Drops) -> Result<()> {
        let (code, request) = (self.code()?, hex::decode(&self.request).unwrap_or_default());
        let refused = match drops.fill(&code.drop_id(), &request).map_err(SyncError::Unreadable)? {
            Filled::Yes => return Ok(()),
            Filled::Taken => JoinError::Used,
            Filled::NoDrop if code.expires <= Timestamp::now().as_second() => JoinError::Expired,
            Filled::NoDrop => JoinError::Unknown,
        };
        Err(refused.into())
    }

    /// The owner's control records, once they hold the grant and the keys that go with it. Only
    /// the root that the code names is believed.
    pub fn answer(&self, objects: &dyn Objects) -> Result<Option<Vec<ControlRecord>>> {
        let records = match control_records(objects, &Progress::default()) {
            Err(error) if code_of(&error) == Some(Code::NotRecognised) => return Ok(None),
            Err(error) if code_of(&error) == Some(Code::Revoked) => {
                return Err(JoinError::Revoked.into());
            }
            records => records?,
        };
        let owner = self.code()?.owner;
        let root = records.iter().find_map(|record| Authority::new(record, owner).ok());
        let Some(mut authority) = root else { return Ok(None) };
        authority.accept_all(&records);
        if authority.is_revoked(self.fingerprint()) {
            return Err(JoinError::Revoked.into());
        }
        Ok(authority.is_equipped(self.fingerprint()).then_some(records))
    }

    /// The answer if there is one. Otherwise it makes sure that the request is still in place.
    pub fn poll(
        &self,
        objects: &dyn Objects,
        drops: &dyn Drops,
    ) -> Result<Option<Vec<ControlRecord>>> {
        // In this order, an approval in the code's last moment is not missed.
        let asked = self.ask(drops);
        match self.answer(objects) {
            Ok(Some(records)) => Ok(Some(records)),
            unanswered => asked.and(unanswered),
        }
    }
}

fn code_of(error: &SyncError) -> Option<Code> {
    match error {
        SyncError::Unreadable(error) => refusal(error),
        other => other.code(),
    }
}
