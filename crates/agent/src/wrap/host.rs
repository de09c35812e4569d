//! A connected host's settings in a sandbox.
//!
//! Without them it would start in an empty home, with no hooks and no proxy. They are read-only even in a shared folder,
//! since the host runs their hooks outside too.

use std::path::PathBuf;

use tacita_sandbox::View;

use crate::AgentName;
use crate::hosts::Host;

/// Shows the settings of the host that `agent` stands for, if it is connected, and returns the files to cover.
pub(super) fn arrange(agent: Option<&AgentName>, view: &mut View) -> Vec<PathBuf> {
    let host = agent.and_then(|agent| agent.as_str().parse::<Host>().ok());
    let site = host.and_then(|host| host.locate().ok()).filter(|site| site.journal().is_file());
    let Some(site) = site else { return Vec::new() };
    view.protect(&site.journal());
    let files = site.settings_files();
    files.iter().for_each(|file| view.show(file));
    files
}
