//! Telling the owner in chat that a backup has failed, once for each outage.

use jiff::Timestamp;

use super::findings::Verdict;
use crate::Failure;
use crate::memory::Venue;
use crate::service::Session;

/// The note of the outages that have been told, each as what failed and when it last worked.
const TOLD: &str = "failures told";

impl Session<'_> {
    /// What the owner has not been told yet. It then counts as told, so it waits for one of `owner_senders`, if any is set.
    pub(crate) fn take_alarm(&self, venue: &Venue) -> Result<Option<String>, Failure> {
        let owners = self.settings()?.owner_senders;
        if !owners.is_empty() && venue.sender().is_some_and(|sender| !owners.contains(&sender)) {
            return Ok(None);
        }
        let told: Vec<(String, Option<Timestamp>)> =
            self.store().note(TOLD).ok().flatten().unwrap_or_default();
        let (mut outages, mut news) = (Vec::new(), Vec::new());
        for finding in self.survey(super::Servers::Remembered).1 {
            let Verdict::Failed { since, .. } = finding.verdict else { continue };
            let outage = (finding.name, since);
            if !told.contains(&outage) {
                news.push(format!("{}: {}.", outage.0, finding.headline));
            }
            outages.push(outage);
        }
        if outages != told {
            // A full disk is a likely cause, and to be told twice is better than not at all.
            let _ = self.store().set_note(TOLD, &outages);
        }
        let failed = (!news.is_empty()).then(|| {
            format!("Tacita: a backup has failed.\n{}\n`tacita status` on its machine has the cause and the fix.", news.join("\n"))
        });
        Ok([failed, self.take_lease_alarm()]
            .into_iter()
            .flatten()
            .reduce(|a, b| format!("{a}\n{b}")))
    }
}
