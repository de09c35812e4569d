//! Answers, in the shape that the pages read.

use axum::response::{IntoResponse, Response};
use http::StatusCode;
use serde_json::{Value, json};
use tacita_agent::{Failure, Kind};

/// Why a request was not done.
pub(crate) enum Refusal {
    Foreign { origin: String },
    UsedLink,
    OtherUser,
    NoLink,
    Failed(Failure),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        const AGAIN: &str = "Run `tacita ui` again for a new link.";
        let shut_out = |message, next_step| {
            let error = json!({ "kind": "used_link", "message": message, "next_step": next_step });
            (StatusCode::UNAUTHORIZED, error)
        };
        let (status, error): (_, Value) = match self {
            Self::Foreign { origin } => {
                let text = format!("Tacita answers only its own pages, at {origin}.\n");
                return (StatusCode::FORBIDDEN, text).into_response();
            }
            Self::UsedLink => shut_out("this link was used already, or is too old", AGAIN),
            Self::NoLink => shut_out("this page opens only by a one-time link", AGAIN),
            Self::OtherUser => shut_out(
                "this link is only for a browser of the user who ran the command",
                "Open the link that `tacita ui --no-open` prints.",
            ),
            Self::Failed(failure) => (status(failure.kind), json!(failure)),
        };
        (status, axum::Json(json!({ "error": error }))).into_response()
    }
}

fn status(kind: Kind) -> StatusCode {
    match kind {
        Kind::Usage => StatusCode::BAD_REQUEST,
        Kind::Denied => StatusCode::FORBIDDEN,
        Kind::No | Kind::NoHome => StatusCode::CONFLICT,
    }
}

/// Runs what waits for the daemon.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let crashed = |_| Err(Failure::no("the request ended in a fault", "Try again."));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(crashed)
}
