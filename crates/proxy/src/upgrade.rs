//! Telling a WebSocket's opening from other requests and replies.

use hyper::HeaderMap;
use hyper::header::UPGRADE;

pub(crate) fn is_websocket(headers: &HeaderMap) -> bool {
    headers.get(UPGRADE).is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"websocket"))
}
