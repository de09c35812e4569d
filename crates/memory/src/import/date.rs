//! Dates as people and programs write them. One that could be read two ways, such as 01/02/2024, is refused.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::rfc2822;
use jiff::tz::TimeZone;

use crate::MemoryError;
use crate::error::Result;

const DAYS: [&str; 9] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d-%b-%Y",
    "%Y%m%d",
];
/// Smaller numbers are more likely a year or a spreadsheet's day count than a time in early 1973.
const FEWEST_SECONDS: f64 = 1e8;
const FEWEST_MILLISECONDS: f64 = 1e11;

/// The time that `text` names, or the first of its day. UTC unless it has an offset.
pub fn start_of(field: &'static str, text: &str) -> Result<Timestamp> {
    parse(field, text, Time::MIN)
}

/// The time that `text` names, or the last of its day.
pub fn end_of(field: &'static str, text: &str) -> Result<Timestamp> {
    parse(field, text, Time::MAX)
}

fn parse(field: &'static str, text: &str, time_of_day: Time) -> Result<Timestamp> {
    let text = text.trim();
    let in_utc = |civil: DateTime| TimeZone::UTC.to_timestamp(civil).ok();
    let civil = || text.trim_end_matches(" UTC").replace('/', "-").parse().ok();
    (text.parse().ok())
        .or_else(|| unix(text))
        .or_else(|| in_utc(day(text)?.to_datetime(time_of_day)))
        .or_else(|| in_utc(civil()?))
        .or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok())
        .ok_or(MemoryError::Unexpected {
            field,
            expected: "a date with the year first, such as 2024-03-14 or 2024-03-14T09:30:00Z",
        })
}

fn day(text: &str) -> Option<Date> {
    let text = text.replace(',', "");
    let mut days = DAYS.iter().filter_map(|format| Date::strptime(format, &text).ok());
    days.find(|day| day.year() >= 1000)
}

fn unix(text: &str) -> Option<Timestamp> {
    match text.parse::<f64>().ok()? {
        number if number >= FEWEST_MILLISECONDS => Timestamp::from_millisecond(number as i64).ok(),
        number if number >= FEWEST_SECONDS => Timestamp::from_second(number as i64).ok(),
        _ => None,
    }
}
