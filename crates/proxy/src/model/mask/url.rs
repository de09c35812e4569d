//! Percent-encoded text: paths, queries and forms.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Found;
use super::edit::{self, Edit, Escape};
use super::search::Search;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-').remove(b'.');

/// A path or a query, in which a placeholder must itself be encoded.
pub(super) fn target(search: &mut Search, text: &[u8]) -> Found {
    let encode =
        |edit: Edit| Edit { text: utf8_percent_encode(&edit.text, RESERVED).to_string(), ..edit };
    Ok(form(search, text)?.into_iter().map(encode).collect())
}

/// Searched both decoded and as it stands, since not every client encodes what it should.
pub(super) fn form(search: &mut Search, text: &[u8]) -> Found {
    let mut decoded = Vec::with_capacity(text.len());
    let mut copied = 0;
    for (at, byte) in escapes(text) {
        decoded.extend(text[copied..at].iter().map(plus_as_space));
        decoded.push(byte);
        copied = at + 3;
    }
    decoded.extend(text[copied..].iter().map(plus_as_space));

    let escapes = escapes(text).map(|(at, _)| Escape { written: at..at + 3, length: 1 });
    let mut edits = edit::lift(search.plain(&decoded)?, escapes);
    if decoded != text {
        edits.append(&mut search.plain(text)?);
    }
    Ok(edits)
}

fn escapes(text: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    memchr::memchr_iter(b'%', text).filter_map(|at| {
        let mut byte = [0];
        hex::decode_to_slice(text.get(at + 1..at + 3)?, &mut byte).ok()?;
        Some((at, byte[0]))
    })
}

fn plus_as_space(byte: &u8) -> u8 {
    if *byte == b'+' { b' ' } else { *byte }
}
