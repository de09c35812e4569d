//! The owner's timeline: receipts of all devices, newest first and filtered.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_store::LogId;

use crate::error::Result;
use crate::{Audit, Entry, Event, Output};

const PAGE: usize = 100;
const READ_AT_ONCE: u64 = 256;
/// A filter that matches little still answers soon, and says where to go on.
const MOST_READ: usize = 20_000;

/// Which receipts to list. The default lets all through.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Wanted {
    /// Within any of its names, in any case.
    pub text: String,
    /// Unless empty, one of these.
    pub events: Vec<Event>,
    /// Only those in which something was masked.
    pub masked: bool,
    /// The earliest time. A log is not read past its first receipt that is older.
    pub since: Option<Timestamp>,
}

/// For each log, how many of its receipts are still to be looked at.
#[derive(Serialize, Deserialize)]
pub struct Bookmark(BTreeMap<String, u64>);

/// Part of the timeline. It may be empty though more follows.
#[derive(Serialize, Deserialize)]
pub struct Browsed {
    /// Newest first.
    pub items: Vec<Entry>,
    /// Where the next part begins, if there may be one.
    pub next: Option<Bookmark>,
}

/// One log, read backwards.
struct Tail {
    log: LogId,
    unread: u64,
    read: Vec<Entry>,
}

impl Audit {
    /// The newest receipts, or those from another part's `next` on.
    pub fn browse(&self, wanted: &Wanted, from: Option<&Bookmark>) -> Result<Browsed> {
        let mut tails = Vec::new();
        for log in self.logs() {
            let unread = match from {
                Some(Bookmark(left)) => left.get(&log.id.to_string()).copied().unwrap_or(0),
                None => self.store.count(log.id)?,
            };
            tails.push(Tail { log: log.id, unread, read: Vec::new() });
        }
        let (text, mut items) = (wanted.text.trim().to_lowercase(), Vec::new());
        let is_recent = |entry: &Entry| wanted.since.is_none_or(|since| entry.time >= since);
        for _ in 0..MOST_READ {
            tails.iter_mut().try_for_each(|tail| self.refill(tail))?;
            tails.retain(|tail| tail.read.last().is_some_and(is_recent));
            let newest = tails.iter_mut().max_by_key(|tail| tail.read.last().map(|it| it.time));
            let Some(entry) = newest.filter(|_| items.len() < PAGE).and_then(|it| it.read.pop())
            else {
                break;
            };
            items.extend(Some(entry).filter(|entry| wanted.passes(entry, &text)));
        }
        let left = |tail: &Tail| tail.read.last().map_or(tail.unread, |entry| entry.index + 1);
        let left = BTreeMap::from_iter(tails.iter().map(|tail| (tail.log.to_string(), left(tail))));
        Ok(Browsed { items, next: (!left.is_empty()).then_some(Bookmark(left)) })
    }

    /// Like [`find`](Self::find) for text that went through a clipboard, which changes line ends
    /// and often drops the last. The entry's `output` says which bytes it is for.
    pub fn find_pasted(&self, pasted: &[u8]) -> Result<Option<Entry>> {
        let exact = self.find(&Output::of(pasted))?;
        let (None, Ok(text)) = (&exact, str::from_utf8(pasted)) else { return Ok(exact) };
        let bare = text.replace("\r\n", "\n").trim_end_matches('\n').to_owned();
        let spellings = [format!("{bare}\n"), bare].into_iter();
        let mut spellings = spellings.flat_map(|text| [text.replace('\n', "\r\n"), text]);
        spellings.find_map(|text| self.find(&Output::of(text.as_bytes())).transpose()).transpose()
    }

    fn refill(&self, tail: &mut Tail) -> Result<()> {
        while tail.read.is_empty() && tail.unread > 0 {
            let end = tail.unread.min(self.store.count(tail.log)?);
            tail.unread = end.saturating_sub(READ_AT_ONCE);
            for record in self.store.records(tail.log, tail.unread..end)? {
                tail.read.push(self.entry(&record)?);
            }
        }
        Ok(())
    }
}

impl Wanted {
    fn passes(&self, Entry { receipt: it, .. }: &Entry, lowered: &str) -> bool {
        let is_named = || {
            let event = serde_json::to_value(it.event).ok();
            let event = event.as_ref().and_then(|it| it.as_str()).unwrap_or_default();
            let single = [&it.agent, &it.tool, &it.path, &it.host, &it.sender, &it.rule];
            let lists = it.programs.iter().chain(&it.secrets).chain(it.masked.keys());
            let mut names = single.into_iter().flatten().chain(lists);
            event.contains(&lowered.replace(' ', "_"))
                || names.any(|name| name.to_lowercase().contains(lowered))
        };
        (self.events.is_empty() || self.events.contains(&it.event))
            && (!self.masked || !it.masked.is_empty())
            && (lowered.is_empty() || is_named())
    }
}
