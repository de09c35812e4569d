//! Finds the words and signs that may announce a secret.

use std::sync::LazyLock;

use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};

use super::probe::{Pass, Probe};
use super::{armour, kubernetes, named, positions};

type Examiner = fn(&mut Probe<'_>, usize);

/// No mark starts another. Vector search stays fast up to about this many.
const MARKS: [(&[&str], Examiner); 6] = [
    (
        &[
            "key",
            "Key",
            "KEY",
            "token",
            "Token",
            "TOKEN",
            "secret",
            "Secret",
            "SECRET",
            "pass",
            "Pass",
            "PASS",
            "pwd",
            "Pwd",
            "PWD",
            "auth",
            "Auth",
            "AUTH",
            "credential",
            "Credential",
            "CREDENTIAL",
            "bearer",
            "Bearer",
            "Basic ",
            "sig=",
            "Signature=",
            "ciphertext",
        ],
        named::examine,
    ),
    (&["://", r":\/", "%3A%2F"], positions::url_password),
    (&[" -u", " -p", " -a", "--user"], positions::option),
    (&["IDENTIFIED", "identified "], positions::sql_user),
    (&["ata:", "ata\":"], kubernetes::examine),
    (&["BEGIN"], armour::examine),
];
const LONGEST_MARK: usize = 11;

static SEARCHER: LazyLock<Prefilter> = LazyLock::new(|| {
    let marks: Vec<_> = MARKS.iter().flat_map(|(marks, _)| *marks).collect();
    Prefilter::new(MatchKind::LeftmostFirst, &marks).expect("no mark is empty")
});

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    let mut at = from;
    while let Some(found) = SEARCHER.find(text, Span::from(at..text.len())) {
        let is_found = |mark: &&str| mark.as_bytes() == &text[found.range()];
        if let Some((_, examine)) = MARKS.iter().find(|(marks, _)| marks.iter().any(is_found)) {
            pass.examine(found.start, |probe| examine(probe, found.start));
        }
        at = found.start + 1;
    }
    text.len().saturating_sub(LONGEST_MARK - 1).max(from)
}
