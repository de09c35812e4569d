//! A launch agent for macOS.

use std::path::{Path, PathBuf};

use super::{Job, ask};
use crate::Failure;

fn label(tag: &str) -> String {
    format!("local.tacita.{tag}")
}

pub(super) fn path(user_home: &Path, tag: &str) -> PathBuf {
    user_home.join("Library/LaunchAgents").join(format!("{}.plist", label(tag)))
}

pub(super) fn property_list(job: &Job<'_>, tag: &str) -> String {
    let variables: String = job
        .variables
        .iter()
        .map(|(name, value)| format!("    <key>{name}</key>{}\n", string(value)))
        .collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>{label}
  <key>ProgramArguments</key>
  <array>{binary}<string>daemon</string><string>serve</string></array>
  <key>EnvironmentVariables</key>
  <dict>
{variables}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
"#,
        label = string(&label(tag)),
        binary = string(job.binary),
    )
}

fn string(text: &str) -> String {
    format!(
        "<string>{}</string>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    )
}

fn domain() -> String {
    format!("gui/{}", tacita_platform::access::user())
}

pub(super) fn start(path: &Path) -> Result<Option<String>, Failure> {
    stop(path);
    ask("launchctl", &["bootstrap", &domain(), &path.to_string_lossy()])?;
    Ok(Some("It starts at login, when your keychain is unlocked.".to_owned()))
}

/// `bootout` fails for a job that is not loaded, which is the state wanted.
pub(super) fn stop(path: &Path) {
    let _ = ask("launchctl", &["bootout", &domain(), &path.to_string_lossy()]);
}
