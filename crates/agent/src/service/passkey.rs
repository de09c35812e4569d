//! The passkey with which the owner approves members in this machine's pages. It is never synced.

use tacita_api::passkey::Passkey;

use super::Session;
use crate::Failure;
use crate::protocol::{ForgetPasskey, GetPasskey, SetPasskey};

const NOTE: &str = "passkey";

impl Session<'_> {
    pub(crate) fn passkey(&self, _: GetPasskey) -> Result<Option<Passkey>, Failure> {
        Ok(self.store().note(NOTE)?)
    }

    pub(crate) fn set_passkey(&self, SetPasskey(passkey): SetPasskey) -> Result<(), Failure> {
        passkey.check().map_err(|error| Failure::usage(error, "Use another authenticator."))?;
        if self.passkey(GetPasskey)?.is_some() {
            return Err(Failure::denied(
                "this machine has a passkey already",
                "`tacita ui --forget-passkey` lets you make another.",
            ));
        }
        self.record_change("passkey set".into())?;
        Ok(self.store().set_note(NOTE, &passkey)?)
    }

    pub(crate) fn forget_passkey(&self, _: ForgetPasskey) -> Result<(), Failure> {
        self.record_change("passkey forgotten".into())?;
        Ok(self.store().remove_note(NOTE)?)
    }
}
