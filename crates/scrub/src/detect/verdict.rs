//! Weighs a value against the clue that led to it.

use std::ops::Range;

use super::alphabet::{Alphabet, LETTERS};
use super::literal::{Literal, TOKEN};
use super::name::{Name, Noun, Promise};
use super::password::{self, Likeness};
use super::probe::{Candidate, Probe};
use super::{Threshold, encoded, language, lookalike};
use crate::Form;

/// Some vendors join an id and a secret with one of these.
const JOINED_TOKEN: Alphabet = TOKEN.and(":|");
const SHORTEST_PASSWORD: usize = 6;
const SHORTEST_KEY: usize = 12;
const SHORTEST_VAGUE_KEY: usize = 20;

/// What a value that looks like a chosen password is worth, beside any randomness.
const PASSWORD_BITS: f32 = 24.0;
/// What a value must make up for when it is only near a name, and again when the name is vague.
const DOUBT_BITS: f32 = 8.0;

#[derive(Clone, Copy)]
pub(super) enum Clue<'a> {
    Name(&'a Name, Tie),
    /// A place that only a password takes, with the kind to report.
    Position(&'static str),
}

/// How surely a value belongs to a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tie {
    Assigned,
    /// It follows in a sentence, a list or a call.
    Beside,
}

/// Reads the value at `at`, reports it if it is a secret, and then returns its end.
pub(super) fn report(probe: &mut Probe<'_>, at: usize, clue: Clue<'_>) -> Option<usize> {
    let (threshold, is_password) = match clue {
        Clue::Name(name, _) => {
            (threshold(probe, name)?, matches!(name.noun, Noun::Password | Noun::Secret))
        }
        Clue::Position(_) => (Threshold::default(), true),
    };
    let end = Literal::read(probe, at, is_password).and_then(|literal| {
        let candidate = weigh(probe, &literal, clue, threshold)?;
        probe.report(candidate);
        Some(literal.span.end)
    });
    probe.release();
    end
}

/// Whether `value`, in a place that only a password takes, is a real one.
pub(super) fn is_password(value: &[u8]) -> bool {
    value.len() >= SHORTEST_PASSWORD
        && password_bits(value, Likeness::Faint) >= f32::from(Threshold::default().0)
        && !lookalike::is_lookalike(value)
}

/// Whether `value` is a user and a password in base64, as in Basic authentication.
pub(super) fn is_encoded_login(value: &[u8]) -> bool {
    encoded::decode(value).filter(|login| encoded::is_text(login)).is_some_and(|login| {
        let mut halves = login.splitn(2, |&byte| byte == b':');
        let (user, password) = (halves.next().unwrap_or_default(), halves.next());
        password.is_some_and(|password| is_password(password) || language::is_strong(user))
    })
}

/// `None` if the generic rule is off and nothing but the name speaks for the value.
fn threshold(probe: &Probe<'_>, name: &Name) -> Option<Threshold> {
    probe.detector.generic.or_else(|| {
        let is_position =
            name.is_parameter(probe) || name.is_option(probe) || probe.before(name.start) == b';';
        (is_position || name.noun == Noun::Auth).then(Threshold::default)
    })
}

fn weigh(
    probe: &Probe<'_>,
    literal: &Literal,
    clue: Clue<'_>,
    threshold: Threshold,
) -> Option<Candidate> {
    let written = probe.slice(literal.span.clone());
    let is_code = || !literal.is_quoted && is_code(probe, &literal.span);
    if written.len() < SHORTEST_PASSWORD
        || is_plain_name(written)
        || probe.is_starved()
        || is_code()
    {
        return None;
    }
    let (value, form) = probe.unescape(literal.span.clone(), escapes(probe, literal, clue));
    let (kind, bits) = match clue {
        Clue::Position(kind) => (kind, password_bits(&value, Likeness::Faint)),
        Clue::Name(name, tie) => {
            (kind_of(name.noun), named_bits(probe, literal, &value, name, tie)?)
        }
    };
    let hides_stand_in = || encoded::decode(&value).is_some_and(|text| is_encoded_stand_in(&text));
    let is_secret =
        bits >= f32::from(threshold.0) && !lookalike::is_lookalike(&value) && !hides_stand_in();
    is_secret.then(|| Candidate {
        span: literal.span.clone(),
        kind: kind.into(),
        strong: language::is_strong(&value),
        value,
        form,
    })
}

