//! Keeping in step with the server, and saying how that stands.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tacita_blobs::{Blobs, SPACE_KINDS};
use tacita_store::Progress;
use tacita_sync::{Caller, ServerStanding, Standing, State};

use crate::Member;
use crate::failure::{Failure, Kind, Result};

/// How old the last sync may be when the page asks for the status.
const FRESH: SignedDuration = SignedDuration::from_secs(10);

/// The last sync of this turn.
#[derive(Default)]
pub(crate) struct Contact {
    tried: Option<Timestamp>,
    failure: Option<Failure>,
    /// Whether every prune that it has heard of has been answered.
    has_settled: bool,
}

impl Member {
    pub(crate) fn sync(&self) -> Result<()> {
        // First, since strays may be what has filled the quota.
        let _ = self.shelf.take_back_strays(&self.store);
        let outcome = self.exchange().and_then(|()| match self.settle()? {
            true => self.exchange(),
            false => Ok(()),
        });
        let mut contact = self.contact.borrow_mut();
        (contact.tried, contact.failure) = (Some(Timestamp::now()), outcome.clone().err());
        outcome
    }

    /// Ends every change. One that the server does not have is not done, though it is not lost.
    pub(crate) fn deliver(&self) -> Result<()> {
        self.sync().map_err(|Failure { kind, message, next_step }| {
            let message = format!("{message}, so the change is only in this browser");
            let next_step = match kind {
                Kind::Unreachable => "It is sent as soon as the connection is back.".to_owned(),
                Kind::Quota => format!("{next_step} The change is then sent."),
                _ => next_step,
            };
            Failure { kind, message, next_step }
        })
    }

    pub(crate) fn status(&self) -> Result<Value> {
        let tried = self.contact.borrow().tried;
        if tried.is_none_or(|tried| Timestamp::now().duration_since(tried).abs() > FRESH) {
            // The failure is kept, and told below.
            let _ = self.sync();
        }
        let standing = self.standing()?;
        let failure = self.contact.borrow().failure.clone();
        let (mut state, server) = match (&failure, &standing.state) {
            (None, State::InStep) => {
                ("in step", check("ok", "it has all of this browser's changes", None))
            }
            (None, _) => ("behind", check("warning", "some changes are not sent yet", None)),
            (Some(Failure { kind, message, next_step }), _) => match kind {
                Kind::Unreachable => ("behind", check("warning", message, Some(next_step))),
                _ => ("needs you", check("failed", message, Some(next_step))),
            },
        };
        let mut checks = vec![server];
        if let Some(ServerStanding { ends: Some(ends), .. }) = standing.server
            && ends.duration_since(Timestamp::now()) < SignedDuration::from_hours(14 * 24)
        {
            let detail = format!("the account is read-only from {}", ends.strftime("%Y-%m-%d"));
            let fix = "Ask the server's operator to extend it.";
            checks
                .push(json!({"name": "account", "state": "warning", "detail": detail, "fix": fix}));
            state = "needs you";
        }
        Ok(json!({
            "state": state,
            "checks": checks,
            "owner": self.store.owner().to_string(),
            "device": self.store.device_name(),
            // It is the devices that know of the kit, and that ask for one.
            "has_kit": true,
            "copies": u8::from(failure.is_none() && standing.state == State::InStep),
            "last_sync": standing.last_sync,
        }))
    }

    pub(crate) fn storage(&self) -> Result<Value> {
        let (bytes, quota) = match self.standing()?.server {
            Some(known) => (known.used, known.quota),
            None => {
                let account = self.remote.server(&Caller::device(&self.store))?.account()?;
                (account.used, account.quota)
            }
        };
        Ok(json!({"bytes": bytes, "quota": quota}))
    }

    fn standing(&self) -> Result<Standing> {
        let standing = tacita_sync::standing(&self.store, Duration::ZERO)?.pop();
        Ok(standing.expect("opening the home adds its remote"))
    }

    fn exchange(&self) -> Result<()> {
        let report = tacita_sync::sync(&self.store, &self.remote, &Progress::default());
        // A sync that failed may have taken some in.
        if !report.as_ref().is_ok_and(|report| report.records_received == 0) {
            self.values.take();
            self.contact.borrow_mut().has_settled = false;
        }
        Ok(report?.verdict()?)
    }

    /// A prune waits for every writer's word. Returns whether there is now one to send.
    fn settle(&self) -> Result<bool> {
        if self.contact.borrow().has_settled || self.shelf.is_uploading() {
            return Ok(false);
        }
        let mut has_appended = false;
        for space in SPACE_KINDS.into_iter().flat_map(|kind| self.store.spaces(kind)) {
            has_appended |= Blobs::open(&self.store, space.id)?.settle()?;
        }
        self.contact.borrow_mut().has_settled = true;
        Ok(has_appended)
    }
}

fn check(state: &str, detail: &str, fix: Option<&str>) -> Value {
    json!({"name": "remote server", "state": state, "detail": detail, "fix": fix})
}
