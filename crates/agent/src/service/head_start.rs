//! Hashes a request while it is being masked. Up to its first mask, what is sent is what came.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use tacita_audit::{Output, OutputHasher};

const STEP: usize = 16 << 10;
/// Below this, a thread costs more than it saves.
const SHORTEST: usize = 48 << 10;

/// The hash's state after each step through the original.
pub(super) struct HeadStart<'a> {
    original: &'a [u8],
    states: Vec<OutputHasher>,
}

impl<'a> HeadStart<'a> {
    /// Hashes as much of `original` as there is time for during `work`.
    pub(super) fn during<T>(original: &'a [u8], work: impl FnOnce() -> T) -> (Self, T) {
        let done = AtomicBool::new(false);
        let hash = || {
            let steps = original.chunks_exact(STEP).take_while(|_| !done.load(Ordering::Relaxed));
            let states = steps.scan(OutputHasher::default(), |hasher, step| {
                hasher.update(step);
                Some(hasher.clone())
            });
            states.collect()
        };
        thread::scope(|scope| {
            let hashing = (original.len() >= SHORTEST)
                .then(|| thread::Builder::new().spawn_scoped(scope, hash));
            let outcome = work();
            done.store(true, Ordering::Relaxed);
            let states = hashing.and_then(|hashing| hashing.ok()?.join().ok()).unwrap_or_default();
            (Self { original, states }, outcome)
        })
    }

    /// The same as `Output::of(sent)`.
    pub(super) fn output_of(self, sent: &[u8]) -> Output {
        let steps = self.original.chunks(STEP).zip(sent.chunks(STEP)).zip(self.states);
        let shared = steps.take_while(|((came, goes), _)| came == goes).zip(1..).last();
        let (mut hasher, steps) =
            shared.map(|((_, state), steps)| (state, steps)).unwrap_or_default();
        hasher.update(&sent[steps * STEP..]);
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_that_of_what_is_sent_wherever_it_differs() {
        let mut random = fastrand::Rng::with_seed(1);
        let original: Vec<u8> = (0..5 * STEP + 7).map(|_| random.u8(..)).collect();
        for at in [0, STEP - 1, STEP, 3 * STEP + 1, 5 * STEP, original.len()] {
            for rest in [&[][..], b"{{SECRET:KEY}}", &original[at..], &original[1..]] {
                let sent = [&original[..at], rest].concat();
                let (start, ()) = HeadStart::during(&original, || {
                    thread::sleep(std::time::Duration::from_millis(2))
                });
                assert_eq!(start.output_of(&sent), Output::of(&sent), "{at}");
            }
        }
    }
}
