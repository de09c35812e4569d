//! Puts a second core on a long request.
//!
//! While the walk goes from the front, a scout searches strings from the back, where a conversation's new text is. All
//! that it leaves is the memo's note of each clean string, so it changes no outcome.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use super::search::Search;
use super::{Found, json};

/// Below this, a thread costs more than it saves.
const SHORTEST_REQUEST: usize = 48 << 10;
/// The walk waits for the scout's last string, and a longer one may be a picture, which is not searched.
const STRING: RangeInclusive<usize> = 128..=32 << 10;
/// How much of a request's end the scout looks at.
const MOST_STRINGS: usize = 16 << 10;

/// Runs `walk` on a `json` that has passed its check.
pub(super) fn scouted(
    search: &mut Search,
    json: &[u8],
    walk: impl FnOnce(&mut Search) -> Found,
) -> Found {
    if json.len() < SHORTEST_REQUEST {
        return walk(search);
    }
    let (own, walked) = (search.clone(), AtomicBool::new(false));
    thread::scope(|scope| {
        // Without a thread the walk does it all.
        let _ = thread::Builder::new().spawn_scoped(scope, || scout(own, json, &walked));
        let found = walk(search);
        walked.store(true, Ordering::Relaxed);
        found
    })
}

fn scout(mut search: Search, json: &[u8], walked: &AtomicBool) {
    let mut strings = std::collections::VecDeque::new();
    for string in json::strings(json).filter(|string| STRING.contains(&string.written.len())) {
        strings.push_back(string);
        if strings.len() > MOST_STRINGS {
            strings.pop_front();
        }
    }
    for string in strings.iter().rev().take_while(|_| !walked.load(Ordering::Relaxed)) {
        if search.plain(&string.decode()).is_err() {
            return;
        }
    }
}
