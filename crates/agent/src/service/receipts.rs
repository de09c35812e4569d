//! Reading the receipts.

use tacita_audit::Entry;

use super::Session;
use crate::Failure;
use crate::protocol::{CheckOutput, Covered, ShowAudit, VerifyAudit};

/// The most entries in one reply. An export has no limit.
const MAX_SHOWN: usize = 100_000;

impl Session<'_> {
    pub(crate) fn show_audit(&self, ShowAudit { limit }: ShowAudit) -> Result<Vec<Entry>, Failure> {
        if limit > MAX_SHOWN {
            let next_step = "`tacita audit export --out FILE` writes them all.";
            return Err(Failure::usage(
                format!("at most {MAX_SHOWN} receipts can be shown at once"),
                next_step,
            ));
        }
        let mut entries = self.audit().newest(limit)?;
        entries.retain(|entry| self.may_see(entry));
        if self.is_wrapped() {
            // These would answer guesses sent to a model route, faster than the wrap's socket does.
            for receipt in entries.iter_mut().map(|entry| &mut entry.receipt) {
                (receipt.masked, receipt.output, receipt.omitted) = Default::default();
            }
        }
        Ok(entries)
    }

    pub(crate) fn verify_audit(&self, _: VerifyAudit) -> Result<Covered, Failure> {
        Ok(self.audit().verify()?.into())
    }

    pub(crate) fn check_output(
        &self,
        CheckOutput(output): CheckOutput,
    ) -> Result<Option<Entry>, Failure> {
        Ok(self.audit().find(&output)?)
    }

    /// An agent's own receipts alone are listed for it: the others name secrets that may be outside its projects.
    fn may_see(&self, entry: &Entry) -> bool {
        let agent = self.agent().and(self.holder());
        agent.is_none_or(|agent| entry.receipt.agent.as_deref() == Some(agent.as_str()))
    }
}
