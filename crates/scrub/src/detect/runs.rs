//! Walks long runs of token characters, for prefixed tokens and for base64.

use std::ops::Range;

use super::alphabet::ANY_BASE64;
use super::probe::{Grip, Pass};
use super::sieve::{RUN, SHORTEST_RUN};
use super::{encoded, tokens};

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    let is_run = |byte: &&u8| RUN.has(**byte);
    let (mut walked, mut tokens_from) = (from, from);
    // The first run may have had its lead already, and the last may yet grow long enough.
    for lead in [from].into_iter().chain(pass.leads.runs.iter().copied()).chain([text.len()]) {
        if lead >= walked {
            let start = lead - text[walked..lead].iter().rev().take_while(is_run).count();
            walked = lead + text[lead..].iter().take_while(is_run).count();
            tokens_from = find_tokens(pass, start.max(tokens_from)..walked);
            find_base64(pass, start..walked);
        }
    }
    let tail = tail_start(text);
    pass.hold(tail, Grip::Loose);
    tail.max(from)
}

/// Returns where the next token may start.
fn find_tokens(pass: &mut Pass<'_>, mut run: Range<usize>) -> usize {
    while let Some(at) = tokens::next_prefix(pass.text, run.clone()) {
        run.start = pass.examine(at, |probe| tokens::examine(probe, at));
    }
    run.start
}

fn find_base64(pass: &mut Pass<'_>, run: Range<usize>) {
    let (text, is_decoded) = (pass.text, pass.is_decoded);
    let mut at = run.start;
    while at < run.end {
        let end = at + text[at..run.end].iter().take_while(|&&byte| ANY_BASE64.has(byte)).count();
        let start = match &text[..at] {
            [.., b'\\'] => at + if text[at] == b'u' { 5 } else { 1 },
            [.., b'%'] => at + 2,
            [.., before] if ANY_BASE64.has(*before) => end,
            _ => at,
        };
        if start < end && (end - start >= SHORTEST_RUN || end == text.len()) {
            pass.examine(at, |probe| encoded::examine(probe, start, is_decoded));
        }
        at = end + 1;
    }
}

/// The start of the last run, or of its last bytes. A name with its colon is no part of a token.
fn tail_start(text: &[u8]) -> usize {
    let continues = |&at: &usize| match text[..=at] {
        [.., before, b':'] => before.is_ascii_digit(),
        _ => RUN.has(text[at]),
    };
    (0..text.len()).rev().take(SHORTEST_RUN).take_while(continues).last().unwrap_or(text.len())
}
