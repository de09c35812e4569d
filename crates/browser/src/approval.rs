//! Approving a joiner, which takes a passkey's word on that very request.

use serde_json::{Value, json};
use tacita_api::passkey::{Assertion, Ceremony, Passkey};
use tacita_store::{Fingerprint, LogId, Role};
use tacita_sync::joining::{self, Invitation, JoinError};

use crate::Member;
use crate::failure::{Failure, Result};

const PASSKEY: &str = "passkey";

/// A challenge that has been given out, and whom it approves.
pub(crate) struct Approval {
    challenge: String,
    name: String,
    confirmation: String,
}

impl Member {
    /// `fingerprint` is the number that the owner was shown.
    pub(crate) fn begin_approval(&self, name: String, fingerprint: String) -> Result<Value> {
        self.check_request(&name, &fingerprint)?;
        let challenge = LogId::random()?.to_string();
        let answer = json!({"challenge": challenge, "passkey": self.passkey()?});
        self.approval.replace(Some(Approval { challenge, name, confirmation: fingerprint }));
        Ok(answer)
    }

    pub(crate) fn set_passkey(&self, passkey: Passkey) -> Result<()> {
        passkey.check().map_err(|error| Failure::usage(error, "Use another authenticator."))?;
        if self.passkey()?.is_some() {
            return Err(refused("this browser has a passkey for approvals already"));
        }
        self.record_change("passkey set".to_owned())?;
        Ok(self.store.set_note(PASSKEY, &passkey)?)
    }

    pub(crate) fn approve(&self, assertion: Assertion) -> Result<()> {
        let Approval { challenge, name, confirmation } =
            self.approval.take().ok_or_else(|| refused("no approval was begun"))?;
        let (origin, relying_party) = crate::js::site();
        let ceremony = Ceremony {
            origin: &origin,
            relying_party: &relying_party,
            challenge: challenge.as_bytes(),
        };
        assertion.verify(self.passkey()?.as_slice(), &ceremony).map_err(refused)?;
        let (role, joiner) = self.check_request(&name, &confirmation)?;
        self.record_change(format!("member approve {name} {joiner}"))?;
        joining::approve(&self.store, &name)?;
        if role == Role::Agent {
            self.with_memory(|memory| memory.open_shelf(&self.store, &name))?;
        }
        self.deliver()
    }

    /// What was offered to `name`, and the keys that ask for it under this number.
    fn check_request(&self, name: &str, confirmation: &str) -> Result<(Role, Fingerprint)> {
        let Invitation { offer, request, .. } = (joining::invitations(&self.store)?.into_iter())
            .find(|invitation| invitation.offer.name == name)
            .ok_or_else(|| JoinError::NoInvitation(name.to_owned()))?;
        match request {
            Some(it) if it.confirmation == confirmation => Ok((offer.role, it.fingerprint)),
            Some(_) => Err(JoinError::OtherNumber(name.to_owned()).into()),
            None => Err(JoinError::NoRequest(name.to_owned()).into()),
        }
    }

    fn passkey(&self) -> Result<Option<Passkey>> {
        Ok(self.store.note(PASSKEY)?)
    }
}

fn refused(cause: impl ToString) -> Failure {
    Failure::denied(cause, "Nobody was approved. Try again, or invite from one of your machines.")
}
