//! What a receipt says: names, counts and hashes, never content.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Output;

const LONGEST_TEXT: usize = 1024;
const LONGEST_NAME: usize = 320;
const LONGEST_LIST: usize = 256;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// Text was scrubbed on request.
    Scrub,
    /// A command's standard output was scrubbed.
    Stdout,
    /// A command's standard error was scrubbed.
    Stderr,
    /// A command's terminal output was scrubbed.
    Terminal,
    /// A tool's result was scrubbed.
    ToolResult,
    /// A request to a model was scrubbed.
    ModelRequest,
    /// An agent's reply was scrubbed.
    Reply,
    /// A person's message was scrubbed.
    Message,
    /// Approval was asked for, given or refused.
    Approval,
    /// A command finished.
    Command,
    /// A file was written.
    Write,
    /// A call was refused.
    Refusal,
    /// A secret was stored.
    SecretSet,
    /// A secret was removed.
    SecretRemoved,
    /// A secret's value was shown.
    SecretRevealed,
    /// A secret's value was given to a tool.
    SecretUsed,
    /// A setting was changed.
    SettingChanged,
    /// A command was about to start in a sandbox.
    WrapStarted,
    /// A sandbox ended.
    WrapEnded,
}

/// Where an approval stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// A person was asked.
    Requested,
    /// It may go ahead.
    Allowed,
    /// It may not.
    Refused,
}

/// One event. Recording cuts long texts and lists short, so that size never loses a receipt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// What happened.
    pub event: Event,
    /// For which agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// In which tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// To which file or folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// To which `HOST:PORT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// On whose message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// In which conversation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    /// What was decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// By which rule or setting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The programs that a command starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<String>,
    /// The names of the secrets used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
    /// How often each label was masked.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub masked: BTreeMap<String, u64>,
    /// How many programs, secrets and labels recording left out of the three lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub omitted: Option<u64>,
    /// What left the scrubber.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Output>,
    /// A command's exit status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<i32>,
}

impl Receipt {
    /// A receipt that says only `event`.
    pub fn new(event: Event) -> Self {
        Self {
            event,
            agent: None,
            tool: None,
            path: None,
            host: None,
            sender: None,
            conversation: None,
            decision: None,
            rule: None,
            programs: Vec::new(),
            secrets: Vec::new(),
            masked: BTreeMap::new(),
            omitted: None,
            output: None,
            exit: None,
        }
    }

    pub(crate) fn bounded(mut self) -> Self {
        let Self { agent, tool, path, host, sender, conversation, rule, .. } = &mut self;
        for text in [agent, tool, path, host, sender, conversation, rule].into_iter().flatten() {
            shorten(text, LONGEST_TEXT);
        }
        let lengths = [self.programs.len(), self.secrets.len(), self.masked.len()];
        let omitted: usize = lengths.iter().map(|length| length.saturating_sub(LONGEST_LIST)).sum();
        self.omitted = (omitted > 0).then_some(omitted as u64);
        for list in [&mut self.programs, &mut self.secrets] {
            list.truncate(LONGEST_LIST);
            list.iter_mut().for_each(|name| shorten(name, LONGEST_NAME));
        }
        for (mut label, count) in std::mem::take(&mut self.masked).into_iter().take(LONGEST_LIST) {
            shorten(&mut label, LONGEST_NAME);
            let total = self.masked.entry(label).or_default();
            *total = total.saturating_add(count);
        }
        self
    }
}

fn shorten(text: &mut String, limit: usize) {
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit - '…'.len_utf8()));
        text.push('…');
    }
}

/// A receipt in the log. In JSON the receipt's fields stand beside `index` and `time`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Its position in its log, from 0.
    pub index: u64,
    /// The fingerprint of the device that recorded it, unless that is this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    /// When it was recorded, by the device's clock.
    pub time: Timestamp,
    /// What it says.
    #[serde(flatten)]
    pub receipt: Receipt,
}

/// A record's body.
#[derive(Serialize, Deserialize)]
pub(crate) struct Timed {
    pub(crate) time: Timestamp,
    #[serde(flatten)]
    pub(crate) receipt: Receipt,
}
