//! The parts of a request or result that scrubbing would break, and that hold no readable text.

use serde_json::{Map, Value};

/// Fields that go to the provider's server and not to its model, or that the provider has sealed.
const PROTOCOL: &[&str] = &[
    "extra_headers",
    "extra_query",
    "encrypted_content",
    "thought_signature",
    "thoughtSignature",
    "redactedContent",
];

/// What to leave as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intact {
    /// Images, sound and the like, where a chance match would corrupt the file.
    Media,
    /// Also what a provider signed: it refuses a request in which that has changed.
    MediaAndProtocol,
}

/// The fields of one object that are left as they are.
pub(super) struct Kept {
    own: &'static [&'static str],
    protocol: &'static [&'static str],
}

impl Kept {
    pub(super) fn contains(&self, key: &str) -> bool {
        self.own.contains(&key) || self.protocol.contains(&key)
    }
}

impl Intact {
    pub(super) fn fields_of(self, fields: &Map<String, Value>) -> Kept {
        let media: &[&str] = if holds_media(fields) { &["data"] } else { &[] };
        match self {
            Self::Media => Kept { own: media, protocol: &[] },
            Self::MediaAndProtocol => {
                Kept { own: signed_fields(fields).unwrap_or(media), protocol: PROTOCOL }
            }
        }
    }
}

/// Whether `text` is nothing but a `data:` URL of a binary file.
pub(super) fn is_media_url(text: &str) -> bool {
    let parts = text.strip_prefix("data:").and_then(|url| url.split_once(";base64,"));
    parts.is_some_and(|(media_type, data)| is_binary(media_type) && is_base64(data))
}

fn holds_media(fields: &Map<String, Value>) -> bool {
    let text = |key: &str| fields.get(key).and_then(Value::as_str);
    let declared =
        ["media_type", "mime_type", "mimeType"].into_iter().find_map(text).is_some_and(is_binary);
    let sound = matches!(text("format"), Some("wav" | "mp3"));
    (declared || sound) && text("data").is_some_and(is_base64)
}

fn signed_fields(fields: &Map<String, Value>) -> Option<&'static [&'static str]> {
    let text = |key: &str| fields.get(key).and_then(Value::as_str);
    let signed = text("signature").is_some_and(|signature| !signature.is_empty());
    match text("type") {
        Some("thinking" | "reasoning.text") if signed => Some(&["thinking", "text", "signature"]),
        Some("redacted_thinking" | "reasoning.encrypted") => Some(&["data"]),
        // Bedrock's blocks have no type.
        None if fields.get("reasoningText").is_some_and(|it| it.get("signature").is_some()) => {
            Some(&["reasoningText"])
        }
        _ => None,
    }
}

fn is_binary(media_type: &str) -> bool {
    let is_token = media_type
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || b"0123456789/.-".contains(&byte));
    is_token
        && ["image/", "audio/", "video/", "application/pdf"]
            .iter()
            .any(|kind| media_type.starts_with(kind))
}

fn is_base64(data: &str) -> bool {
    data.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='))
}
