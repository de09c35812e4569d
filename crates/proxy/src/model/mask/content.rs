//! Chooses how a body is read. What it holds counts for more than what it claims, since clients mislabel.

use super::chat::Chat;
use super::edit::{self, Edit};
use super::intact::{self, Place};
use super::search::Search;
use super::walk::{Thinking, Walk};
use super::{Found, ahead, json, multipart, url};
use crate::model::Refusal;

pub(super) fn body(search: &mut Search, content_type: &str, body: &[u8]) -> Found {
    let essence = essence(content_type);
    if body.is_empty() {
        Ok(Vec::new())
    } else if essence.starts_with("multipart/") {
        multipart::body(
            search,
            parameter(content_type, "boundary").ok_or(Refusal::BadMultipart)?,
            body,
        )
    } else if essence == "application/json" || essence.ends_with("+json") {
        json::check(body)?;
        ahead::scouted(search, body, |search| {
            Walk::new(search, body, Thinking::DROP_TAINTED).document(Place::Request)
        })
    } else {
        file(search, content_type, body)
    }
}

/// A body that need not be JSON, or one part of a multipart body.
pub(super) fn file(search: &mut Search, content_type: &str, bytes: &[u8]) -> Found {
    let essence = essence(content_type);
    if str::from_utf8(bytes).is_err() {
        return binary(search, &essence, bytes);
    }
    if let Some(edits) = json_lines(search, bytes)? {
        return Ok(edits);
    }
    let mut edits = Chat::default().withhold(bytes, true);
    search.count(edits.len())?;
    edits.append(&mut match essence.as_str() {
        "application/x-www-form-urlencoded" => url::form(search, bytes)?,
        _ => search.text(bytes, 1)?,
    });
    Ok(edits)
}

/// A mask would corrupt a picture or a recording, and other binary data may hide anything.
fn binary(search: &mut Search, essence: &str, bytes: &[u8]) -> Found {
    if !intact::is_binary(essence.as_bytes()) {
        return Err(Refusal::NotUtf8);
    }
    if search.plain(bytes)?.iter().any(Edit::is_known) {
        Err(Refusal::Unmaskable)
    } else {
        Ok(Vec::new())
    }
}

/// `None` unless `bytes` is nothing but JSON values, as a batch file is.
fn json_lines(search: &mut Search, bytes: &[u8]) -> Result<Option<Vec<Edit>>, Refusal> {
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some(length) = json::opening(&bytes[at..]) {
        let walk = Walk::new(search, &bytes[at..at + length], Thinking::DROP_TAINTED);
        edits.extend(edit::shift(walk.document(Place::Request)?, at));
        at += length;
    }
    Ok(bytes[at..].trim_ascii().is_empty().then_some(edits))
}

fn essence(content_type: &str) -> String {
    content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn parameter<'a>(content_type: &'a str, name: &str) -> Option<&'a str> {
    let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
    let (_, value) = parameters.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
    Some(value.trim().trim_matches('"')).filter(|value| !value.is_empty())
}
