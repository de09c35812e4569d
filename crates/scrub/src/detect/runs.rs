//! Finds long runs of token characters: the anchors of prefixed tokens and of base64.

use wide::u8x16;

use super::alphabet::{ANY_BASE64, Alphabet};
use super::probe::{Grip, Pass};
use super::{encoded, tokens};

/// Every token starts with at least this many bytes of `RUN`.
const SHORTEST: usize = 20;
const WINDOW: usize = 64;
/// What tokens and the escapes in them are made of.
const RUN: Alphabet = ANY_BASE64.and(".:~%\\");

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    let tail = tail_start(text);
    let mut at = from;
    while let Some(start) = next_run(text, at).filter(|&start| start < tail) {
        at = walk(pass, start);
    }
    // The last run may yet grow long enough.
    at = at.max(tail);
    while at < text.len() {
        at = walk(pass, at);
    }
    pass.hold(tail, Grip::Loose);
    tail.max(from)
}

/// Examines the anchors in the run at `start`, and returns a position after it.
fn walk(pass: &mut Pass<'_>, start: usize) -> usize {
    let text = pass.text;
    let mut tokens_from = start;
    let mut previous = start.checked_sub(1).map_or(0, |at| text[at]);
    let mut after_escape = start + 6;
    for (at, &byte) in (start..).zip(&text[start..]) {
        if !RUN.has(byte) {
            return tokens_from.max(at + 1);
        }
        if matches!(previous, b'\\' | b'%') {
            after_escape = at + 6;
        }
        let may_start =
            !ANY_BASE64.has(previous) || (at < after_escape && follows_escape_mark(text, at));
        if may_start && encoded::may_start(&text[at..]) {
            let is_decoded = pass.is_decoded;
            pass.examine(at, |probe| encoded::examine(probe, at, is_decoded));
        }
        if tokens::may_start(&text[at..]) && at >= tokens_from {
            tokens_from = pass.examine(at, |probe| tokens::examine(probe, at));
        }
        previous = byte;
    }
    text.len()
}

fn follows_escape_mark(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., b'\\', _] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _])
}

/// The start of the last run, or of its last bytes. A name with its colon is no part of a token.
fn tail_start(text: &[u8]) -> usize {
    let continues = |&at: &usize| match text[..=at] {
        [.., before, b':'] => before.is_ascii_digit(),
        _ => RUN.has(text[at]),
    };
    (0..text.len()).rev().take(SHORTEST).take_while(continues).last().unwrap_or(text.len())
}

/// The first position from `at` that starts `SHORTEST` bytes of a run.
fn next_run(text: &[u8], mut at: usize) -> Option<usize> {
    while at + SHORTEST <= text.len() {
        let mut starts = match text[at..].first_chunk() {
            Some(window) => members(window),
            None => {
                text[at..].iter().rev().fold(0, |bits, &byte| bits << 1 | u64::from(RUN.has(byte)))
            }
        };
        for shift in [1, 2, 4, 8, SHORTEST - 16] {
            starts &= starts >> shift;
        }
        if starts != 0 {
            return Some(at + starts.trailing_zeros() as usize);
        }
        at += WINDOW - SHORTEST + 1;
    }
    None
}

/// One bit for each byte of `window` that is in `RUN`.
fn members(window: &[u8; WINDOW]) -> u64 {
    window.as_chunks().0.iter().rev().fold(0, |bits, &lanes| {
        let bytes = u8x16::from_array(lanes);
        let letters = within(bytes | u8x16::splat(0x20), b'a', b'z');
        let known = letters | within(bytes, b'-', b':');
        let all =
            b"%+\\_~".iter().fold(known, |all, &byte| all | bytes.simd_eq(u8x16::splat(byte)));
        bits << 16 | u64::from(all.to_bitmask())
    })
}

fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let distance = bytes - u8x16::splat(low);
    distance.min(u8x16::splat(high - low)).simd_eq(distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_code_knows_the_same_bytes_as_the_alphabet() {
        for byte in 0..=u8::MAX {
            let mut window = [b' '; WINDOW];
            let place = usize::from(byte) % WINDOW;
            window[place] = byte;
            assert_eq!(members(&window), u64::from(RUN.has(byte)) << place, "{byte}");
        }
    }
}
