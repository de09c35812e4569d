//! Scrubs text that may be JSON, so that it still is afterwards.
//!
//! A match in the raw bytes may start inside an escape or be a number. So each string is decoded, scrubbed and
//! encoded again, and so is JSON inside a string, such as a tool call's arguments.

use serde::de::IgnoredAny;
use tacita_scrub::Scrubber;
use zeroize::Zeroizing;

/// Hermes puts this before a message's content when that is JSON.
const HERMES_MARK: &[u8] = b"\0json:";
const PUNCTUATION: &[u8] = b"{}[],: \t\r\n";

/// A line or a cell without its values, or `None` if it has none.
pub(super) fn scrub_record(record: &[u8], stored: &Scrubber) -> Option<Vec<u8>> {
    let plain = scrub_text(record, stored)?;
    let body = record.strip_prefix(HERMES_MARK).unwrap_or(record);
    if !matches!(body.trim_ascii_start().first(), Some(b'{' | b'[')) || !is_json(body) {
        return Some(plain);
    }
    let scrubbed = scrub_tokens(body, stored);
    // What is left spans tokens, so this JSON is itself a secret.
    if scrub_text(&scrubbed, stored).is_some() {
        return Some(plain);
    }
    Some([&record[..record.len() - body.len()], &scrubbed].concat())
}

/// Scrubs each string and number of some lines of JSON, and keeps all else as it is written.
pub(super) fn scrub_tokens(mut json: &[u8], stored: &Scrubber) -> Vec<u8> {
    let mut scrubbed = Vec::with_capacity(json.len());
    while !json.is_empty() {
        let token;
        (token, json) = json.split_at(token_length(json));
        scrubbed.extend_from_slice(scrub_token(token, stored).as_deref().unwrap_or(token));
    }
    scrubbed
}

fn is_json(text: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

pub(super) fn scrub_text(text: &[u8], stored: &Scrubber) -> Option<Vec<u8>> {
    let scrubbed = stored.scrub(text);
    (!scrubbed.findings.is_empty()).then(|| scrubbed.text.into_bytes())
}

fn token_length(json: &[u8]) -> usize {
    if !json.starts_with(b"\"") {
        let ends = |byte: &u8| PUNCTUATION.contains(byte) || *byte == b'"';
        return json.iter().position(ends).unwrap_or(json.len()).max(1);
    }
    let mut at = 1;
    while let Some(&byte) = json.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at.min(json.len())
}

fn scrub_token(token: &[u8], stored: &Scrubber) -> Option<Vec<u8>> {
    if let [_] = token {
        return None;
    }
    let scrubbed = match serde_json::from_slice(token).map(Zeroizing::<String>::new) {
        Ok(text) => scrub_record(text.as_bytes(), stored)?,
        // A number, or a string with half a surrogate pair.
        Err(_) => match scrub_text(token, stored)? {
            scrubbed if is_json(&scrubbed) => return Some(scrubbed),
            scrubbed => scrubbed,
        },
    };
    serde_json::to_vec(&String::from_utf8_lossy(&scrubbed)).ok()
}
