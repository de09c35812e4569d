//! The data of a Kubernetes Secret, whose entries may have any name.

use super::alphabet::{Alphabet, URL};
use super::language::{self, contains};
use super::literal::Literal;
use super::probe::{BEHIND, Candidate, Probe};
use super::{encoded, lookalike, verdict};
use crate::Form;

const ENTRY: Alphabet = URL.and(".");
const MOST_ENTRIES: usize = 128;

/// Examines the `data` or `stringData` whose `ata` is at `at`.
pub(super) fn examine(probe: &mut Probe<'_>, at: usize) {
    let start = probe.run_back(at, &URL, 16);
    let is_encoded = match probe.slice(start..at) {
        b"d" => true,
        b"stringD" => false,
        _ => return,
    };
    let Some(mut line) = probe.line_break(probe.skip(at + "ata".len(), b"\": {", 4)) else {
        return;
    };
    if !may_be_secret(probe.behind(start, BEHIND - 16), is_encoded) {
        return;
    }

    let depth = probe.line_behind(start, 64).iter().take_while(|&&byte| byte == b' ').count();
    for _ in 0..MOST_ENTRIES {
        let name = probe.skip_spaces(line);
        if name - line <= depth {
            return;
        }
        let name_end = probe.run(probe.skip(name, b"\"", 1), &ENTRY, 128);
        if let Some(value) = probe.any_word(name_end, &[": ", "\": "]) {
            entry(probe, value, is_encoded);
            probe.release();
        }
        line = probe.line_end(name, 8192) + 1;
    }
}

/// `kubectl` prints the kind after the data, so data straight after the version may be a Secret's.
fn may_be_secret(before: &[u8], is_encoded: bool) -> bool {
    let mut lines = before
        .rsplit(|&byte| byte == b'\n')
        .skip(1)
        .take_while(|line| !line.starts_with(b"---"))
        .peekable();
    if is_encoded && lines.peek().is_some_and(|line| contains(line, "apiVersion")) {
        return true;
    }
    let kind = lines.find(|line| language::parts(line).any(|part| part == b"kind"));
    kind.is_some_and(|line| {
        language::parts(line)
            .filter(|part| part[0].is_ascii_alphabetic())
            .eq([&b"kind"[..], b"Secret"])
    })
}

fn entry(probe: &mut Probe<'_>, at: usize, is_encoded: bool) -> Option<()> {
    let span = Literal::read(probe, at, true)?.span;
    let written = probe.slice(span.clone());
    let mut candidate = Candidate::plain("kubernetes", span, written);
    if is_encoded {
        let decoded = encoded::decode(written)?;
        if encoded::is_text(&decoded) {
            (candidate.value, candidate.form) = (decoded, Form::Base64);
        } else if !written.ends_with(b"=") || lookalike::is_hex(written) {
            return None;
        }
    }
    candidate.strong = language::is_strong(&candidate.value);
    verdict::is_password(candidate.value.trim_ascii_end()).then(|| probe.report(candidate))
}