fn kind_of(noun: Noun) -> &'static str {
    match noun {
        Noun::Password => "password",
        Noun::Key => "key",
        Noun::Token | Noun::Auth | Noun::Scheme => "token",
        Noun::Secret | Noun::Signature | Noun::Ciphertext => "secret",
    }
}

/// The escapes that the place of a value gives meaning to. Elsewhere they are its own characters.
fn escapes(probe: &Probe<'_>, literal: &Literal, clue: Clue<'_>) -> &'static [Form] {
    match clue {
        Clue::Name(name, _) if name.is_parameter(probe) => &[Form::Url, Form::Json],
        _ if probe.follows_escape(literal.span.start) => &[Form::Url, Form::Json],
        _ if probe.before(literal.span.start) == b'>' => &[Form::Html],
        _ if language::contains(probe.slice(literal.span.clone()), "&amp;") => &[Form::Html],
        _ => &[Form::Json],
    }
}

fn is_code(probe: &Probe<'_>, span: &Range<usize>) -> bool {
    let value = probe.slice(span.clone());
    let is_subscript = || value.contains(&b'[') || value.contains(&b'(');
    value.ends_with(b":")
        || matches!(probe.at(span.end), b'"' | b'\'') && is_subscript()
        || lookalike::is_expression(value)
}

/// Most values are a few short words, which need no closer look.
fn is_plain_name(value: &[u8]) -> bool {
    let is_short_word = |word: &[u8]| word.len() < 10 && word.iter().all(u8::is_ascii_lowercase);
    value.split(|byte| b"._".contains(byte)).all(is_short_word)
}

fn named_bits(
    probe: &Probe<'_>,
    literal: &Literal,
    value: &[u8],
    name: &Name,
    tie: Tie,
) -> Option<f32> {
    let promise = name.promise(probe)?;
    if name.noun == Noun::Auth && is_encoded_login(value) {
        return Some(f32::INFINITY);
    }
    // A package or a folder named after authentication, and its commit or checksum.
    let names_a_package = probe.behind(name.end, 4).eq_ignore_ascii_case(b"auth");
    if value.len() == 40 && names_a_package && lookalike::is_hex(value) {
        return None;
    }
    // A bare word among other code is a variable far more often than a password.
    let may_be_variable = !literal.is_quoted
        && value.iter().all(|&byte| LETTERS.has(byte) || byte == b'_')
        && (value.contains(&b'_')
            || matches!(probe.at(literal.span.end), b',' | b';' | b')')
                && probe.before(name.start) != b';');
    let needed = match (name.noun, tie) {
        (Noun::Password | Noun::Secret, _) if may_be_variable => Likeness::Fair,
        (Noun::Password, Tie::Assigned) => Likeness::Faint,
        (Noun::Password, Tie::Beside) | (Noun::Secret, Tie::Assigned) => Likeness::Fair,
        _ => Likeness::Clear,
    };
    let doubt =
        DOUBT_BITS * f32::from(u8::from(tie == Tie::Beside) + u8::from(promise == Promise::Vague));

    let is_amid_code = !literal.is_quoted
        && !stands_alone(probe, name, literal)
        && value.iter().any(|byte| b"()[]{}|,;".contains(byte));
    if is_amid_code {
        return None;
    }
    let is_promising = match promise {
        Promise::Private => !(name.noun == Noun::Key && name.is_parameter(probe)),
        Promise::Qualified => {
            value.iter().any(|byte| b"!@#$".contains(byte))
                && (literal.is_quoted || stands_alone(probe, name, literal))
        }
        Promise::Vague => false,
    };
    if is_promising
        && password::likeness(value) >= needed
        && !(name.noun == Noun::Secret && is_resource_name(value))
    {
        return Some(PASSWORD_BITS + language::randomness(value).max(0.0));
    }
    if name.noun == Noun::Password {
        return (tie == Tie::Assigned || !lookalike::is_hex(value))
            .then(|| password_bits(value, Likeness::Clear) - doubt);
    }
    is_key_shaped(value, name.noun, promise, tie, literal.is_quoted)
        .then(|| language::randomness(value) - doubt)
}

