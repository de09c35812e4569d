//! Which parts of a request are left as they are: binary files, and what a provider sealed.
//!
//! A key's name is not enough, since a tool's arguments may have a `data` or `signature` of their own. So a part is
//! spared only where the providers' formats put it, reached from the root by their own keys. Any other key leads to
//! [`Place::Free`], where everything is searched. A list that goes stale therefore fails closed.

use super::json::{Fields, Literal};

/// Each level costs a look ahead. Tool results that hold documents reach seven.
const MAX_ITEM_DEPTH: u8 = 10;

/// Where in a request a value stands. The items of an array stand where the array does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// A call to a provider's library: a request, and also its headers and query.
    Call,
    /// A request, or a batch or envelope around requests.
    Request,
    /// A message, or a part of one.
    Item(Item),
    Free,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Item {
    depth: u8,
    /// Whether a text here is something that the person typed.
    pub(super) from_user: bool,
}

/// What to do with a field's value.
pub(super) enum Treatment {
    Search(Place),
    Keep,
    /// It is the base64, from this offset on, of a file that may be text.
    Decode(usize),
}

/// A block of thinking that the provider refuses if it was edited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signed {
    Anthropic,
    OpenRouter,
    Bedrock,
}

impl Place {
    /// The treatment of a field of a request.
    pub(super) fn field(self, key: &[u8]) -> Treatment {
        Treatment::Search(match (self, key) {
            (Self::Free | Self::Item(_), _) => Self::Free,
            (Self::Call, b"extra_headers" | b"extra_query") => return Treatment::Keep,
            (_, b"messages" | b"input" | b"contents" | b"items" | b"item" | b"prompt") => {
                Self::Item(Item { depth: 0, from_user: true })
            }
            (_, b"system" | b"systemInstruction" | b"system_instruction" | b"content")
            | (_, b"instructions" | b"image" | b"images" | b"mask")
            // Opaque, but named so like a secret that they must not be judged by their names.
            | (_, b"prompt_cache_key" | b"pageToken" | b"fallback_credit_token" | b"resumption") => {
                Self::Item(Item::ROOT)
            }
            (_, b"requests" | b"request" | b"params" | b"body" | b"batch" | b"response")
            | (_, b"inputConfig" | b"generateContentRequest" | b"generate_content_request") => {
                Self::Request
            }
            _ => Self::Free,
        })
    }
}

impl Item {
    pub(super) const ROOT: Self = Self { depth: 0, from_user: false };

    /// The treatment of one of this item's `fields`.
    pub(super) fn field(self, fields: &Fields<'_>, key: &[u8]) -> Treatment {
        let kind = fields.text("type").unwrap_or_default();
        let string = str::from_utf8(key).ok().and_then(|key| fields.literal(key));
        if let Some(spared) = string.and_then(|string| spared(fields, &kind, key, string)) {
            return spared;
        }
        let from_user = match key {
            b"content" | b"parts" | b"text" => {
                let role_is_user = fields.text("role").map(|role| *role == *b"user");
                let is_typed = matches!(&*kind, b"" | b"message" | b"text" | b"input_text");
                role_is_user.unwrap_or(self.from_user) && is_typed
            }
            b"output" | b"source" | b"citations" | b"tool_calls" | b"extra_content" | b"google"
            | b"image_url" | b"video_url" | b"audio_url" | b"input_audio" | b"file" | b"images"
            | b"inlineData" | b"inline_data" | b"functionResponse" | b"function_response"
            | b"reasoning_details" | b"thinking_blocks" | b"reasoningContent"
            | b"reasoningText" | b"frames" | b"audio" => false,
            _ => return Treatment::Search(Place::Free),
        };
        Treatment::Search(match self.depth {
            MAX_ITEM_DEPTH => Place::Free,
            depth => Place::Item(Self { depth: depth + 1, from_user }),
        })
    }
}

