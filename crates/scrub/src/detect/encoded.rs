//! Looks inside base64, and at the base64 next to an AWS key id.

use std::ops::Range;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use zeroize::Zeroizing;

use super::alphabet::{ANY_BASE64, BASE32, BASE64};
use super::probe::{AHEAD, Candidate, Grip, Probe};
use super::{Search, language, sieve};
use crate::Form;

/// This many characters must decode to text before the rest is read.
const HEAD: usize = sieve::SHORTEST_RUN;
/// The line lengths of `openssl base64`, `base64` and their kin.
const WRAPS: [usize; 3] = [60, 64, 76];
const AWS_SECRET: usize = 40;
const AWS_NEIGHBOURHOOD: usize = 200;

const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
    .with_decode_padding_mode(DecodePaddingMode::Indifferent)
    .with_decode_allow_trailing_bits(true);
const STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, LENIENT);
const URL_SAFE: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, LENIENT);

/// Decodes either alphabet, padded or not.
pub(super) fn decode(text: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(vec![0; base64::decoded_len_estimate(text.len())]);
    let length = decode_into(text, &mut bytes)?;
    bytes.truncate(length);
    Some(bytes)
}

pub(super) fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'))
}

/// Examines the base64 that starts at `start`.
pub(super) fn examine(probe: &mut Probe<'_>, start: usize, is_decoded: bool) {
    probe.claim(start, Grip::Loose);
    aws_secret(probe, start);
    if is_decoded || !starts_text(probe, start) || continues_wrapped(probe, start) {
        return;
    }
    probe.claim(start, Grip::Firm);
    let lines = lines(probe, start);
    if probe.is_starved() {
        return;
    }

    let mut joined = Zeroizing::new(Vec::with_capacity(lines.iter().map(Range::len).sum()));
    lines.iter().for_each(|line| joined.extend_from_slice(probe.slice(line.clone())));
    let usable = joined.len() - usize::from(joined.len() % 4 == 1);
    let Some(decoded) = decode(&joined[..usable]) else { return };
    for hit in Search::decoded(probe.detector, &decoded) {
        let first = place(&lines, hit.span.start as usize * 4 / 3);
        let mut end = place(&lines, (hit.span.end as usize * 4).div_ceil(3) - 1) + 1;
        if hit.span.end as usize == decoded.len() {
            end = probe.skip(end, b"=", 2);
        }
        probe.report(Candidate {
            span: first..end,
            kind: hit.kind,
            value: hit.value,
            form: Form::Base64,
            strong: hit.strong,
        });
    }
}

fn decode_into(text: &[u8], bytes: &mut [u8]) -> Option<usize> {
    let engine = if memchr::memchr2(b'-', b'_', text).is_some() { &URL_SAFE } else { &STANDARD };
    engine.decode_slice(text, bytes).ok()
}

/// Text in UTF-8 or UTF-16 counts, and so does a stray byte or two.
fn starts_text(probe: &Probe<'_>, start: usize) -> bool {
    let end = probe.run(start, &ANY_BASE64, HEAD);
    let mut head = [0; HEAD / 4 * 3];
    let written = probe.slice(start..end);
    written.len() == HEAD
        // Each four characters of encoded ASCII start with one of these.
&& written[4..].iter().step_by(4).all(|first| matches!(first, b'A'..=b'f'))
        && sieve::is_dense(written)
        && decode_into(written, &mut head).is_some()
        && head[3..].iter().all(|&byte| byte == 0 || is_text(&[byte]))
}

/// Whether `start` is on a later line of wrapped base64, which is read from its first.
fn continues_wrapped(probe: &Probe<'_>, start: usize) -> bool {
    let behind = probe.behind(start, 128);
    let gap = &behind[behind.trim_ascii_end().len()..];
    let previous = match behind.strip_suffix(br"\n") {
        Some(_) => start - 2,
        None if gap.contains(&b'\n') => start - gap.len(),
        None => return false,
    };
    let line = probe.run_back(previous, &ANY_BASE64, 80);
    let line = line + usize::from(probe.follows_escape(line + 1));
    WRAPS.contains(&previous.saturating_sub(line)) && starts_text(probe, line)
}

/// The lines of the base64 at `start`, without padding.
fn lines(probe: &Probe<'_>, mut start: usize) -> Vec<Range<usize>> {
    let mut lines = Vec::new();
    loop {
        let end = probe.run(start, &ANY_BASE64, AHEAD);
        lines.push(start..end);
        match probe.line_break(end) {
            Some(next) if WRAPS.contains(&(end - start)) => start = probe.skip_spaces(next),
            _ => return lines,
        }
    }
}

/// The position of the character with this `index` in the joined `lines`.
fn place(lines: &[Range<usize>], index: usize) -> usize {
    let mut left = index;
    let found = lines.iter().find_map(|line| {
        let here = (left < line.len()).then_some(line.start + left);
        left = left.saturating_sub(line.len());
        here
    });
    found.expect("each decoded byte came from one of the lines")
}

fn aws_secret(probe: &mut Probe<'_>, start: usize) {
    let end = probe.run(start, &BASE64, AWS_SECRET + 1);
    let is_unfinished = probe.is_starved();
    if end - start != AWS_SECRET && !is_unfinished {
        return;
    }
    let is_key_id = |id: &[u8]| matches!(&id[..4], b"AKIA" | b"ASIA") && BASE32.spells(id);
    if !probe.behind(start, AWS_NEIGHBOURHOOD).windows(20).any(is_key_id) {
        return;
    }
    if end - start >= HEAD {
        probe.tighten();
    }
    let value = probe.slice(start..end);
    let is_mixed =
        value.iter().any(u8::is_ascii_uppercase) && value.iter().any(u8::is_ascii_lowercase);
    if is_mixed && !ANY_BASE64.has(probe.at(end)) && language::is_strong(value) {
        probe.report(Candidate::plain("aws_secret", start..end, value));
    }
}
