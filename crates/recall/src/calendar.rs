//! Which cards were written on, or speak of, which days.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::Slot;
use crate::dates::{Day, Period, year_of};
use crate::rank::weights;

#[derive(Default)]
pub(crate) struct Calendar {
    written: BTreeMap<Day, Vec<Slot>>,
    mentioned: BTreeMap<Period, Vec<Slot>>,
}

impl Calendar {
    pub(crate) fn insert(&mut self, slot: Slot, written: Day, mentioned: &[Period]) {
        self.written.entry(written).or_default().push(slot);
        for period in mentioned {
            self.mentioned.entry(*period).or_default().push(slot);
        }
    }

    /// The years that a date without one can mean.
    pub(crate) fn years(&self, today: Day) -> RangeInclusive<i16> {
        let year = |entry: Option<(&Day, _)>| year_of(entry.map_or(today, |(day, _)| *day));
        let first = year(self.written.first_key_value()).min(year_of(today));
        let last = year(self.written.last_key_value()).max(year_of(today));
        first.max(year_of(today) - 30) - 1..=last.min(year_of(today) + 30) + 1
    }

    /// Gives the cards that have to do with a period, and how surely, up to 1. A card may come twice.
    pub(crate) fn near(&self, period: Period, mut each: impl FnMut(&[Slot], f32)) {
        // Days are counted in UTC, so the writer's may have begun on the one before.
        let reach = period.first - 1..=period.last + weights::DAYS_LATE;
        for (&day, slots) in self.written.range(reach) {
            let late = (day - period.last).max(period.first - day);
            let fading = 1.0 - late as f32 / (weights::DAYS_LATE + 1) as f32;
            each(slots, if late <= 0 { 1.0 } else { weights::WRITTEN_LATE * fading });
        }
        for (mention, slots) in &self.mentioned {
            let shared = mention.last.min(period.last) - mention.first.max(period.first) + 1;
            if shared > 0 {
                // "Last year" says little about one of its days.
                each(slots, (shared as f32 / mention.days() as f32).sqrt());
            }
        }
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(Slot) -> bool) {
        let any_left = |slots: &mut Vec<Slot>| {
            slots.retain(|&slot| keep(slot));
            !slots.is_empty()
        };
        self.written.retain(|_, slots| any_left(slots));
        self.mentioned.retain(|_, slots| any_left(slots));
    }
}
