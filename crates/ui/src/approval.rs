//! Letting a member in, or giving it more. The token shows only that a browser once had a link; the passkey shows that the owner is there.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tacita_agent::Failure;
use tacita_agent::protocol::{AmendMember, ApproveMember, Changed, GetPasskey};
use tacita_api::passkey::{Agreed, Assertion, Ceremony, Passkey};

use crate::App;
use crate::door::HOST_NAME;
use crate::tickets::Tickets;

const CHALLENGE_LIFE: Duration = Duration::from_secs(5 * 60);

/// Each challenge stands for one request, so an assertion approves no other.
pub(crate) type Approvals = Tickets<Request>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// `confirmation` is what the owner was shown of the joiner's keys.
    Join {
        name: String,
        confirmation: String,
    },
    Amend(AmendMember),
}

#[derive(Serialize)]
pub(crate) struct Challenge {
    challenge: String,
    passkey: Option<Passkey>,
}

#[derive(Deserialize)]
pub(crate) struct Answer {
    challenge: String,
    assertion: Assertion,
}

pub(crate) fn begin(app: &App, request: Request) -> Result<Challenge, Failure> {
    let challenge = app.approvals.issue(request, CHALLENGE_LIFE)?.to_string();
    Ok(Challenge { challenge, passkey: app.call(&GetPasskey)? })
}

pub(crate) fn finish(
    app: &App,
    Answer { challenge, assertion }: Answer,
) -> Result<Changed, Failure> {
    let request = app.approvals.claim(&challenge).ok_or_else(|| {
        Failure::denied("that approval was tried already, or took too long", "Approve again.")
    })?;
    let (origin, challenge) = (&app.door.origin, challenge.as_bytes());
    let ceremony = Ceremony { origin, relying_party: HOST_NAME, challenge };
    let agreed =
        assertion.verify(app.call(&GetPasskey)?.as_slice(), &ceremony).map_err(|error| {
            Failure::denied(
                error,
                "Try again. If the passkey is lost, run `tacita ui --forget-passkey`.",
            )
        })?;
    approve(app, request, agreed)
}

/// For a home that has no passkey yet.
pub(crate) fn amend_unasked(app: &App, amendment: AmendMember) -> Result<Changed, Failure> {
    match app.call(&GetPasskey)? {
        None => app.task(&amendment),
        Some(_) => {
            Err(Failure::denied("changing a member's terms takes the passkey", "Try again."))
        }
    }
}

fn approve(app: &App, request: Request, _: Agreed) -> Result<Changed, Failure> {
    match request {
        Request::Join { name, confirmation } => {
            app.task(&ApproveMember { name, confirmation: Some(confirmation) })
        }
        Request::Amend(amendment) => app.task(&amendment),
    }
}