/// Whether the name and the value have their line to themselves, as in a file of settings.
fn stands_alone(probe: &Probe<'_>, name: &Name, literal: &Literal) -> bool {
    let lead = probe.line_behind(name.start, 32).trim_ascii();
    matches!(lead, b"" | b"-" | b"export" | b"ENV") && probe.at(literal.span.end) <= b' '
}

fn is_key_shaped(value: &[u8], noun: Noun, promise: Promise, tie: Tie, is_quoted: bool) -> bool {
    let is_hex = lookalike::is_hex(value);
    let is_uuid = is_hex && value.contains(&b'-');
    let has_words = || {
        value.split(|byte| b"-_./".contains(byte)).any(|part| LETTERS.spells(part) && is_word(part))
    };
    match promise {
        _ if value.len() < SHORTEST_KEY || !value.iter().all(u8::is_ascii_graphic) => false,
        Promise::Private if tie == Tie::Beside => {
            JOINED_TOKEN.spells(value) && (is_quoted || !is_uuid) && value.len() >= 16
        }
        Promise::Private => JOINED_TOKEN.spells(value) || is_generated_password(value),
        _ if noun == Noun::Token && lookalike::is_base58_address(value) => false,
        Promise::Qualified if tie == Tie::Assigned && !JOINED_TOKEN.spells(value) => {
            is_generated_password(value)
        }
        Promise::Qualified => {
            JOINED_TOKEN.spells(value) && value.len() >= 16 && !(is_uuid && noun == Noun::Key)
        }
        Promise::Vague if noun == Noun::Token && tie == Tie::Assigned => {
            TOKEN.spells(value) && value.len() >= 16
        }
        Promise::Vague => {
            TOKEN.spells(value) && value.len() >= SHORTEST_VAGUE_KEY && !is_hex && !has_words()
        }
    }
}

fn is_generated_password(value: &[u8]) -> bool {
    let share = |test: fn(&u8) -> bool| {
        value.iter().filter(|byte| test(byte)).count() as f32 / value.len() as f32
    };
    password::likeness(value) > Likeness::None
        || value.len() >= 32
            && share(u8::is_ascii_digit) > 0.0
            && share(u8::is_ascii_alphanumeric) > 0.5
            && language::randomness(value) > 60.0
}

fn is_word(text: &[u8]) -> bool {
    language::parts(text)
        .next()
        .is_some_and(|first| first.len() == text.len() && language::is_long_word(first))
}

/// `db-credentials-2031`: what a secret is called in a cluster or a vault.
fn is_resource_name(value: &[u8]) -> bool {
    !value.iter().any(|byte| !TOKEN.has(*byte))
        && value.iter().any(|byte| b"-_/".contains(byte))
        && language::randomness(value) < 0.0
}

fn password_bits(value: &[u8], needed: Likeness) -> f32 {
    let randomness = language::randomness(value);
    if password::likeness(value) >= needed {
        PASSWORD_BITS + randomness.max(0.0)
    } else if value.len() >= 8 && TOKEN.spells(value)
        || value.len() >= 16 && value.iter().all(u8::is_ascii_graphic)
    {
        randomness
    } else {
        f32::NEG_INFINITY
    }
}

/// Base64 looks random whatever it holds, so text inside it is judged instead.
fn is_encoded_stand_in(text: &[u8]) -> bool {
    text.len() >= SHORTEST_PASSWORD && encoded::is_text(text) && lookalike::is_stand_in(text)
}
