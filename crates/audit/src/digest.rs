//! What the receipts add up to. It is kept in a note, so that each receipt is read once.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tacita_store::Cursor;

use crate::error::Result;
use crate::{Audit, Decision, Entry, Event};

const NOTE: &str = "receipts digest";

/// Sums over the receipts of all devices.
#[derive(Default, Serialize, Deserialize)]
pub struct Digest {
    /// By day, in UTC. Days with nothing to count are left out.
    days: BTreeMap<Date, Day>,
    /// When a command, a tool or the broker last took each secret by its label.
    pub last_used: BTreeMap<String, Timestamp>,
    cursor: Cursor,
}

/// One day's counts.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Day {
    /// Values that were masked.
    pub masked: u64,
    /// Calls and approvals that were refused.
    pub refused: u64,
}

impl Audit {
    /// Brings the digest up to date.
    pub fn digest(&self) -> Result<Digest> {
        let noted = self.store.note::<Digest>(NOTE)?;
        let mut digest = noted.filter(|it| !self.store.outdates(&it.cursor)).unwrap_or_default();
        let mut cursor = digest.cursor.clone();
        for space in self.spaces() {
            let add = |record| self.entry(&record).map(|entry| digest.add(entry));
            self.store.read_since(space, &mut cursor, add)?;
        }
        if cursor != digest.cursor {
            digest.cursor = cursor;
            // On a full disk the sums are still right, and only take longer next time.
            let _ = self.store.set_note(NOTE, &digest);
        }
        Ok(digest)
    }
}

impl Digest {
    /// Those of the last `count` days, today included.
    pub fn last_days(self, count: u16) -> impl Iterator<Item = (Date, Day)> {
        let before = Timestamp::now() - SignedDuration::from_hours(24 * i64::from(count));
        let before = before.to_zoned_datetime(TimeZone::UTC).date();
        self.days.into_iter().filter(move |(day, _)| *day > before)
    }

    fn add(&mut self, Entry { time, receipt, .. }: Entry) {
        let masked = receipt.masked.into_values().fold(0, u64::saturating_add);
        let refused =
            receipt.event == Event::Refusal || receipt.decision == Some(Decision::Refused);
        if masked > 0 || refused {
            let date = time.to_zoned_datetime(TimeZone::UTC).date();
            let day = self.days.entry(date).or_default();
            day.masked = day.masked.saturating_add(masked);
            day.refused += u64::from(refused);
        }
        if matches!(receipt.event, Event::SecretUsed | Event::Command) && !refused {
            for label in receipt.secrets {
                let last = self.last_used.entry(label).or_insert(time);
                *last = time.max(*last);
            }
        }
    }
}
