//! English dates that count from the day of writing.

use jiff::Span;

use super::{Day, Period, Piece, date_of};

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Weekend,
    Month,
    Year,
}

/// Reads the date that starts `pieces`. Returns how many it takes.
pub(super) fn read(pieces: &[Piece<'_>], today: Day) -> Option<(usize, Period)> {
    let word = |at: usize| pieces.get(at).map_or("", |piece| piece.text);
    let (used, unit, offset) = match (word(0), word(1), word(2)) {
        ("today" | "tonight", ..) => (1, Unit::Day, 0),
        ("yesterday", ..) => (1, Unit::Day, -1),
        ("tomorrow", ..) => (1, Unit::Day, 1),
        ("day", "before", "yesterday") => (3, Unit::Day, -2),
        ("day", "after", "tomorrow") => (3, Unit::Day, 2),
        ("last", "night", _) => (2, Unit::Day, -1),
        ("this", "morning" | "afternoon" | "evening", _) => (2, Unit::Day, 0),
        (number, name, "ago") => (3, unit(name)?, -count(number)?),
        // "The last week of June" does not count from today.
        (_, _, "of") => return None,
        (which @ ("last" | "past" | "previous" | "this" | "next" | "on"), name, _) => {
            match (which, weekday(name)) {
                ("next", Some(day)) => {
                    (2, Unit::Day, (day - weekday_of(today) - 1).rem_euclid(7) + 1)
                }
                ("this", Some(day)) => (2, Unit::Day, day - weekday_of(today)),
                (_, Some(day)) => (2, Unit::Day, -(weekday_of(today) - day - 1).rem_euclid(7) - 1),
                ("on", None) => return None,
                ("next", None) => (2, unit(name)?, 1),
                ("this", None) => (2, unit(name)?, 0),
                (_, None) => (2, unit(name)?, -1),
            }
        }
        _ => return None,
    };
    Some((used, shifted(today, unit, offset)?))
}

pub(super) fn is_hint(word: &str) -> bool {
    matches!(
        word,
        "today"
            | "tonight"
            | "yesterday"
            | "tomorrow"
            | "night"
            | "morning"
            | "afternoon"
            | "evening"
    ) || unit(word).is_some()
        || weekday(word).is_some()
}

/// The unit that is `offset` after today's.
fn shifted(today: Day, unit: Unit, offset: i32) -> Option<Period> {
    let monday = today - weekday_of(today) + 7 * offset;
    Some(match unit {
        Unit::Day => Period::day(today + offset),
        Unit::Week => Period { first: monday, last: monday + 6 },
        Unit::Weekend => Period { first: monday + 5, last: monday + 6 },
        Unit::Month => Period::month(date_of(today).checked_add(Span::new().months(offset)).ok()?),
        Unit::Year => Period::year(date_of(today).checked_add(Span::new().years(offset)).ok()?),
    })
}

fn unit(word: &str) -> Option<Unit> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "day" => Unit::Day,
        "week" => Unit::Week,
        "weekend" => Unit::Weekend,
        "month" => Unit::Month,
        "year" => Unit::Year,
        _ => return None,
    })
}

fn count(word: &str) -> Option<i32> {
    const NUMBERS: [&str; 10] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    match word {
        "a" => Some(1),
        "couple" | "of" => Some(2),
        "few" | "several" => Some(3),
        _ => word
            .parse::<u8>()
            .ok()
            .map(i32::from)
            .or_else(|| position(&NUMBERS, word).map(|at| at + 1)),
    }
}

/// Monday is zero.
fn weekday(word: &str) -> Option<i32> {
    position(&["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"], word)
        .or_else(|| position(&["mon", "tue", "wed", "thu", "fri", "sat", "sun"], word))
}

/// 1970 began on a Thursday.
fn weekday_of(day: Day) -> i32 {
    (day + 3).rem_euclid(7)
}

fn position(words: &[&str], word: &str) -> Option<i32> {
    words.iter().zip(0..).find_map(|(known, at)| (*known == word).then_some(at))
}
