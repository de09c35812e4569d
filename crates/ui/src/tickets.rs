//! Random names for things that can be claimed once, and not for long.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tacita_agent::Failure;
use zeroize::Zeroizing;

/// Only hashes are kept, so the time that a look-up takes says nothing of a ticket.
pub(crate) struct Tickets<T>(Mutex<HashMap<blake3::Hash, (Instant, T)>>);

impl<T> Default for Tickets<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Tickets<T> {
    pub(crate) fn issue(&self, thing: T, life: Duration) -> Result<Zeroizing<String>, Failure> {
        let ticket = random()?;
        self.valid().insert(blake3::hash(ticket.as_bytes()), (Instant::now() + life, thing));
        Ok(ticket)
    }

    pub(crate) fn claim(&self, ticket: &str) -> Option<T> {
        self.valid().remove(&blake3::hash(ticket.as_bytes())).map(|(_, thing)| thing)
    }

    fn valid(&self) -> MutexGuard<'_, HashMap<blake3::Hash, (Instant, T)>> {
        let (mut all, now) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        all.retain(|_, (expiry, _)| now < *expiry);
        all
    }
}

/// 256 bits, in hex.
pub(crate) fn random() -> Result<Zeroizing<String>, Failure> {
    let mut bytes = Zeroizing::new([0; 32]);
    getrandom::fill(&mut *bytes).map_err(|error| {
        Failure::denied(format!("the system gives no randomness: {error}"), "Try again.")
    })?;
    Ok(Zeroizing::new(hex::encode(&bytes[..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_is_good_once_and_only_in_time() {
        let tickets = Tickets::default();
        let fresh = tickets.issue("fresh", Duration::from_secs(3600)).unwrap();
        let stale = tickets.issue("stale", Duration::ZERO).unwrap();
        assert_eq!(tickets.claim(&stale), None);
        assert_eq!(tickets.claim(&fresh), Some("fresh"));
        assert_eq!(tickets.claim(&fresh), None);
    }
}
