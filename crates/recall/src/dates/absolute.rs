//! Dates that name their month or year.

use std::ops::RangeInclusive;

use jiff::civil::Date;

use super::{Period, Piece};

/// A year, a month or a day.
#[derive(Clone, Copy)]
pub(super) struct Named {
    year: Option<i16>,
    month: Option<i8>,
    day: Option<i8>,
}

/// How many pieces a date takes, and what it can mean: `3/4/2024` has two readings.
type Reading = (usize, [Option<Named>; 2]);

impl Named {
    pub(super) fn periods(self, years: RangeInclusive<i16>) -> impl Iterator<Item = Period> {
        self.year.map_or(years, |year| year..=year).filter_map(move |year| {
            let date = Date::new(year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok()?;
            Some(match (self.month, self.day) {
                (None, _) => Period::year(date),
                (_, None) => Period::month(date),
                _ => Period::between(date, date),
            })
        })
    }
}

/// Reads the date that starts `pieces`, which is not empty.
pub(super) fn read(previous: Option<Piece<'_>>, pieces: &[Piece<'_>]) -> Option<Reading> {
    let one = |(used, named)| (used, [Some(named), None]);
    if !pieces[0].text.starts_with(|c: char| c.is_ascii_digit()) {
        return month_first(previous, pieces).map(one);
    }
    // The end of an identifier, as in "nas-02 may be down".
    let is_joined = previous
        .is_some_and(|piece| piece.text.is_ascii() && !piece.gap.contains(char::is_whitespace));
    let worded =
        || day_first(pieces).or_else(|| year_alone(previous, pieces)).filter(|_| !is_joined);
    numeric(pieces).or_else(|| east_asian(pieces).or_else(worded).map(one))
}

pub(super) fn is_hint(word: &str) -> bool {
    let letters = word.trim_matches(|c: char| c.is_ascii_digit());
    year(word).is_some()
        || month_name(letters).is_some()
        || matches!(word, "年" | "月" | "년" | "월")
}

