//! Uploads (RFC 2046, 5.1). Every byte between the delimiters is searched.

use memchr::memmem;

use super::search::Search;
use super::{Found, content, edit};
use crate::model::Refusal;

pub(super) fn body(search: &mut Search, boundary: &str, body: &[u8]) -> Found {
    if !search.plain(boundary.as_bytes())?.is_empty() {
        return Err(Refusal::Unmaskable);
    }
    let delimiter = format!("\r\n--{boundary}");
    let finder = memmem::Finder::new(&delimiter);
    // The first delimiter needs no line end before it.
    let (mut edits, mut at) = match body.strip_prefix(&delimiter.as_bytes()[2..]) {
        Some(_) => (Vec::new(), delimiter.len() - 2),
        None => {
            let preamble = finder.find(body).ok_or(Refusal::BadMultipart)?;
            (content::file(search, "", &body[..preamble])?, preamble + delimiter.len())
        }
    };
    while !body[at..].starts_with(b"--") {
        let length = finder.find(&body[at..]).ok_or(Refusal::BadMultipart)?;
        edits.extend(edit::shift(part(search, &body[at..at + length])?, at));
        at += length + delimiter.len();
    }
    edits.extend(edit::shift(content::file(search, "", &body[at..])?, at));
    Ok(edits)
}

/// `part` starts with the end of its delimiter's line.
fn part(search: &mut Search, part: &[u8]) -> Found {
    let start = memmem::find(part, b"\r\n\r\n").ok_or(Refusal::BadMultipart)? + 4;
    let headers = str::from_utf8(&part[..start]).map_err(|_| Refusal::BadMultipart)?;
    let mut content_type = "";
    for (name, value) in headers.lines().filter_map(|line| line.split_once(':')) {
        let is_plain =
            ["7bit", "8bit", "binary", "identity"].contains(&&*value.trim().to_lowercase());
        match name.trim().to_ascii_lowercase().as_str() {
            "content-type" => content_type = value,
            "content-transfer-encoding" | "content-encoding" if !is_plain => {
                return Err(Refusal::BadMultipart);
            }
            _ => {}
        }
    }
    let mut edits = search.plain(headers.as_bytes())?;
    edits.extend(edit::shift(content::file(search, content_type, &part[start..])?, start));
    Ok(edits)
}
