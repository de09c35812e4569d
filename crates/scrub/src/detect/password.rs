//! Recognises the passwords that people choose, which are seldom random.

use super::alphabet::{Alphabet, LETTERS};
use super::language::{self, contains, is_one_of, parts};
use super::name::COINCIDENCES;

/// What identifiers, versions and paths are made of. Anything else is a symbol.
const PLAIN: Alphabet = LETTERS.and("_-./: ");
/// The symbols that people add to please a password policy.
const FAVOURITES: &[u8] = b"!@#$%^&*?+=~";
const NOUNS: [&str; 6] = ["pass", "pwd", "secret", "token", "key", "auth"];

/// Words that a number follows in the names of algorithms, encodings and types.
#[rustfmt::skip]
const TECHNICAL: &[&str] = &[
    "aes", "arg", "argon", "base", "blake", "bytes", "char", "cp", "ec", "ed", "es", "field", "float", "hmac", "hs",
    "http", "int", "ipv", "iso", "latin", "md", "oauth", "param", "pbkdf", "pkcs", "python", "rfc", "rs", "rsa", "sha",
    "ssl", "tls", "uint", "utf", "uuid", "v", "varchar", "win", "x",
];

/// Words that sentences have and generated passphrases lack.
#[rustfmt::skip]
const GRAMMAR: &[&str] = &[
    "and", "are", "been", "before", "can", "cannot", "does", "for", "from", "has", "have", "must", "not", "phrase",
    "please", "put", "required", "see", "set", "should", "that", "the", "this", "use", "used", "was", "when", "will",
    "with", "without", "you",
];

/// How much a value looks like a chosen password.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// `hunter2`: a password if something is surely being set to it.
    Faint,
    /// `Winter2031`.
    Fair,
    /// `Winter2031!`.
    Clear,
}

pub(super) fn likeness(value: &[u8]) -> Likeness {
    let count = |test: fn(&u8) -> bool| value.iter().filter(|byte| test(byte)).count();
    let (lower, upper, digits) =
        (count(u8::is_ascii_lowercase), count(u8::is_ascii_uppercase), count(u8::is_ascii_digit));
    if is_passphrase(value) {
        return Likeness::Faint;
    }
    if !(7..=64).contains(&value.len())
        || lower + upper < 3
        || !value.iter().all(u8::is_ascii_graphic)
    {
        return Likeness::None;
    }

    let is_mixed = lower > 0 && upper > 0;
    let symbols = count(|&byte| !PLAIN.has(byte));
    if symbols > count(|byte| FAVOURITES.contains(byte)) {
        // Brackets and the like belong to code and patterns, or else to a random password.
        return if is_mixed && language::randomness(value) > if digits > 0 { 12.0 } else { 30.0 } {
            Likeness::Fair
        } else {
            Likeness::None
        };
    }
    if symbols > 0 {
        let has_inner_symbol = !PLAIN.spells(&value[1..value.len() - 1]);
        return match (digits > 0, has_inner_symbol && is_mixed) {
            _ if is_format(value) => Likeness::None,
            (true, _) => Likeness::Clear,
            (false, true) => Likeness::Faint,
            (false, false) => Likeness::None,
        };
    }
    let names_a_secret = parts(value).any(is_about_secrets);
    let is_disguised = is_mixed && digits >= 3 && is_leet(value);
    if digits == 0
        || is_technical(value) && !is_disguised
        || names_a_secret && digits < 2 && !is_leet(value)
    {
        Likeness::None
    } else if is_mixed && (digits >= 2 || is_leet(value)) || is_word_and_number(value) {
        Likeness::Fair
    } else if lower == 0 && value.contains(&b'_') || value.contains(&b':') {
        Likeness::None
    } else {
        Likeness::Faint
    }
}

/// `apikey` and `password`, but not `monkey`.
fn is_about_secrets(word: &[u8]) -> bool {
    NOUNS.iter().any(|noun| contains(word, noun)) && !is_one_of(word, COINCIDENCES)
}

/// Four or more unrelated words, joined in one way.
fn is_passphrase(value: &[u8]) -> bool {
    let is_plain_word = |word: &[u8]| {
        (3..=10).contains(&word.len())
            && word[0].is_ascii_alphabetic()
            && word[1..].iter().all(u8::is_ascii_lowercase)
            && !is_one_of(word, GRAMMAR)
            && !is_about_secrets(word)
    };
    b" -_".iter().any(|joiner| {
        let words = || value.split(|byte| byte == joiner);
        (4..=10).contains(&words().count())
            && words().all(is_plain_word)
            // Capitals between spaces make a sentence or a title.
            && (*joiner != b' ' || !value.iter().any(u8::is_ascii_uppercase))
            && language::randomness(value) < 0.0
    })
}

fn is_word_and_number(value: &[u8]) -> bool {
    let mut parts = parts(value);
    value.len() >= 8
        && parts.next().is_some_and(|word| word.len() >= 5 && word[0].is_ascii_lowercase())
        && parts.next().is_some_and(|number| number.len() >= 2 && number[0].is_ascii_digit())
        && parts.next().is_none()
}

fn is_format(value: &[u8]) -> bool {
    value.starts_with(b"+") && value.ends_with(b"+")
        || value.windows(2).any(|two| two == b"%s") && language::randomness(value) < 10.0
}

fn is_technical(value: &[u8]) -> bool {
    let words = || parts(value).filter(|part| part[0].is_ascii_alphanumeric());
    let is_version =
        value.windows(3).any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']));
    let is_numbered =
        |(word, next): (&[u8], &[u8])| next[0].is_ascii_digit() && is_one_of(word, TECHNICAL);
    is_version
        || words().zip(words().skip(1)).any(is_numbered) && language::randomness(value) < 12.0
}

/// Whether a digit stands for a letter inside a word.
fn is_leet(value: &[u8]) -> bool {
    value.windows(3).any(|three| {
        matches!(three, [b'A'..=b'Z' | b'a'..=b'z', b'0' | b'1' | b'3' | b'4', b'a'..=b'z'])
    })
}