/// `2023-05-07`, `2023/05`, `7.5.2023`, `5/7/2023`.
fn numeric(pieces: &[Piece<'_>]) -> Option<Reading> {
    let [a, b, rest @ ..] = pieces else { return None };
    if !matches!(a.gap, "-" | "/" | ".") {
        return None;
    }
    let c = rest.first().filter(|_| b.gap == a.gap);
    let full = |year, m: &Piece<'_>, d: &Piece<'_>| {
        Some(Named { year: Some(year), month: Some(month(m.text)?), day: Some(day(d.text)?) })
    };
    match (year(a.text), c) {
        (Some(year), Some(c)) => Some((3, [Some(full(year, b, c)?), None])),
        (year @ Some(_), None) if a.gap != "." => {
            Some((2, [Some(Named { year, month: Some(month(b.text)?), day: None }), None]))
        }
        (None, Some(c)) => {
            let year = year(c.text)?;
            let readings = [full(year, b, a), full(year, a, b).filter(|_| a.gap != ".")];
            readings.iter().any(Option::is_some).then_some((3, readings))
        }
        _ => None,
    }
}

/// `2023年5月7日` or `2023년 5월 7일`, or a part of either.
fn east_asian(pieces: &[Piece<'_>]) -> Option<(usize, Named)> {
    let mut used = 0;
    let mut field = |units: &[&str]| match &pieces[used..] {
        [number, unit, ..] if units.contains(&unit.text) => {
            used += 2;
            number.text
        }
        _ => "",
    };
    let named = Named {
        year: year(field(&["年", "년"])),
        month: month(field(&["月", "월"])),
        day: day(field(&["日", "号", "일"])),
    };
    (named.year.is_some() || named.month.is_some()).then_some((used, named))
}

/// `7 May`, `7th of May, 2023`, `7 de mayo de 2023`.
fn day_first(pieces: &[Piece<'_>]) -> Option<(usize, Named)> {
    let day = day(pieces[0].text)?;
    let at = skip(pieces, skip(pieces, 1, ORDINALS), LINKS);
    let month = month_name(pieces.get(at)?.text)?;
    Some(with_year(pieces, at + 1, month, Some(day)))
}

/// `May 7th, 2023`, `May 2023`, `in May`.
fn month_first(previous: Option<Piece<'_>>, pieces: &[Piece<'_>]) -> Option<(usize, Named)> {
    let month = month_name(pieces[0].text)?;
    let at = skip(pieces, 1, &["the"]);
    if let Some(day) = pieces.get(at).and_then(|piece| day(piece.text)) {
        return Some(with_year(pieces, skip(pieces, at + 1, ORDINALS), month, Some(day)));
    }
    let (used, named) = with_year(pieces, 1, month, None);
    // Many a month is also a name or a word.
    (named.year.is_some() || introduces_date(previous)).then_some((used, named))
}

/// `in 2023`, but not `port 2023`.
fn year_alone(previous: Option<Piece<'_>>, pieces: &[Piece<'_>]) -> Option<(usize, Named)> {
    let year = year(pieces[0].text).filter(|_| introduces_date(previous))?;
    Some((1, Named { year: Some(year), month: None, day: None }))
}

fn with_year(pieces: &[Piece<'_>], used: usize, month: i8, day: Option<i8>) -> (usize, Named) {
    let at = skip(pieces, used, LINKS);
    let year = pieces.get(at).and_then(|piece| year(piece.text));
    (if year.is_some() { at + 1 } else { used }, Named { year, month: Some(month), day })
}

const ORDINALS: &[&str] = &["st", "nd", "rd", "th", "er"];
const LINKS: &[&str] = &["of", "de"];

fn skip(pieces: &[Piece<'_>], at: usize, words: &[&str]) -> usize {
    at + usize::from(pieces.get(at).is_some_and(|piece| words.contains(&piece.text)))
}

fn introduces_date(previous: Option<Piece<'_>>) -> bool {
    previous.is_some_and(|piece| {
        matches!(
            piece.text,
            "in" | "during"
                | "of"
                | "since"
                | "until"
                | "early"
                | "mid"
                | "late"
                | "last"
                | "next"
                | "en"
                | "im"
        )
    })
}

fn year(text: &str) -> Option<i16> {
    text.parse().ok().filter(|year| text.len() == 4 && (1900..2100).contains(year))
}

fn month(text: &str) -> Option<i8> {
    text.parse().ok().filter(|month| text.len() <= 2 && (1..=12).contains(month))
}

fn day(text: &str) -> Option<i8> {
    text.parse().ok().filter(|day| text.len() <= 2 && (1..=31).contains(day))
}

/// In English, French, German, Spanish, Italian and Portuguese, without accents.
fn month_name(word: &str) -> Option<i8> {
    Some(match word {
        "january" | "jan" | "janvier" | "januar" | "enero" | "gennaio" | "janeiro" => 1,
        "february" | "feb" | "fevrier" | "februar" | "febrero" | "febbraio" | "fevereiro" => 2,
        "march" | "mar" | "mars" | "marz" | "marzo" | "marco" => 3,
        "april" | "apr" | "avril" | "abril" | "aprile" => 4,
        "may" | "mai" | "mayo" | "maggio" | "maio" => 5,
        "june" | "jun" | "juin" | "juni" | "junio" | "giugno" | "junho" => 6,
        "july" | "jul" | "juillet" | "juli" | "julio" | "luglio" | "julho" => 7,
        "august" | "aug" | "aout" | "agosto" => 8,
        "september" | "sep" | "sept" | "septembre" | "septiembre" | "settembre" | "setembro" => 9,
        "october" | "oct" | "octobre" | "oktober" | "octubre" | "ottobre" | "outubro" => 10,
        "november" | "nov" | "novembre" | "noviembre" | "novembro" => 11,
        "december" | "dec" | "decembre" | "dezember" | "diciembre" | "dicembre" | "dezembro" => 12,
        _ => return None,
    })
}
