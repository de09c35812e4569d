//! Which snapshots to keep.

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::Snapshot;

/// A snapshot stays if any rule keeps it. Each period's rule keeps the newest snapshot of that many
/// periods, and counts only periods that have one: time alone takes nothing away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each field is a number of what it names")]
pub struct Retention {
    pub last: usize,
    pub hourly: usize,
    pub daily: usize,
    pub weekly: usize,
    pub monthly: usize,
    pub yearly: usize,
}

impl Retention {
    /// For those that the daemon makes.
    pub const AUTOMATIC: Self =
        Self { last: 20, hourly: 24, daily: 14, weekly: 8, monthly: 12, yearly: 0 };

    /// Those of `snapshots`, given oldest first, that no rule keeps.
    ///
    /// The rules hold for each device and set of paths apart. The newest of such a series always
    /// stays, and so does its newest that is not partial.
    pub fn expired<'a>(
        &self,
        snapshots: impl IntoIterator<Item = &'a Snapshot>,
        zone: &TimeZone,
    ) -> Vec<&'a Snapshot> {
        let mut snapshots = Vec::from_iter(snapshots);
        let mut series = BTreeMap::<_, Vec<&Snapshot>>::new();
        for &snapshot in snapshots.iter().rev() {
            let paths = Vec::from_iter(snapshot.roots.iter().map(|root| &root.path));
            series.entry((snapshot.device, paths)).or_default().push(snapshot);
        }
        let kept: BTreeSet<_> =
            series.values().flat_map(|series| self.kept(series, zone)).collect();
        snapshots.retain(|snapshot| !kept.contains(snapshot.id.as_str()));
        snapshots
    }

    fn kept<'a>(&self, newest_first: &[&'a Snapshot], zone: &TimeZone) -> Vec<&'a str> {
        let mut kept = Vec::from_iter(newest_first.iter().take(self.last.max(1)));
        kept.extend(newest_first.iter().find(|snapshot| !snapshot.is_partial()));
        let times: Vec<_> =
            newest_first.iter().map(|it| it.time.to_zoned_datetime(zone.clone())).collect();
        let rules = [
            (self.hourly, "%F %H %z"),
            (self.daily, "%F"),
            (self.weekly, "%G %V"),
            (self.monthly, "%Y %m"),
            (self.yearly, "%Y"),
        ];
        for (count, period) in rules {
            let mut seen = BTreeSet::new();
            let firsts = (newest_first.iter().zip(&times))
                .filter(|(_, time)| seen.insert(time.strftime(period).to_string()));
            kept.extend(firsts.take(count).map(|(snapshot, _)| snapshot));
        }
        kept.into_iter().map(|snapshot| snapshot.id.as_str()).collect()
    }
}
