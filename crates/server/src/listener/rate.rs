//! Rate limits, in memory that no flood can grow.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tacita_api::Code;

use super::clients::Client;

/// A client that was quiet may spend this many seconds' worth of requests at once.
const BURST: Duration = Duration::from_secs(30);
/// Keys that fall in one slot share its allowance. The hash is keyed, so nobody can aim at a slot.
const SLOTS: usize = 1 << 16;
/// An address may be a proxy or an office, with many members behind it.
const MEMBERS_AT_FULL_RATE: u32 = 20;
/// A false signature costs as much to check as a true one, and nobody answers for it.
const COST_OF_A_FALSE_SIGNATURE: u32 = 10;

pub(super) struct RateLimits {
    members: Meter,
    addresses: Meter,
    false_signatures: Meter,
}

impl RateLimits {
    /// `None` for a rate of 0, which turns the limits off.
    pub(super) fn new(per_second: u32) -> Option<Self> {
        let interval = Duration::from_secs(1).checked_div(per_second)?;
        Some(Self {
            members: Meter::new(interval),
            addresses: Meter::new(interval / MEMBERS_AT_FULL_RATE),
            false_signatures: Meter::new(interval * COST_OF_A_FALSE_SIGNATURE),
        })
    }

    /// Counts a request, or says how long its sender must wait. `signer` is a claim so far.
    pub(super) fn admit(&self, client: Client, signer: Option<&str>) -> Result<(), Duration> {
        if let Some(signer) = signer {
            self.false_signatures.check(client)?;
            self.members.check((client, signer))?;
        }
        self.addresses.check(client)?;
        self.addresses.charge(client);
        Ok(())
    }

    /// Counts a signed request by its answer, so that nobody spends another's allowance.
    pub(super) fn settle(&self, client: Client, signer: &str, refusal: Option<Code>) {
        use Code::{BadInvitation, Malformed, NoRoute, Revoked, TooLarge, TooSlow, WrongMethod};
        match refusal {
            // Anyone can make keys and sign a login with them.
            Some(code) if code.status() == 401 || matches!(code, BadInvitation | Revoked) => {
                self.false_signatures.charge(client);
            }
            // These may come before the signatures are checked.
            Some(Malformed | NoRoute | WrongMethod | TooLarge | TooSlow) => {}
            _ => self.members.charge((client, signer)),
        }
    }
}

/// The generic cell rate algorithm: a slot holds the time by which its requests so far are paid for.
struct Meter {
    interval: Duration,
    started: Instant,
    hasher: RandomState,
    paid_at: Box<[AtomicU64]>,
}

impl Meter {
    fn new(interval: Duration) -> Self {
        let paid_at = std::iter::repeat_with(AtomicU64::default).take(SLOTS).collect();
        Self { interval, started: Instant::now(), hasher: RandomState::new(), paid_at }
    }

    fn check(&self, key: impl Hash) -> Result<(), Duration> {
        let paid_at = Duration::from_nanos(self.slot(key).load(Ordering::Relaxed));
        paid_at.checked_sub(self.started.elapsed() + BURST).map_or(Ok(()), Err)
    }

    fn charge(&self, key: impl Hash) {
        let slot = self.slot(key);
        slot.fetch_max(self.started.elapsed().as_nanos() as u64, Ordering::Relaxed);
        slot.fetch_add(self.interval.as_nanos() as u64, Ordering::Relaxed);
    }

    fn slot(&self, key: impl Hash) -> &AtomicU64 {
        &self.paid_at[self.hasher.hash_one(key) as usize % SLOTS]
    }
}
