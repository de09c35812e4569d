//! A request to the owner's monitor after each verified sync, so that a machine which has stopped is noticed too.

use std::time::Duration;

use jiff::Timestamp;
use tacita_store::Progress;
use tacita_sync::{Network, http_agent};
use ureq::http::Uri;

use super::findings::Verdict;
use crate::daemon::chores::Chore;
use crate::service::Session;
use crate::{Failure, Key};

/// A sync wakes it. The period is for trying again.
pub(crate) const CHORE: Chore = Chore { name: "heartbeat", every: Duration::from_secs(60), run };

const PATIENCE: Duration = Duration::from_secs(10);

/// The note of the last sync that the monitor has heard of.
const REPORTED: &str = "heartbeat";

fn run(session: &Session<'_>, _: &Progress) -> Result<(), Failure> {
    let url = session.with_settings(|all| all.shared.get(&Key::HeartbeatUrl)?.first().cloned())?;
    let Some(url) = url else { return Ok(()) };
    let (standing, findings) = session.survey(super::Servers::Remembered);
    // Silence is the alarm, so one sound remote must not speak for a backup that fails elsewhere.
    let has_failed =
        findings.iter().any(|finding| matches!(finding.verdict, Verdict::Failed { .. }));
    if has_failed
        || standing.last_sync == session.store().note::<Option<Timestamp>>(REPORTED)?.flatten()
    {
        return Ok(());
    }
    let agent = http_agent(&Network::default(), &url).map_err(tacita_sync::SyncError::from)?;
    let request = agent.get(&url).config().timeout_global(Some(PATIENCE));
    // The URL is a credential of sorts, and a client's error may repeat it.
    match request.build().call().map(|response| response.status()) {
        Ok(status) if status.is_success() => {
            Ok(session.store().set_note(REPORTED, &standing.last_sync)?)
        }
        Ok(status) => Err(unheard(&format!("answered {status}"))),
        Err(_) => Err(unheard("could not be reached")),
    }
}

fn unheard(how: &str) -> Failure {
    Failure::denied(format!("the monitor {how}"), "Check `heartbeat_url` in `tacita config list`.")
}

/// Checks the setting's words.
pub(crate) fn check(words: &[String]) -> Result<(), Failure> {
    let is_web =
        |url: Uri| matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some();
    match words {
        [url] if url.parse().is_ok_and(is_web) => Ok(()),
        _ => Err(Failure::usage(
            "that is no value for heartbeat_url",
            "Give one http:// or https:// URL.",
        )),
    }
}
