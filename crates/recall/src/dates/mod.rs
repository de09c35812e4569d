//! Finding the days that a text names, as "7 May 2023", "2023-05-07" or "last Sunday".

mod absolute;
mod relative;

use std::ops::RangeInclusive;

use jiff::civil::{Date, date};

use crate::text::{Folded, Token};

/// Days since 1970, in UTC.
pub(crate) type Day = i32;

const EPOCH: Date = date(1970, 1, 1);
/// The most periods taken from one text.
const MOST: usize = 128;

/// Consecutive days, with both ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Period {
    pub(crate) first: Day,
    pub(crate) last: Day,
}

/// A run of digits or of letters, and what separates it from the next.
#[derive(Clone, Copy)]
struct Piece<'a> {
    text: &'a str,
    gap: &'a str,
}

/// The periods that a text written `today` names. A date without a year is taken in each of `years`.
pub(crate) fn periods(text: &Folded, today: Day, years: RangeInclusive<i16>) -> Vec<Period> {
    let pieces = pieces(text);
    let mut found = Vec::new();
    let mut at = 0;
    while at < pieces.len() && found.len() < MOST {
        let previous = at.checked_sub(1).map(|previous| pieces[previous]);
        if let Some((used, readings)) = absolute::read(previous, &pieces[at..]) {
            found.extend(
                readings.into_iter().flatten().flat_map(|date| date.periods(years.clone())),
            );
            at += used;
        } else if let Some((used, period)) = relative::read(&pieces[at..], today) {
            found.push(period);
            at += used;
        } else {
            at += 1;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Whether a token can be what makes a date. A text with no such token names none.
pub(crate) fn is_hint(token: Token<'_>) -> bool {
    match token {
        Token::Word(word) | Token::Gram(word) => absolute::is_hint(word) || relative::is_hint(word),
        Token::Link(..) | Token::Whole(_) => false,
    }
}

/// The day of a Unix time, kept within the years that a calendar can do sums on.
pub(crate) fn day_of(seconds: i64) -> Day {
    seconds.div_euclid(86_400).clamp(-500_000, 2_000_000) as Day
}

pub(crate) fn year_of(day: Day) -> i16 {
    date_of(day).year()
}

fn date_of(day: Day) -> Date {
    EPOCH.saturating_add(jiff::SignedDuration::from_hours(24 * i64::from(day)))
}

impl Period {
    pub(crate) fn days(self) -> i32 {
        self.last - self.first + 1
    }

    fn day(day: Day) -> Self {
        Self { first: day, last: day }
    }

    fn between(first: Date, last: Date) -> Self {
        let day = |date: Date| day_of(date.duration_since(EPOCH).as_secs());
        Self { first: day(first), last: day(last) }
    }

    fn month(of: Date) -> Self {
        Self::between(of.first_of_month(), of.last_of_month())
    }

    fn year(of: Date) -> Self {
        Self::between(of.first_of_year(), of.last_of_year())
    }
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::with_capacity(text.len() / 4);
    let mut rest = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    while let Some(first) = rest.chars().next() {
        let end = match first {
            '0'..='9' => rest.find(|c: char| !c.is_ascii_digit()),
            'a'..='z' => rest.find(|c: char| !c.is_ascii_lowercase()),
            _ => Some(first.len_utf8()),
        };
        let (text, tail) = rest.split_at(end.unwrap_or(rest.len()));
        let (gap, tail) = tail.split_at(tail.find(char::is_alphanumeric).unwrap_or(tail.len()));
        pieces.push(Piece { text, gap });
        rest = tail;
    }
    pieces
}
