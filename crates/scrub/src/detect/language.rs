//! Tells random strings from words and identifiers.
//!
//! Entropy cannot: `getElementsByTagName` has as many different characters as a key of its length.
//! Instead a string is priced twice, in bits: as words and numbers that a person joined, and as
//! characters drawn by chance. The difference is the evidence that chance made it.

use super::alphabet::HEX;

/// For each two letters, the bits that each next one costs, with `_` for the edge of a word.
/// Made by `examples/spelling.rs`.
const SPELLING: &[u8; 27 * 27 * ROW] = include_bytes!("spelling.txt");
/// Two letters, a space, 27 hexadecimal digits and a line end.
const ROW: usize = 31;

const WORD_BITS: f32 = 2.0;
const NUMBER_BITS: f32 = 5.0;
const DIGIT_BITS: f32 = 3.8;
const SEPARATOR_BITS: f32 = 2.0;
const SYMBOL_BITS: f32 = 9.0;
/// No letter costs more on average, since people also write abbreviations.
const DEAREST_LETTER_BITS: f32 = 8.0;

/// Words that mark a made-up value, even amid random characters.
const STAND_IN_MARKS: [&str; 10] = [
    "example",
    "redacted",
    "placeholder",
    "changeme",
    "xxxxxx",
    "******",
    "dummy",
    "sample",
    "deadbeef",
    "notreal",
];

/// The evidence in bits that chance made `value`. Words and identifiers fall below zero.
pub(super) fn randomness(value: &[u8]) -> f32 {
    let written: f32 = parts(value).map(written_bits).sum();
    written - value.len() as f32 * alphabet_size(value).log2()
}

/// Whether `value` is too random to be an ordinary word anywhere.
pub(super) fn is_strong(value: &[u8]) -> bool {
    value.len() >= 16 && randomness(value) >= 24.0 && !is_filler(value)
}

/// Whether what follows a vendor's prefix is neither a name nor a stand-in.
pub(super) fn is_token_body(body: &[u8]) -> bool {
    !is_filler(body) && (randomness(body) > 0.0 || !parts(body).any(is_long_word))
}

/// Whether `value` was typed to fill a space: repeated or counted characters, or `EXAMPLE`.
pub(super) fn is_filler(value: &[u8]) -> bool {
    let is_predictable = |four: &&[u8]| {
        let step = |at: usize| {
            four[at + 1].to_ascii_lowercase().wrapping_sub(four[at].to_ascii_lowercase())
        };
        step(2) <= 1 && (step(1) <= 1 || step(0) <= 1) || four[..2] == four[2..]
    };
    let predictable = value.windows(4).filter(is_predictable).count();
    let repeats = (1..=value.len() / 2)
        .take(16)
        .any(|period| value[period..] == value[..value.len() - period]);
    predictable * 5 >= value.len() * 2
        || repeats
        || STAND_IN_MARKS.iter().any(|mark| contains(value, mark))
}

/// Whether `text` holds `word` in any case.
pub(super) fn contains(text: &[u8], word: &str) -> bool {
    let (word, first) = (word.as_bytes(), word.as_bytes()[0] | 0x20);
    text.windows(word.len())
        .any(|window| window[0] | 0x20 == first && window.eq_ignore_ascii_case(word))
}

/// Whether `word` is among `words`, in any case.
pub(super) fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
}

/// Splits `text` into words, numbers and single other bytes, in any case style.
pub(super) fn parts(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let count = |from: usize, test: fn(&u8) -> bool| {
            text[from..].iter().take_while(|byte| test(byte)).count()
        };
        let length = match text {
            [] => return None,
            [b'0'..=b'9', ..] => count(0, u8::is_ascii_digit),
            [b'A'..=b'Z', b'A'..=b'Z', ..] => {
                let capitals = count(0, u8::is_ascii_uppercase);
                capitals - usize::from(text.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
            [b'A'..=b'Z' | b'a'..=b'z', ..] => 1 + count(1, u8::is_ascii_lowercase),
            _ => 1,
        };
        text.split_off(..length)
    })
}

/// Whether `part` has four letters or more, spelled as words are.
pub(super) fn is_long_word(part: &[u8]) -> bool {
    part.len() >= 4
        && part[0].is_ascii_alphabetic()
        && spelling_bits(part) < 4.2 * (part.len() + 1) as f32
}

fn written_bits(part: &[u8]) -> f32 {
    match part[0] {
        b'0'..=b'9' => NUMBER_BITS + DIGIT_BITS * part.len() as f32,
        b'A'..=b'Z' | b'a'..=b'z' => {
            WORD_BITS + spelling_bits(part).min(DEAREST_LETTER_BITS * part.len() as f32 + 1.0)
        }
        b' ' | b'-' | b'.' | b'/' | b':' | b'_' => SEPARATOR_BITS,
        0x80.. => 0.0,
        _ => SYMBOL_BITS,
    }
}

fn spelling_bits(word: &[u8]) -> f32 {
    let (mut first, mut second, mut bits) = (0, 0, 0);
    for third in word.iter().map(|letter| usize::from(letter & 0x1f)).chain([0]) {
        bits +=
            char::from(SPELLING[(first * 27 + second) * ROW + 3 + third]).to_digit(16).unwrap_or(0);
        (first, second) = (second, third);
    }
    bits as f32
}

/// The size of the smallest usual alphabet from which `value` could have been drawn.
fn alphabet_size(value: &[u8]) -> f32 {
    if value.iter().all(|&byte| HEX.has(byte.to_ascii_lowercase()) || byte == b'-') {
        return 16.0;
    }
    let size = |test: fn(&u8) -> bool, size: f32| if value.iter().any(test) { size } else { 0.0 };
    size(u8::is_ascii_lowercase, 26.0)
        + size(u8::is_ascii_uppercase, 26.0)
        + size(u8::is_ascii_digit, 10.0)
        + size(|byte| !byte.is_ascii_alphanumeric(), 2.0)
        + size(|byte| !byte.is_ascii_alphanumeric() && !b"+/-_=.".contains(byte), 16.0)
}