impl Signed {
    pub(super) fn of(fields: &Fields<'_>) -> Option<Self> {
        let is_signed = fields.literal("signature").is_some_and(|it| !it.written.is_empty());
        match fields.text("type").as_deref() {
            Some(b"thinking") if is_signed => Some(Self::Anthropic),
            Some(b"redacted_thinking") => Some(Self::Anthropic),
            Some(b"reasoning.text") if is_signed => Some(Self::OpenRouter),
            None if fields.has("reasoningContent") => Some(Self::Bedrock),
            _ => None,
        }
    }

    /// What stands in for a dropped block that was a message's whole content, which must not be empty.
    pub(super) fn stand_in(self) -> &'static str {
        match self {
            Self::Anthropic => r#"{"type":"text","text":"(thinking withheld)"}"#,
            Self::OpenRouter => "",
            Self::Bedrock => r#"{"text":"(thinking withheld)"}"#,
        }
    }
}

fn spared(fields: &Fields<'_>, kind: &[u8], key: &[u8], string: Literal<'_>) -> Option<Treatment> {
    match (kind, key) {
        (b"reasoning" | b"compaction" | b"compaction_summary", b"encrypted_content")
        | (b"web_search_result" | b"advisor_redacted_result", b"encrypted_content")
        | (b"encrypted_content", b"encrypted_content")
        | (b"web_search_result_location", b"encrypted_index")
        | (b"program", b"fingerprint")
        | (b"encrypted_code_execution_result", b"encrypted_stdout")
        | (b"thinking" | b"thought" | b"reasoning.text" | b"compaction", b"signature")
        | (b"redacted_thinking" | b"reasoning.encrypted", b"data")
        | (b"", b"thoughtSignature" | b"thought_signature" | b"redactedContent") => {
            Some(Treatment::Keep)
        }
        (_, b"signature") if is_geminis_own_step(kind) => Some(Treatment::Keep),
        (b"image_generation_call", b"result") => file(b"image/png", &string.decode(), 0),
        (b"text", b"data") => None,
        (_, b"data") => {
            let declared =
                ["media_type", "mimeType", "mime_type"].iter().find_map(|key| fields.text(key));
            let is_sound = matches!(fields.text("format").as_deref(), Some(b"wav" | b"mp3"));
            file(&declared.or(is_sound.then(|| b"audio/".into()))?, &string.decode(), 0)
        }
        (_, b"url" | b"image_url" | b"audio_url" | b"file_data") => {
            let text = string.decode();
            let Some(url) = text.strip_prefix(b"data:") else {
                return file(b"", &text, 0).filter(|_| key == b"file_data");
            };
            let header = &url[..memchr::memchr(b',', url)?];
            file(header.strip_suffix(b";base64")?, &text, "data:,".len() + header.len())
        }
        _ => None,
    }
}

/// The call or the result of a tool that Gemini runs itself, in its Interactions API.
fn is_geminis_own_step(kind: &[u8]) -> bool {
    const TOOLS: [&str; 8] = [
        "code_execution",
        "file_search",
        "google_maps",
        "google_search",
        "processing",
        "retrieval",
        "tool_search",
        "url_context",
    ];
    let tool = kind.strip_suffix(b"_call").or_else(|| kind.strip_suffix(b"_result"));
    TOOLS.iter().any(|known| Some(known.as_bytes()) == tool)
}

/// `None` unless `text` is base64 from `start` on.
fn file(media_type: &[u8], text: &[u8], start: usize) -> Option<Treatment> {
    let is_base64 = text[start..].iter().all(|byte| {
        byte.is_ascii_alphanumeric()
            | matches!(byte, b'+' | b'/' | b'-' | b'_' | b'=' | b'\r' | b'\n')
    });
    is_base64
        .then(|| if is_binary(media_type) { Treatment::Keep } else { Treatment::Decode(start) })
}

/// Whether a type is one of picture, sound or print, in which a mask would corrupt the file and hide nothing.
pub(super) fn is_binary(media_type: &[u8]) -> bool {
    let media_type = media_type.to_ascii_lowercase();
    let is_short_token = media_type.len() <= 24
        && media_type.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/.-".contains(byte));
    let kinds = ["image/", "audio/", "video/", "application/pdf"];
    is_short_token && kinds.iter().any(|kind| media_type.starts_with(kind.as_bytes()))
}
