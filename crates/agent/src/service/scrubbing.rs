//! Scrubbing for a caller: the right scrubber, the count of what it masked, and the receipt.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use tacita_audit::{Output, Receipt};
use tacita_scrub::{Finding, Redacted, Scrubber, Values};
use tacita_vault::{Capture, Captures};

use super::Session;
use crate::Failure;
use crate::protocol::{GetMasks, MaskFailure, Masks};

/// Labels past this many are counted together, so that an endless stream of tokens needs no endless memory.
const MAX_LABELS: usize = 1_000;
const OTHER_LABELS: &str = "(others)";

/// What was masked in one output.
#[derive(Default)]
pub(crate) struct Tally {
    masked: BTreeMap<String, u64>,
    detected: BTreeMap<String, Capture>,
}

impl Tally {
    pub(crate) fn count(&mut self, findings: Vec<Finding>) {
        for Finding { placeholder, detected, .. } in findings {
            let label = placeholder.label();
            if let Some(count) = self.masked.get_mut(label) {
                *count += 1;
                continue;
            }
            if self.masked.len() >= MAX_LABELS {
                *self.masked.entry(OTHER_LABELS.to_owned()).or_default() += 1;
                continue;
            }
            self.masked.insert(label.to_owned(), 1);
            if let Some(found) = detected.filter(|found| found.value.len() <= Captures::MAX_VALUE) {
                let capture = Capture {
                    time: Timestamp::now(),
                    kind: found.kind.to_string(),
                    value: found.value.into(),
                    strong: found.strong,
                };
                self.detected.insert(label.to_owned(), capture);
            }
        }
    }

    /// How often each label was masked.
    pub(crate) fn masked(&self) -> &BTreeMap<String, u64> {
        &self.masked
    }
}

impl Session<'_> {
    /// Masks every stored value, whoever asks, and the caller's captured ones; detects the rest.
    pub(crate) fn scrubber(&self) -> Result<Scrubber, Failure> {
        self.scrubber_for(true, &[])
    }

    /// `given` names captured values to mask even if they are weak, because a command was handed them.
    pub(crate) fn scrubber_for(&self, detect: bool, given: &[String]) -> Result<Scrubber, Failure> {
        let views = self.service.views()?;
        let mut layers = vec![Arc::clone(views.vault.masks())];
        let captures = views.captures.get(self.keeper());
        if let Some(captures) = captures {
            layers.push(Arc::clone(captures.masks()));
            let weak: Vec<_> = given
                .iter()
                .filter_map(|label| {
                    Some((
                        label.as_str(),
                        captures.get(label).filter(|capture| !capture.strong)?.value.expose(),
                    ))
                })
                .collect();
            layers.extend((!weak.is_empty()).then(|| Arc::new(Values::compile(weak))));
        }
        let mut scrubber = Scrubber::new(layers);
        if self.is_wrapped() {
            scrubber = scrubber.without_abbreviations();
        }
        if let Some(captures) = captures {
            scrubber = scrubber.avoiding(captures.taken());
        }
        Ok(if detect {
            scrubber.detecting(Arc::clone(&views.detector), *self.service.hash_key)
        } else {
            scrubber
        })
    }

    /// Scrubs one text. For many, take [`Self::scrubber`] once and use [`Tally::count`].
    pub(crate) fn scrub(&self, input: &[u8], tally: &mut Tally) -> Result<Redacted, Failure> {
        let scrubbed = self.scrubber()?.scrub(input);
        tally.count(scrubbed.findings);
        Ok(scrubbed.text)
    }

    /// Keeps what `tally` has detected so far, so that its placeholders resolve for this caller.
    pub(crate) fn capture(&self, tally: &mut Tally) -> Result<(), Failure> {
        if tally.detected.is_empty() {
            return Ok(());
        }
        let mut views = self.service.views_mut()?;
        let captures = views.captures.entry(self.keeper().to_owned()).or_default();
        Ok(captures.keep(self.store(), self.keeper(), std::mem::take(&mut tally.detected))?)
    }

    /// Captures, and writes the receipt of one scrubbed output.
    pub(crate) fn record_output(
        &self,
        receipt: Receipt,
        output: Output,
        mut tally: Tally,
    ) -> Result<(), Failure> {
        self.capture(&mut tally)?;
        self.record_uncaptured(receipt, output, tally)
    }

    /// Writes the receipt of one scrubbed output, and keeps nothing that was detected in it.
    pub(crate) fn record_uncaptured(
        &self,
        receipt: Receipt,
        output: Output,
        tally: Tally,
    ) -> Result<(), Failure> {
        self.record(Receipt { output: Some(output), masked: tally.masked, ..receipt })
    }

    /// A message may repeat what the caller typed, and a caller may have typed a value where a name belongs.
    pub(crate) fn scrub_failure(&self, failure: Failure) -> Failure {
        self.mask_failure(MaskFailure(failure)).unwrap_or_else(|graver| graver)
    }

    pub(crate) fn mask_failure(
        &self,
        MaskFailure(failure): MaskFailure,
    ) -> Result<Failure, Failure> {
        let scrubber = self.scrubber()?;
        Ok(failure.scrubbed(&scrubber))
    }

    pub(crate) fn masks(&self, _: GetMasks) -> Result<Masks, Failure> {
        let views = self.service.views()?;
        Ok(Masks {
            values: views
                .vault
                .masked_values()
                .map(|(label, value)| (label.to_string(), value.clone()))
                .collect(),
            choices: views.settings.shared.clone(),
            allowed_values: views.settings.allowed_values.clone(),
            hash_key: self.service.hash_key.to_vec().into(),
        })
    }
}
