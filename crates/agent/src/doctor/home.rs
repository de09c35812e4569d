//! The checks that need the open home.

use tacita_platform::access;
use tacita_store::{KeystoreKind, StoreError};
use tacita_vault::Captures;

use super::{Check, some_of, stale};
use crate::Failure;
use crate::protocol::{Examine, ListCaptured};
use crate::service::Session;

impl Session<'_> {
    pub(crate) fn doctor(&self, _: Examine) -> Result<Vec<Check>, Failure> {
        let mut checks = vec![self.check_permissions(), self.check_keystore(), self.check_logs()];
        checks.extend(self.check_membership());
        match self.check_captures() {
            Ok(check) => checks.push(check),
            // The other checks need the same views.
            Err(failure) => {
                checks.push(Check::of_failure("secrets", failure));
                return Ok(checks);
            }
        }
        checks.extend(self.standing().checks);
        // These say which values are easy to guess and which files hold some, so they are for the owner.
        if self.agent().is_none() {
            checks.extend([self.check_strength()?, stale::check(self)?]);
            checks.extend(self.check_conflicts()?);
        }
        Ok(checks)
    }

    fn check_permissions(&self) -> Check {
        let path = self.home().path();
        match access::is_private(path) {
            Ok(true) => Check::ok("permissions", "only you can open the home"),
            Ok(false) => Check::failed(
                "permissions",
                "other users can open the home",
                access::how_to_make_private(path),
            ),
            Err(error) => Check::of_failure("permissions", Failure::io("read the home", &error)),
        }
    }

    fn check_keystore(&self) -> Check {
        match self.store().keystore() {
            KeystoreKind::File => Check::warning(
                "keystore",
                "the keys are in a plain file, so whoever can read the home can read every secret",
                "Keep the home on an encrypted disk and out of backups, or run `tacita keys move --keystore passphrase`.",
            ),
            KeystoreKind::Token if self.store().signs_on_token() => {
                Check::ok("keystore", "a PKCS#11 token holds the ES256 key, and wraps the rest")
            }
            KeystoreKind::Token => Check::ok("keystore", "a PKCS#11 token wraps all the keys"),
            kind => Check::ok("keystore", format!("the keys are guarded by the {kind}")),
        }
    }

    fn check_logs(&self) -> Check {
        match self.store().verify() {
            Ok(verified) => Check::ok(
                "logs",
                format!("every record and signature verifies ({} records)", verified.records),
            ),
            Err(error) => Check::of_failure("logs", error.into()),
        }
    }

    fn check_membership(&self) -> Option<Check> {
        let members = self.store().members();
        if members.iter().any(|member| member.disputed) {
            return Some(Check::failed(
                "members",
                "devices have revoked each other, so all of them are shut out",
                "On the device to keep, run `tacita member revoke OTHER --kit FILE`.",
            ));
        }
        let is_revoked = members.iter().any(|member| member.is_this_device && member.revoked);
        is_revoked.then(|| Check::of_failure("members", StoreError::Revoked.into()))
    }

    fn check_conflicts(&self) -> Result<Option<Check>, Failure> {
        let names: Vec<_> =
            self.with_vault(|vault| vault.conflicts().map(ToString::to_string).collect())?;
        Ok((!names.is_empty()).then(|| {
            Check::warning(
                "conflicts",
                format!("changed on several devices at once: {}", some_of(&names)),
                "`tacita secret history NAME` shows the versions, and `tacita secret set NAME` settles it.",
            )
        }))
    }

    fn check_captures(&self) -> Result<Check, Failure> {
        let captured = self.list_captured(ListCaptured)?;
        let is_full = captured
            .chunk_by(|a, b| a.agent == b.agent)
            .any(|of_one_agent| of_one_agent.len() >= Captures::MAX);
        Ok(if is_full {
            Check::warning(
                "captured",
                format!(
                    "an agent has {} captured values; new ones are masked, but do not resolve",
                    Captures::MAX
                ),
                "The owner can make room with `tacita captured drop --all`.",
            )
        } else {
            Check::ok("captured", format!("{} detected values are kept", captured.len()))
        })
    }

    fn check_strength(&self) -> Result<Check, Failure> {
        let weak: Vec<_> = self.with_vault(|vault| {
            let weak = vault
                .present()
                .filter(|(_, state)| state.masked && tacita_scrub::is_weak(state.value.expose()));
            weak.map(|(label, _)| label.to_string()).collect()
        })?;
        Ok(if weak.is_empty() {
            Check::ok("strength", "no masked value is easy to guess")
        } else {
            Check::warning(
                "strength",
                format!("easy to guess, and masking confirms a right guess: {}", some_of(&weak)),
                "Rotate each to a random value, or run `tacita secret unmask NAME` if it is no secret.",
            )
        })
    }
}
