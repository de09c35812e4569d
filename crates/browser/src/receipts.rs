//! The receipts of every device.

use std::sync::Arc;

use serde_json::{Value, json};
use tacita_audit::browse::{Bookmark, Browsed, Wanted};
use tacita_audit::{Audit, Decision, Event, OutputHasher, Receipt};
use tacita_store::SpaceKind;
use wasm_bindgen::prelude::*;

use crate::Member;
use crate::calls::to_json;
use crate::failure::Result;
use crate::js::{Blob, Source};

/// Anything longer did not come through a clipboard, and is hashed as it is.
const LONGEST_PASTE: usize = 16 << 20;

#[wasm_bindgen]
impl Member {
    /// The receipt for `output`, as JSON.
    pub async fn check(&self, output: &Blob) -> Result<String> {
        let (source, mut hasher) = (Source::new(output), OutputHasher::default());
        let mut pasted = Some(Vec::new());
        while let Some(piece) = source.next().await? {
            hasher.update(&piece);
            pasted.take_if(|pasted| pasted.len() + piece.len() > LONGEST_PASTE);
            pasted.iter_mut().for_each(|pasted| pasted.extend(&piece));
        }
        Ok(to_json(&match pasted {
            Some(pasted) => self.audit()?.find_pasted(&pasted)?,
            None => self.audit()?.find(&hasher.finish())?,
        }))
    }
}

impl Member {
    pub(crate) fn list_receipts(&self, wanted: Wanted, from: Option<Bookmark>) -> Result<Browsed> {
        Ok(self.audit()?.browse(&wanted, from.as_ref())?)
    }

    pub(crate) fn tally_receipts(&self, days: u16) -> Result<Vec<Value>> {
        let recent = self.audit()?.digest()?.last_days(days);
        Ok(recent
            .map(|(day, counts)| json!({"day": day, "masked": counts.masked, "refused": counts.refused}))
            .collect())
    }

    pub(crate) fn verify_receipts(&self) -> Result<Value> {
        Ok(json!({"entries": self.audit()?.verify()?.entries}))
    }

    /// A sync is what holds the server to every head that this browser has seen there.
    pub(crate) fn list_anchors(&self) -> Result<[Value; 1]> {
        let problem = self.sync().err().map(|failure| failure.message);
        let (reach, spaces) =
            (tacita_sync::reach(&self.store)?, self.store.spaces(SpaceKind::Audit));
        let logs = spaces.iter().flat_map(|space| self.store.logs(space.id));
        let anchored: u64 = logs.filter_map(|log| reach.get(&log.id)).sum();
        Ok([json!({"remote": self.remote.name(), "anchored": anchored, "problem": problem})])
    }

    /// The receipt of a change to the members.
    pub(crate) fn record_change(&self, rule: String) -> Result<()> {
        let (rule, decision) = (Some(rule), Some(Decision::Allowed));
        Ok(self.audit()?.record(Receipt {
            rule,
            decision,
            ..Receipt::new(Event::SettingChanged)
        })?)
    }

    pub(crate) fn audit(&self) -> Result<Audit> {
        Ok(Audit::open(Arc::clone(&self.store))?)
    }
}
