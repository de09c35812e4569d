//! Finds the words and signs that may announce a secret.

use std::sync::LazyLock;

use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};

use super::probe::{Pass, Probe};
use super::{armour, kubernetes, named, positions, qr};

// Vector search compares no more bytes than its shortest mark has, and slows down past 32 marks.
// Two searches, for the short and for the long, are faster than one.

#[rustfmt::skip]
const SHORT: [&str; 13] = ["key", "Key", "KEY", "pwd", "Pwd", "PWD", "_pw", "_PW", "://", r":\/", " -u", " -p", " -a"];

#[rustfmt::skip]
const LONG: [&str; 30] = [
    "token", "Token", "TOKEN", "secret", "Secret", "SECRET", "pass", "Pass", "PASS", "auth", "Auth", "AUTH",
    "credential", "Credential", "CREDENTIAL", "bearer", "Bearer", "BEARER", "Basic ", "sig=", "Signature=",
    "ciphertext", "%3A%2F", "--user", "IDENTIFIED", "identified ", "ata:", "ata\":", "BEGIN", qr::LEAD,
];
const LONGEST: usize = 11;

static SEARCHERS: LazyLock<[Prefilter; 2]> = LazyLock::new(|| {
    [&SHORT[..], &LONG]
        .map(|marks| Prefilter::new(MatchKind::LeftmostFirst, marks).expect("no mark is empty"))
});

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    for searcher in &*SEARCHERS {
        let mut at = from;
        while let Some(found) = searcher.find(text, Span::from(at..text.len())) {
            pass.examine(found.start, |probe| examine(probe, &text[found.range()], found.start));
            at = found.start + 1;
        }
    }
    text.len().saturating_sub(LONGEST - 1).max(from)
}

fn examine(probe: &mut Probe<'_>, mark: &[u8], at: usize) {
    match mark {
        [b':' | b'%', ..] => positions::url_password(probe, at),
        [b' ' | b'-', ..] => positions::option(probe, at),
        [b'I' | b'i', ..] => positions::sql_user(probe, at),
        [b'a', b't', ..] => kubernetes::examine(probe, at),
        [b'_', ..] if !probe.at(at + mark.len()).is_ascii_alphabetic() => {
            named::examine(probe, at + 1)
        }
        [b'_', ..] => {}
        [b'#', ..] => qr::examine(probe, at),
        b"BEGIN" => armour::examine(probe, at),
        _ => named::examine(probe, at),
    }
}
