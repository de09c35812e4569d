//! Why a server says no.

use http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The body of every answer that is not a success.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Refusal {
    /// What programs act on.
    pub code: Code,
    /// What happened. A client shows a server's words with care, or uses [`Code::message`].
    pub message: String,
    /// What to do about it.
    pub next_step: String,
}

impl From<Code> for Refusal {
    fn from(code: Code) -> Self {
        Self { code, message: code.message().to_owned(), next_step: code.next_step().to_owned() }
    }
}

macro_rules! codes {
    ($($name:ident = $status:ident, $message:literal, $next_step:literal;)*) => {
        /// The stable name of a refusal.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $(#[doc = $message] $name,)*
            /// Stands for any code of a later release.
            #[serde(other)]
            Unknown,
        }

        impl Code {
            /// The HTTP status that it comes with.
            pub fn status(self) -> StatusCode {
                match self {
                    $(Self::$name => StatusCode::$status,)*
                    Self::Unknown => StatusCode::BAD_REQUEST,
                }
            }

            /// What happened.
            pub fn message(self) -> &'static str {
                match self {
                    $(Self::$name => $message,)*
                    Self::Unknown => "the server refused for a reason unknown to this release",
                }
            }

            /// What to do about it.
            pub fn next_step(self) -> &'static str {
                match self {
                    $(Self::$name => $next_step,)*
                    Self::Unknown => "Upgrade Tacita.",
                }
            }
        }
    };
}

codes! {
    Malformed = BAD_REQUEST, "the request is malformed",
        "/openapi.json describes each route.";
    BadObject = BAD_REQUEST, "the object is not what its name says",
        "Run `tacita check`, then sync again.";
    WrongDigest = BAD_REQUEST, "the body is not the one that was signed",
        "Send it again. If that fails too, look for a proxy that changes bodies.";
    Unsigned = UNAUTHORIZED, "the request lacks one of its two signatures, or they are malformed",
        "Sign it with both ES256 and ML-DSA-87. A reverse proxy must pass on every header.";
    NotRecognised = UNAUTHORIZED, "the request is not signed by a member of an account here",
        "Run `tacita login URL --invite CODE`, or have the owner approve this member. If the server has `--public-url`, use that address.";
    Stale = UNAUTHORIZED, "the request's time is too far from the server's",
        "Set this machine's clock, or tell the server's operator.";
    Replayed = UNAUTHORIZED, "the request was made before",
        "Sign it again, with a new nonce.";
    BadInvitation = FORBIDDEN, "a new account needs an invitation that is unused and has not expired",
        "Ask the operator for a code from `tacita server admin invite`, and pass it with `--invite`.";
    Forbidden = FORBIDDEN, "this member was not granted that",
        "The owner can see its rights with `tacita member list`.";
    Revoked = FORBIDDEN, "this member was revoked",
        "Ask the owner to enrol it anew.";
    Paused = FORBIDDEN, "this member's lease has ended, so it may only read",
        "The owner can run `tacita member renew`. What is written meanwhile is sent afterwards.";
    Lapsed = FORBIDDEN, "this member's lease has lapsed",
        "The owner can run `tacita member renew`. What is written meanwhile is sent afterwards.";
    ReadOnly = FORBIDDEN, "the account has ended and is read-only",
        "Ask the operator to extend it, or sync to another remote before it is deleted.";
    NoRoute = NOT_FOUND, "there is no such route",
        "Check the server's address. /openapi.json lists the routes.";
    NoObject = NOT_FOUND, "there is no such object",
        "List the objects again.";
    NoDrop = NOT_FOUND, "there is no such drop, or it has expired",
        "Ask for a new code or link.";
    WrongMethod = METHOD_NOT_ALLOWED, "the route does not take that method",
        "/openapi.json lists the routes.";
    TooSlow = REQUEST_TIMEOUT, "the request came too slowly",
        "Try again.";
    Conflict = CONFLICT, "the segment does not continue the log that is stored",
        "Sync again. If that fails too, sync on one of the owner's devices first.";
    DropEmpty = CONFLICT, "nothing was put into the drop yet",
        "Try again once the code has been entered.";
    BeyondLog = CONFLICT, "the key log has not reached that size",
        "If a checkpoint of that size exists, the server was rolled back: tell its operator.";
    DropUsed = GONE, "the drop was already used",
        "Ask for a new code or link. If you did not use this one, someone else has it.";
    NoLength = LENGTH_REQUIRED, "the request does not state its length",
        "Send a Content-Length header.";
    TooLarge = PAYLOAD_TOO_LARGE, "the request is too large",
        "/openapi.json states each route's limit.";
    BadRange = RANGE_NOT_SATISFIABLE, "the range lies beyond the object's end",
        "A listing gives the object's size.";
    TooMany = TOO_MANY_REQUESTS, "there are too many requests",
        "Wait a moment, then try again.";
    TooManyDrops = FORBIDDEN, "the account has too many drops",
        "Wait until some are opened or expire.";
    TooManyGrants = FORBIDDEN, "the account has as many grants as a server keeps",
        "Move to a new owner with `tacita recovery migrate`, and give members longer leases.";
    TooManySegments = FORBIDDEN, "the log has too many segments that only the owner may remove",
        "Run `tacita sync` on one of the owner's devices.";
    Unavailable = SERVICE_UNAVAILABLE, "the server could not do that just now",
        "Try again. If it goes on, tell the server's operator.";
    OverQuota = INSUFFICIENT_STORAGE, "the account's quota is used up",
        "Ask the operator for more, or free space: `tacita snapshot forget` old snapshots and those not yet sent, then `tacita snapshot prune`.";
}
