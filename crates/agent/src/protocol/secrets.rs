//! Requests and replies about secrets and captured values.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_vault::{
    Difference, Edit, Host, Imported, Incoming, Label, Placement, ProjectName, SecretName, Source,
    Value,
};

use crate::{AgentName, Choices, Failure};

/// Where a bare name belongs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    /// The project that the caller's folder is linked to, if any. Look-ups fall back to the global secrets.
    #[default]
    Here,
    /// Outside any project.
    Global,
    /// This project alone.
    Project(ProjectName),
}

/// A secret as the caller named it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Named {
    /// `NAME`, or `project/NAME`.
    pub label: Label,
    /// Where a bare name belongs.
    pub place: Place,
}

/// Lists the secrets of one place; [`Place::Here`] lists all within the caller's reach.
#[derive(Default, Serialize, Deserialize)]
pub struct ListSecrets(pub Place);

/// Describes one secret.
#[derive(Serialize, Deserialize)]
pub struct FindSecret(pub Named);

/// What can be said of a secret without its value.
#[derive(Debug, Serialize, Deserialize)]
pub struct SecretInfo {
    /// Its name within its project.
    pub name: SecretName,
    /// The text that stands for it.
    pub placeholder: String,
    /// False for a plain setting.
    pub masked: bool,
    /// The hosts that it belongs to.
    pub hosts: Vec<Host>,
    /// How the broker may use it, if not in headers alone.
    #[serde(default)]
    pub placements: Vec<Placement>,
    /// `None` for a global secret.
    pub project: Option<ProjectName>,
    /// Whether each program needs approval to get it.
    pub ask: bool,
    /// Whether devices changed it in different ways at once.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
    /// Whether others have its project too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// Whether it is this owner's override, which they do not have.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub personal: bool,
}

/// Lists a secret's versions.
#[derive(Serialize, Deserialize)]
pub struct GetHistory(pub Named);

/// A secret's versions, oldest first.
#[derive(Serialize, Deserialize)]
pub struct History {
    /// The secret.
    pub name: Label,
    /// One for each change.
    pub versions: Vec<VersionInfo>,
}

/// One change to a secret.
#[derive(Serialize, Deserialize)]
pub struct VersionInfo {
    /// Counted from 1.
    pub version: usize,
    /// When it was made.
    pub time: Timestamp,
    /// `set`, `changed`, `removed`, `masked`, `unmasked`, `settings` or `shared`.
    pub change: String,
    /// The agent that made it, if the owner did not.
    pub agent: Option<String>,
    /// Whether it is one of several that were made at once. Of those, the last is in use.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub conflict: bool,
}

/// Sets a value, or changes how one may be used.
#[derive(Serialize, Deserialize)]
pub struct SetSecret {
    /// The secret.
    pub named: Named,
    /// What changes.
    pub edit: Edit,
    /// The chat sender who asked, for the receipt.
    pub sender: Option<String>,
}

/// What [`SetSecret`] did.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// The secret as it is now.
    #[serde(flatten)]
    pub secret: SecretInfo,
    /// What became of its value.
    pub change: Difference,
    /// Whether the new value is easy to guess.
    pub weak: bool,
}

/// Removes a secret.
#[derive(Serialize, Deserialize)]
pub struct RemoveSecret {
    /// The secret.
    pub named: Named,
    /// The chat sender who asked, for the receipt.
    pub sender: Option<String>,
}

/// Stores many variables, all or none.
#[derive(Serialize, Deserialize)]
pub struct ImportSecrets {
    /// Where they go.
    pub place: Place,
    /// The variables.
    pub variables: BTreeMap<SecretName, Incoming>,
    /// Whether stored values may change.
    pub overwrite: bool,
}

/// What [`ImportSecrets`] did, or would do.
#[derive(Serialize, Deserialize)]
pub struct ImportReport {
    /// False if values would have changed without leave. Nothing was stored then.
    pub stored: bool,
    /// `None` for the global secrets.
    pub project: Option<ProjectName>,
    /// A line for each variable.
    pub secrets: Vec<Imported>,
}

/// Rules on whether a secret's values are masked.
#[derive(Serialize, Deserialize)]
pub struct MaskSecret {
    /// The secret.
    pub named: Named,
    /// The ruling.
    pub masked: bool,
}

/// Asks for a value.
#[derive(Serialize, Deserialize)]
pub struct RevealSecret {
    /// The secret.
    pub named: Named,
    /// A version from its history, in place of the current one.
    pub version: Option<usize>,
}

/// Asks for the secrets of one place as a `.env` file.
#[derive(Serialize, Deserialize)]
pub struct ExportSecrets(pub Place);

/// Lists where values came from: of one secret, or of all.
#[derive(Serialize, Deserialize)]
pub struct ListSources(pub Option<Named>);

/// Where one current value came from.
#[derive(Serialize, Deserialize)]
pub struct SourceInfo {
    /// The secret.
    pub label: Label,
    /// Its source.
    pub source: Source,
}

/// Takes the secrets out of a failure that a client is about to print.
#[derive(Serialize, Deserialize)]
pub(crate) struct MaskFailure(pub(crate) Failure);

/// Asks for all that a scrubber needs, so that a scan of many files can run in the client.
#[derive(Serialize, Deserialize)]
pub struct GetMasks;

/// The makings of a scrubber.
#[derive(Serialize, Deserialize)]
pub struct Masks {
    pub(crate) values: Vec<(String, Value)>,
    pub(crate) choices: Choices,
    pub(crate) allowed_values: Vec<Value>,
    pub(crate) hash_key: Value,
}

/// Lists captured values: an agent's own, or everyone's for the owner.
#[derive(Serialize, Deserialize)]
pub struct ListCaptured;

/// What can be said of a captured value without showing it.
#[derive(Serialize, Deserialize)]
pub struct CapturedInfo {
    /// The label in its placeholder.
    pub name: String,
    /// The text that stands for it.
    pub placeholder: String,
    /// The rule that found it.
    pub kind: String,
    /// The agent that met it; `None` for the owner.
    pub agent: Option<AgentName>,
    /// When it was first seen.
    pub time: Timestamp,
    /// Whether it has since been stored under a name. Only the owner is told.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stored: bool,
}

/// Decides what becomes of captured values. The reply counts them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SettleCaptured {
    /// Makes one a stored secret.
    Name(String, Named),
    /// Forgets these.
    Drop(Vec<String>),
    /// Forgets all.
    DropAll,
    /// Forgets these, and never detects them again.
    Allow(Vec<String>),
}
