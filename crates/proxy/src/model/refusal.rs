//! Why a request was not sent, in the shape that the provider's own client shows to a person.

use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::{Request, Response, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::mask::{MAX_DEPTH, MAX_MASKS};
use tacita_net::{self as net, Body, NetError};

/// It never quotes the request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum Refusal {
    #[error("the body is not valid JSON at line {line}, column {column}")]
    BadJson { line: usize, column: usize },
    #[error("the body nests deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error(
        "the body holds something that is neither UTF-8 text nor an image, sound, video or PDF"
    )]
    NotUtf8,
    #[error("the multipart body is malformed, or has a part with an encoding of its own")]
    BadMultipart,
    #[error("the body's encoding is not one of gzip, deflate, zstd and br")]
    UnknownEncoding,
    #[error("the body is cut short, or not encoded as its headers say")]
    Corrupt,
    #[error("the body is over the limit of {mebibytes} MiB once decoded")]
    TooLarge { mebibytes: usize },
    #[error("the request holds secrets in more than {MAX_MASKS} places")]
    TooManySecrets,
    #[error("a secret stands where no mask can, as in a binary file or a header's name")]
    Unmaskable,
    #[error("the client stopped sending the body")]
    Stalled,
    #[error("too many large requests are under way")]
    Busy,
    #[error("the proxy does not pass that method")]
    BadMethod,
    #[error("the request's target is not a plain path, or a header is not text")]
    BadHead,
    #[error("the path is not below this proxy's URL")]
    NotMounted,
    #[error("the request names another host, or comes from a web page")]
    Foreign,
    #[error("the provider's key is supplied only to the user who owns this proxy")]
    OtherUser,
    #[error("{cause}")]
    NoKey { cause: String, next_step: String },
    #[error("{cause}")]
    Unavailable { cause: String, next_step: String },
    #[error("{cause}")]
    Upstream { cause: String, next_step: String, timed_out: bool },
}

impl Refusal {
    /// The remedy.
    pub fn next_step(&self) -> &str {
        match self {
            Self::BadJson { .. } | Self::TooDeep | Self::BadMultipart | Self::Corrupt => {
                "Correct the body: what cannot be read cannot be checked for secrets."
            }
            Self::NotUtf8 => "Send text as UTF-8, and label a media file with its type.",
            Self::UnknownEncoding => "Send it uncompressed.",
            Self::TooLarge { .. } | Self::TooManySecrets => "Send less at once.",
            Self::Unmaskable => "Take the secret out, and send it again.",
            Self::Stalled | Self::Busy => "Try again.",
            Self::BadMethod | Self::BadHead | Self::NotMounted | Self::Foreign => {
                "Use the proxy's URL as the client's base URL, and not as HTTP_PROXY."
            }
            Self::OtherUser => "Send your own key.",
            Self::NoKey { next_step, .. }
            | Self::Unavailable { next_step, .. }
            | Self::Upstream { next_step, .. } => next_step,
        }
    }

    /// Its name in error bodies and receipts.
    pub fn code(&self) -> &'static str {
        self.row().1
    }

    fn row(&self) -> (StatusCode, &'static str) {
        match self {
            Self::BadJson { .. } => (StatusCode::BAD_REQUEST, "bad_json"),
            Self::TooDeep => (StatusCode::BAD_REQUEST, "too_deep"),
            Self::BadMultipart => (StatusCode::BAD_REQUEST, "bad_multipart"),
            Self::Corrupt => (StatusCode::BAD_REQUEST, "corrupt_body"),
            Self::Unmaskable => (StatusCode::BAD_REQUEST, "unmaskable"),
            Self::BadHead => (StatusCode::BAD_REQUEST, "bad_head"),
            Self::NoKey { .. } => (StatusCode::UNAUTHORIZED, "no_key"),
            Self::Foreign => (StatusCode::FORBIDDEN, "foreign_host"),
            Self::OtherUser => (StatusCode::FORBIDDEN, "other_user"),
            Self::NotMounted => (StatusCode::NOT_FOUND, "not_mounted"),
            Self::BadMethod => (StatusCode::METHOD_NOT_ALLOWED, "bad_method"),
            Self::Stalled => (StatusCode::REQUEST_TIMEOUT, "stalled"),
            Self::TooLarge { .. } => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Self::TooManySecrets => (StatusCode::PAYLOAD_TOO_LARGE, "too_many_secrets"),
            Self::NotUtf8 => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unreadable_body"),
            Self::UnknownEncoding => (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unknown_encoding"),
            Self::Upstream { timed_out: false, .. } => (StatusCode::BAD_GATEWAY, "upstream_failed"),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            Self::Unavailable { .. } => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            Self::Upstream { .. } => (StatusCode::GATEWAY_TIMEOUT, "upstream_timed_out"),
        }
    }

    pub(super) fn response(&self, dialect: Dialect) -> Response<Body> {
        let mut response = Response::new(net::full(self.body(dialect).to_string()));
        *response.status_mut() = self.row().0;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        // Some of the request may be unread.
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
        if *self == Self::Busy {
            headers.insert(RETRY_AFTER, HeaderValue::from(1));
        }
        response
    }

    /// The `error` event of the Responses API's WebSocket.
    pub(super) fn event(&self) -> String {
        let error = self.body(Dialect::OpenAi)["error"].take();
        json!({ "type": "error", "status": self.row().0.as_u16(), "error": error }).to_string()
    }

    fn body(&self, dialect: Dialect) -> Value {
        let (status, code) = self.row();
        let message = format!("Tacita's proxy: {self}. {}", self.next_step());
        let (openai, anthropic, google) = match status.as_u16() {
            401 => ("authentication_error", "authentication_error", "UNAUTHENTICATED"),
            403 => ("permission_error", "permission_error", "PERMISSION_DENIED"),
            404 => ("invalid_request_error", "not_found_error", "NOT_FOUND"),
            408 | 504 => ("server_error", "timeout_error", "DEADLINE_EXCEEDED"),
            413 => ("invalid_request_error", "request_too_large", "INVALID_ARGUMENT"),
            500.. => ("server_error", "api_error", "UNAVAILABLE"),
            _ => ("invalid_request_error", "invalid_request_error", "INVALID_ARGUMENT"),
        };
        match dialect {
            Dialect::OpenAi => {
                json!({ "error": { "message": message, "type": openai, "param": null, "code": code } })
            }
            Dialect::Anthropic => {
                json!({ "type": "error", "error": { "type": anthropic, "message": message } })
            }
            Dialect::Google => {
                json!({ "error": { "code": status.as_u16(), "message": message, "status": google } })
            }
        }
    }
}

impl From<NetError> for Refusal {
    fn from(error: NetError) -> Self {
        let timed_out = matches!(error, NetError::TimedOut(_));
        Self::Upstream { cause: error.to_string(), next_step: error.next_step(), timed_out }
    }
}

/// Whose API a request is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    OpenAi,
    Anthropic,
    Google,
}

impl Dialect {
    pub(super) fn of<B>(request: &Request<B>) -> Self {
        let (path, has) = (request.uri().path(), |name| request.headers().contains_key(name));
        if has("anthropic-version") || path.contains("/v1/messages") {
            Self::Anthropic
        } else if has("x-goog-api-key")
            || path.rsplit('/').next().is_some_and(|it| it.contains(':'))
        {
            Self::Google
        } else {
            Self::OpenAi
        }
    }
}
