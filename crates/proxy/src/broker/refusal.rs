//! Each way in which the broker says no, with the name of its rule.

use hyper::ext::ReasonPhrase;
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{Response, StatusCode};

use super::{Note, Unavailable, Usage};
use tacita_net::coding::CodingError;
use tacita_net::{Body, Endpoint, NetError, full};

/// It holds names and never values: the client reads it.
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("the request names no destination that can be read")]
    BadDestination,
    #[error("{0} is neither a host of a secret nor an allowed one")]
    HostNotAllowed(Endpoint),
    #[error("there is no stored secret named {name} within reach")]
    UnknownSecret { name: String },
    #[error("{name} was not sent: {endpoint} is not one of its hosts")]
    UnboundHost { name: String, endpoint: Endpoint },
    #[error("{name} was not sent: the owner has not let it into that part of a request")]
    WrongPlace { name: String, usage: Usage },
    #[error("{name} was not sent: it would travel to {endpoint} without TLS")]
    ClearText { name: String, endpoint: Endpoint },
    #[error("{name} was not sent: it needs approval")]
    NeedsApproval { name: String },
    #[error("{name} was not sent: in that form it does not fit there")]
    UnfitValue { name: String },
    #[error("the request holds more than {0} placeholders")]
    TooManyPlaceholders(usize),
    #[error("the request's AWS signature was not made with the placeholder of a signing key")]
    ForeignSignature,
    #[error("the request's body cannot be signed: {0}")]
    UnsignableBody(&'static str),
    #[error("that range could cut a secret into pieces too small to recognise")]
    Range,
    #[error("the response was withheld: {0}")]
    Unreadable(#[from] CodingError),
    #[error("the server switched to a protocol that cannot be scrubbed")]
    Upgrade,
    #[error(transparent)]
    Net(#[from] NetError),
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    #[error("the broker is ending")]
    Ending,
}

impl Refusal {
    pub(super) fn rule(&self) -> &'static str {
        self.row().0
    }

    fn row(&self) -> (&'static str, StatusCode) {
        let (forbidden, bad_gateway) = (StatusCode::FORBIDDEN, StatusCode::BAD_GATEWAY);
        match self {
            Self::BadDestination => ("bad_destination", forbidden),
            Self::HostNotAllowed(_) => ("host_not_allowed", forbidden),
            Self::UnknownSecret { .. } => ("unknown_secret", forbidden),
            Self::UnboundHost { .. } => ("unbound_host", forbidden),
            Self::WrongPlace { .. } => ("wrong_place", forbidden),
            Self::ClearText { .. } => ("clear_text", forbidden),
            Self::NeedsApproval { .. } => ("needs_approval", forbidden),
            Self::UnfitValue { .. } => ("unfit_value", forbidden),
            Self::TooManyPlaceholders(_) => ("too_many_placeholders", forbidden),
            Self::ForeignSignature => ("foreign_signature", forbidden),
            Self::UnsignableBody(_) => ("unsignable_body", forbidden),
            Self::Range => ("range", forbidden),
            Self::Net(NetError::Inward { .. }) => ("private_address", forbidden),
            Self::Unreadable(CodingError::TooLarge) => ("compression_bomb", bad_gateway),
            Self::Unreadable(_) => ("unreadable_response", bad_gateway),
            Self::Upgrade => ("upgrade", bad_gateway),
            Self::Net(NetError::Tls { .. }) => ("upstream_tls", bad_gateway),
            Self::Net(NetError::BadProxy | NetError::ProxyRefused { .. }) => {
                ("outer_proxy", bad_gateway)
            }
            Self::Net(NetError::TimedOut(_)) => ("upstream_failed", StatusCode::GATEWAY_TIMEOUT),
            Self::Net(_) => ("upstream_failed", bad_gateway),
            Self::Unavailable(_) | Self::Ending => ("unavailable", StatusCode::SERVICE_UNAVAILABLE),
        }
    }

    /// Whether the request goes on without the value. It may only be quoting a placeholder, as a search does.
    pub(super) fn spares_request(&self) -> bool {
        matches!(
            self,
            Self::UnknownSecret { .. }
                | Self::UnboundHost { .. }
                | Self::WrongPlace { .. }
                | Self::ForeignSignature
        )
    }

    fn secret(&self) -> Option<&str> {
        match self {
            Self::UnknownSecret { name }
            | Self::UnboundHost { name, .. }
            | Self::WrongPlace { name, .. }
            | Self::ClearText { name, .. }
            | Self::NeedsApproval { name }
            | Self::UnfitValue { name } => Some(name),
            _ => None,
        }
    }

    fn next_step(&self) -> String {
        let owner_can = |name: &str, flag: &str| {
            format!("The owner can run `tacita secret set {name} --keep-value {flag}`.")
        };
        match self {
            Self::BadDestination => "Use the broker as an HTTP proxy, with a host name or an IP address in its usual spelling.".to_owned(),
            Self::HostNotAllowed(endpoint) => format!("The owner can start `tacita wrap` with `--allow-host {endpoint}`."),
            Self::UnknownSecret { .. } => "`tacita secret list` shows the names.".to_owned(),
            Self::UnboundHost { name, endpoint } => format!("If it should be, the owner can add `--host {endpoint}` to the hosts of {name}."),
            Self::WrongPlace { name, usage: Usage::Header } => owner_can(name, "--headers-only"),
            Self::WrongPlace { name, usage: Usage::Path } => owner_can(name, "--in-path"),
            Self::WrongPlace { name, usage: Usage::Query } => owner_can(name, "--in-query"),
            Self::WrongPlace { name, usage: Usage::Signature } => owner_can(name, "--sigv4"),
            Self::ClearText { endpoint, .. } => format!("Use https://, unless the owner binds it with `--host {endpoint}`."),
            Self::NeedsApproval { .. } => "Start `tacita wrap` again, and approve it when asked.".to_owned(),
            Self::UnfitValue { name } => format!("A header takes one line of at most 32 KiB: try {{{{SECRET:{name}|base64}}}}. Basic credentials take only the plain form."),
            Self::TooManyPlaceholders(_) => "Send only those that the server needs.".to_owned(),
            Self::ForeignSignature => "Give the AWS client the key's placeholder as its secret access key.".to_owned(),
            Self::UnsignableBody(_) => "Send its SHA-256, or UNSIGNED-PAYLOAD, in X-Amz-Content-SHA256.".to_owned(),
            Self::Range => "Ask for the whole resource, with no Range header.".to_owned(),
            Self::Unreadable(_) | Self::Upgrade => "Ask the server for another format, or call it through `tacita run`.".to_owned(),
            Self::Net(error) => error.next_step(),
            Self::Unavailable(error) => error.next_step.clone(),
            Self::Ending => "Start `tacita wrap` again.".to_owned(),
        }
    }

    pub(super) fn note(&self, endpoint: Option<&Endpoint>) -> Note {
        Note {
            endpoint: endpoint.cloned(),
            secrets: Vec::from_iter(self.secret().map(str::to_owned)),
            refused_by: Some(self.rule()),
        }
    }

    /// For the `Tacita-Refusal` header.
    pub(super) fn summary(&self) -> HeaderValue {
        let text = format!("{}; {self}. {}", self.rule(), self.next_step());
        HeaderValue::try_from(text).unwrap_or_else(|_| HeaderValue::from_static(self.rule()))
    }

    pub(super) fn into_response(self) -> Response<Body> {
        let (rule, status) = self.row();
        let error = serde_json::json!({"error": {"rule": rule, "message": self.to_string(), "next_step": self.next_step()}});
        let mut response = Response::new(full(format!("{error}\n")));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response.headers_mut().insert(HEADER, self.summary());
        // Of a refused CONNECT, most clients show the status line alone.
        if let Ok(reason) = ReasonPhrase::try_from(format!(
            "{} ({rule})",
            status.canonical_reason().unwrap_or_default()
        )) {
            response.extensions_mut().insert(reason);
        }
        response
    }
}

/// Names the rule, on the broker's own answers and on a server's answer to a request that went without a value.
pub(super) const HEADER: &str = "tacita-refusal";
