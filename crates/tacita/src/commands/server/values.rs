//! Sizes, lengths of time and dates, as operators write them.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};
use tacita_agent::protocol::end_of;

type Parsed<T> = Result<T, &'static str>;

/// Past this, a date is a slip of the keyboard.
const LONGEST: Duration = Duration::from_secs(100 * 366 * 86_400);

/// A number of bytes, or no limit.
#[derive(Clone, Copy)]
pub(super) struct Quota(pub(super) Option<u64>);

/// A time, or never.
#[derive(Clone, Copy)]
pub(super) struct End(pub(super) Option<Timestamp>);

/// `GB` and its kin count in thousands; `GiB` and a bare `G`, as in `du`, in 1,024s.
pub(super) fn quota(text: &str) -> Parsed<Quota> {
    let text = text.trim().to_lowercase();
    if ["none", "unlimited"].contains(&text.as_str()) {
        return Ok(Quota(None));
    }
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" | "b" | "bytes" => Some(1.0),
        unit => {
            ["k", "m", "g", "t", "p"].into_iter().zip(1..).find_map(|(prefix, power)| {
                match unit.strip_prefix(prefix)? {
                    "b" => Some(1000_f64.powi(power)),
                    "" | "i" | "ib" => Some(1024_f64.powi(power)),
                    _ => None,
                }
            })
        }
    };
    let bytes = number.trim().parse::<f64>().ok().zip(unit).map(|(number, unit)| number * unit);
    (bytes.filter(|bytes| (0.0..i64::MAX as f64).contains(bytes)))
        .map(|bytes| Quota(Some(bytes.round() as u64)))
        .ok_or("write a size such as 500MB or 1.5GiB, or `none`")
}

pub(super) fn length(text: &str) -> Parsed<Duration> {
    let span = text.trim().to_lowercase().parse::<Span>().ok();
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    (length.and_then(|length| Duration::try_from(length).ok()))
        .filter(|length| (Duration::from_secs(1)..LONGEST).contains(length))
        .ok_or("write a length of time such as 30s, 10m, 12h, 7d or 2w")
}

/// A date counts to its end, in UTC.
pub(super) fn end(text: &str) -> Parsed<End> {
    match text.trim().to_lowercase().as_str() {
        "never" | "none" => Ok(End(None)),
        "now" => Ok(End(Some(Timestamp::now()))),
        _ => (length(text).ok().and_then(|length| Timestamp::now().checked_add(length).ok()))
            .or_else(|| end_of("the end", text).ok())
            .map(|time| End(Some(time)))
            .ok_or("write a date with the year first, a length such as 90d, `now` or `never`"),
    }
}
