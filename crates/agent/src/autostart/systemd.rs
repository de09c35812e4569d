//! A user unit for systemd.

use std::env;
use std::path::{Path, PathBuf};

use super::{Job, ask};
use crate::Failure;

fn name(tag: &str) -> String {
    format!("tacita-{tag}.service")
}

pub(super) fn path(user_home: &Path, tag: &str) -> PathBuf {
    let config =
        env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    config.unwrap_or_else(|| user_home.join(".config")).join("systemd/user").join(name(tag))
}

/// If a command started a daemon first, this one fails and is tried again until that one has ended.
pub(super) fn unit(job: &Job<'_>) -> String {
    let variables: String = job
        .variables
        .iter()
        .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
        .collect();
    format!(
        "[Unit]\nDescription=Tacita daemon\nStartLimitIntervalSec=0\n\n\
         [Service]\nType=exec\nExecStart={} daemon serve\n{variables}\
         Restart=on-failure\nRestartSec=5\nNoNewPrivileges=yes\n\n\
         [Install]\nWantedBy=default.target\n",
        quoted(job.binary)
    )
}

/// `%` starts a specifier even between quotes.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"))
}

pub(super) fn reload() -> Result<(), Failure> {
    ask("systemctl", &["--user", "daemon-reload"])
}

pub(super) fn start(tag: &str) -> Result<Option<String>, Failure> {
    ask("systemctl", &["--user", "enable", &name(tag)])?;
    ask("systemctl", &["--user", "restart", &name(tag)])?;
    let lingers = ask("loginctl", &["--no-ask-password", "enable-linger"]).is_ok();
    let caveat = "It starts at your first login. To start it at boot, run `sudo loginctl enable-linger $USER`.";
    Ok((!lingers).then(|| caveat.to_owned()))
}

pub(super) fn stop(tag: &str) -> Result<(), Failure> {
    ask("systemctl", &["--user", "disable", "--now", &name(tag)])
}
