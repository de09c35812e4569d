//! The settings `copies` and `sync_minutes`.

use std::time::Duration;

use crate::service::Session;
use crate::{Choices, Failure, Key};

const MOST_COPIES: usize = 100;
const USUAL_INTERVAL: Duration = Duration::from_secs(5 * 60);
const USUAL_FOR_SHARES: Duration = Duration::from_secs(10 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) struct Policy {
    pub(super) copies: usize,
    /// `None` if the daemon syncs only when it is told to.
    pub(super) interval: Option<Duration>,
    /// The same for the shares of other owners.
    pub(crate) share_interval: Option<Duration>,
}

impl Policy {
    /// Refuses words that are no value for `key`. Other settings pass.
    pub(crate) fn check(key: Key, words: &[String]) -> Result<(), Failure> {
        Self::of(&Choices::from([(key, words.to_vec())])).map(drop)
    }

    /// From when receipts that wait for the timer make a remote count as behind.
    pub(super) fn overdue(&self) -> Duration {
        self.interval.map_or(DAY, |interval| 3 * interval)
    }

    fn of(choices: &Choices) -> Result<Self, Failure> {
        let read = |key: Key| choices.get(&key).map(|words| words.join(" "));
        let malformed = |key: Key| {
            Failure::usage(
                format!("that is no value for {}", key.name()),
                format!("{}.", key.about()),
            )
        };
        let copies = match read(Key::Copies) {
            None => 1,
            Some(word) => (word.parse().ok().filter(|copies| (1..=MOST_COPIES).contains(copies)))
                .ok_or_else(|| malformed(Key::Copies))?,
        };
        let interval = match read(Key::SyncMinutes) {
            None => Some(USUAL_INTERVAL),
            Some(word) if word.eq_ignore_ascii_case("off") => None,
            Some(word) => Some(
                (word
                    .parse()
                    .ok()
                    .and_then(|minutes: f64| Duration::try_from_secs_f64(minutes * 60.0).ok()))
                .filter(|interval| !interval.is_zero() && *interval <= 30 * DAY)
                .ok_or_else(|| malformed(Key::SyncMinutes))?,
            ),
        };
        let share_interval = read(Key::SyncMinutes).map_or(Some(USUAL_FOR_SHARES), |_| interval);
        Ok(Self { copies, interval, share_interval })
    }
}

impl Session<'_> {
    pub(crate) fn sync_policy(&self) -> Result<Policy, Failure> {
        self.with_settings(|settings| Policy::of(&settings.shared))?
    }
}
