//! Checks of the agents on this machine. They depend on the caller's environment, so they run in its process.

use tacita_store::Home;

use super::Check;
use crate::hermes::install::{HermesHome, State, inspect};

const NAME: &str = "hermes";

/// How the plugin stands. `None` on a machine without Hermes.
pub fn hermes(home: &Home) -> Option<Check> {
    if crate::wrap::socket_inside().is_some() {
        return None; // what it compares is out of sight there
    }
    let state = inspect(&HermesHome::locate().ok()?);
    let fix = state.next_step().unwrap_or_default();
    Some(match &state {
        State::NoHermes => return None,
        State::Current { tacita_home }
            if tacita_home.canonicalize().ok() != home.path().canonicalize().ok() =>
        {
            let detail = format!("the plugin uses another home, {}", tacita_home.display());
            Check::warning(NAME, detail, "Run `tacita hermes install` to make it use this one.")
        }
        State::Current { .. } => Check::ok(NAME, state.to_string()),
        // Not everyone who has Hermes wants the plugin, and the other two still scrub.
        State::NotInstalled | State::NotSetUp | State::OtherRelease => {
            Check::warning(NAME, state.to_string(), fix)
        }
        _ => Check::failed(NAME, state.to_string(), fix),
    })
}
