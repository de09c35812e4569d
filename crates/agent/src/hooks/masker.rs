//! Scrubs what a host sends, by the same rules as the model proxy.

use serde_json::Value;
use tacita_proxy::model::{self, Document};
use tacita_scrub::{Finding, Scrubber};

use crate::Failure;

/// Scrubs one request or result, and keeps what it found for the one receipt.
pub(crate) struct Masker {
    scrubber: Scrubber,
    findings: Vec<Finding>,
}

impl Masker {
    pub(crate) fn new(scrubber: Scrubber) -> Self {
        Self { scrubber, findings: Vec::new() }
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        self.findings
    }

    /// Scrubs `value` in place, and says whether that changed it.
    pub(crate) fn value(&mut self, value: &mut Value, document: Document) -> Result<bool, Failure> {
        let mut masker = model::Masker::new(self.scrubber.clone());
        let masked = masker.json(&value.to_string(), document);
        let masked = masked.map_err(|refusal| Failure::no(&refusal, refusal.next_step()))?;
        let Some(masked) = masked else { return Ok(false) };
        *value = serde_json::from_slice(&masked)
            .map_err(|_| Failure::no("the scrubbed text is not JSON", "Try again with less."))?;
        self.findings.extend(masker.into_findings());
        Ok(true)
    }

    /// Scrubs plain text. `None` means that it is unchanged.
    pub(crate) fn text(&mut self, text: &str) -> Option<String> {
        let scrubbed = self.scrubber.scrub(text.as_bytes());
        if scrubbed.findings.is_empty() {
            return None;
        }
        self.findings.extend(scrubbed.findings);
        Some(String::from_utf8_lossy(scrubbed.text.as_bytes()).into_owned())
    }
}
