//! Private keys in PEM, OpenSSH and PGP armour.

use super::alphabet::{Alphabet, BASE64, LETTERS, UPPER};
use super::language;
use super::probe::{Candidate, Grip, Probe};
use crate::Form;

const DASHES: &str = "-----";
const LABEL: Alphabet = UPPER.and(" ");
const BODY: Alphabet = BASE64.and("=");
/// What source code, comments and diffs put between the lines of a key.
const JOINERS: &[u8] = b" \t\r\n\"'`,;+.\\#>*-()|";
const LONGEST_JOIN: usize = 96;
/// An Ed25519 key, the smallest, has 64.
const SHORTEST_BODY: usize = 60;
/// Without the closing line, only lines of this length are taken for part of the key.
const FULL_LINE: usize = 40;
const HEADERS: [&str; 5] = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:"];

/// Examines the `BEGIN` at `at`.
pub(super) fn examine(probe: &mut Probe<'_>, at: usize) {
    if probe.behind(at, DASHES.len()) != DASHES.as_bytes() {
        return;
    }
    let start = at - DASHES.len();
    probe.claim(start, Grip::Firm);
    let Some(end) = private_label(probe, at).and_then(|body| key_end(probe, body)) else { return };
    let (value, form) = probe.unescape(start..end, &[Form::Json, Form::Url]);
    probe.report(Candidate {
        span: start..end,
        kind: "private_key".into(),
        value,
        form,
        strong: true,
    });
}

fn private_label(probe: &Probe<'_>, at: usize) -> Option<usize> {
    let end = probe.run(at, &LABEL, 48);
    language::contains(probe.slice(at..end), "PRIVATE KEY").then(|| probe.word(end, DASHES))?
}

/// The end of the closing line, or of the last full line of a key that was cut short.
fn key_end(probe: &Probe<'_>, mut at: usize) -> Option<usize> {
    let mut length = 0;
    let mut last_full_line = None;
    let mut short_lines = 0;
    while short_lines <= 3 {
        let (line, is_closing) = next_line(probe, at);
        if is_closing {
            let end = private_label(probe, line).filter(|_| length >= SHORTEST_BODY);
            return last_full_line.map(|cut| end.unwrap_or(cut));
        }
        if length == 0 && probe.any_word(line, &HEADERS).is_some() {
            at = (line..line + 128).find(|&at| matches!(probe.unit(at).byte, b'\n' | 0))?;
            continue;
        }
        at = line;
        while let unit = probe.unit(at)
            && BODY.has(unit.byte)
        {
            at = unit.end;
        }
        length += at - line;
        let is_full = at - line >= FULL_LINE;
        // An OpenSSH key opens with a line that is mostly zeros.
        if is_full
            && (last_full_line.is_some() || language::randomness(probe.slice(line..at)) > 0.0)
        {
            last_full_line = Some(at);
        }
        if at == line || length < FULL_LINE && !is_gutter(probe.slice(line..at)) {
            break;
        }
        short_lines = if is_full { 0 } else { short_lines + 1 };
    }
    last_full_line.filter(|_| length >= SHORTEST_BODY)
}

/// A line number that a viewer put in front, or the prefix of a string literal.
fn is_gutter(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit) || text == b"b"
}

/// The start of the next line's content, and whether that is the `END` of the armour.
fn next_line(probe: &Probe<'_>, from: usize) -> (usize, bool) {
    let mut at = from;
    for _ in 0..LONGEST_JOIN {
        if probe.word(at, "-----END ").is_some() {
            return (at + DASHES.len(), true);
        }
        let unit = probe.unit(at);
        let starts_line = unit.byte == b'+' && LETTERS.has(probe.at(unit.end));
        if starts_line || !JOINERS.contains(&unit.byte) {
            break;
        }
        at = unit.end;
    }
    (at, false)
}
