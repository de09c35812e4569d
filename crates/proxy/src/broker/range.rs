//! Range requests, which could otherwise fetch a value a few bytes at a time.
//!
//! The broker asks for a margin more on each side, so that it sees any value that the range touches. It hands the
//! range over only if there is none: a placeholder would shift the bytes after it.

use std::ops::Range;

use hyper::header::{CONTENT_RANGE, HeaderValue, RANGE};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Method};

use super::Refusal;
use super::sieve::MARGIN;

const EXTRA: u64 = MARGIN as u64;

/// The one range that a client asked for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wanted {
    From { first: u64, last: Option<u64> },
    Last(u64),
}

/// What to hand over of a partial response.
pub(super) struct Slice {
    /// Offsets in the response's body. Empty if the range lies past the resource's end.
    pub(super) kept: Range<u64>,
    pub(super) content_range: HeaderValue,
}

impl Wanted {
    /// Reads a request's range, and widens it in the request.
    pub(super) fn widen(head: &mut Parts) -> Result<Option<Self>, Refusal> {
        let mut ranges = head.headers.get_all(RANGE).iter();
        // Other methods have no ranges in HTTP, and some APIs use the header to page.
        let (&Method::GET, Some(range)) = (&head.method, ranges.next()) else { return Ok(None) };
        let wanted =
            Self::parse(range).filter(|_| ranges.next().is_none()).ok_or(Refusal::Range)?;
        let wider = match wanted {
            Self::From { first, last } => {
                let last = last.map(|last| last.saturating_add(EXTRA).to_string());
                format!("bytes={}-{}", first.saturating_sub(EXTRA), last.unwrap_or_default())
            }
            Self::Last(count) => format!("bytes=-{}", count.saturating_add(EXTRA)),
        };
        head.headers.insert(RANGE, HeaderValue::try_from(wider).map_err(|_| Refusal::Range)?);
        Ok(Some(wanted))
    }

    fn parse(range: &HeaderValue) -> Option<Self> {
        match range.to_str().ok()?.strip_prefix("bytes=")?.split_once('-')? {
            ("", count) => Some(Self::Last(count.parse().ok()?)),
            (first, "") => Some(Self::From { first: first.parse().ok()?, last: None }),
            (first, last) => {
                let (first, last) = (first.parse().ok()?, last.parse().ok()?);
                (first <= last).then_some(Self::From { first, last: Some(last) })
            }
        }
    }

    /// Finds the range in a 206 response. `None` unless the server sent the margins too.
    pub(super) fn locate(self, headers: &HeaderMap) -> Option<Slice> {
        let (sent, size) = content_range(headers)?;
        let (start, end) = match self {
            Self::From { first, last } => (first, last.map_or(size, |last| last.saturating_add(1))),
            Self::Last(count) => (size.saturating_sub(count), size),
        };
        if start >= size {
            return Some(Slice {
                kept: 0..0,
                content_range: format!("bytes */{size}").try_into().ok()?,
            });
        }
        // A server may send less than it was asked for.
        let end = end.min(if sent.end == size { size } else { sent.end.saturating_sub(EXTRA) });
        if sent.start > start.saturating_sub(EXTRA) || end <= start {
            return None;
        }
        let content_range = format!("bytes {start}-{}/{size}", end - 1).try_into().ok()?;
        Some(Slice { kept: start - sent.start..end - sent.start, content_range })
    }
}

/// The part that was sent, and the size of the whole.
fn content_range(headers: &HeaderMap) -> Option<(Range<u64>, u64)> {
    let (part, size) =
        headers.get(CONTENT_RANGE)?.to_str().ok()?.strip_prefix("bytes ")?.split_once('/')?;
    let (first, last) = part.split_once('-')?;
    Some((first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?, size.parse().ok()?))
}
