//! The JSON bodies and the queries of the routes. Times are Unix seconds.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Bytes, which JSON holds as base64.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Base64(pub Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map(Self).map_err(de::Error::custom)
    }
}

impl JsonSchema for Base64 {
    fn schema_name() -> Cow<'static, str> {
        "Base64".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "contentEncoding": "base64"})
    }
}

/// Asks for a new account, or for a place in one that exists.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Login {
    /// The operator's one-time code. An account that exists needs none, and uses none up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invite: Option<String>,
    /// The owner's root, then each grant on the way down to the signer's.
    pub chain: Vec<Base64>,
}

impl Login {
    /// Bounds the signatures that a stranger can have the server check.
    pub const LONGEST_CHAIN: usize = 16;
}

/// An account, as one of its members sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    /// The signer's fingerprint.
    pub member: String,
    /// Whether the signer is an admin.
    pub admin: bool,
    /// When the signer's lease ends, if it does.
    pub expires: Option<i64>,
    /// The bytes that all members have stored or are uploading.
    pub used: u64,
    /// The most that they may store, if there is a limit.
    pub quota: Option<u64>,
    /// When the account turns read-only, if it does.
    pub ends: Option<i64>,
    /// When it is deleted, if it is.
    pub deletes: Option<i64>,
    /// The server's clock.
    pub now: i64,
}

/// Which objects to list.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ListQuery {
    /// Only names that start with this.
    #[serde(default)]
    pub prefix: String,
    /// Only names after this one: the `next` of the page before.
    #[serde(default)]
    pub after: String,
    /// The most objects in the page. The default and the largest is 1,000.
    pub limit: Option<u32>,
}

/// Part of a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Page {
    /// In the byte order of their names.
    pub objects: Vec<Listed>,
    /// If there may be more, the `after` that gives them.
    pub next: Option<String>,
}

/// An object in a listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    /// Its whole name.
    pub name: String,
    /// Its length.
    pub size: u64,
    /// Changes whenever the object is written.
    pub stamp: String,
}

/// How long a drop lasts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DropQuery {
    /// 600 by default. A drop with content lasts at most that, and a reserved one 7 days.
    pub seconds: Option<u32>,
}

/// What verifies the key log's checkpoints.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LogKey {
    /// The first line of each checkpoint.
    pub origin: String,
    /// The public key bundle.
    pub key: Base64,
}

/// Which of the key log's entries to give.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct EntriesQuery {
    /// The index of the first.
    #[serde(default)]
    pub start: u64,
    /// The most to give. The default and the largest is 1,000.
    pub limit: Option<u32>,
}

/// Consecutive entries of the key log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entries {
    /// Each as it is hashed into its leaf. None at the log's end.
    pub entries: Vec<Base64>,
}

/// The tree in which to prove an account's entries.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct InclusionsQuery {
    /// The size of a checkpoint.
    pub size: u64,
    /// Only entries from this index on: the `next` of the page before.
    #[serde(default)]
    pub start: u64,
}

/// Some of an account's entries in the key log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Inclusions {
    /// In the log's order.
    pub entries: Vec<Inclusion>,
    /// If there may be more, the `start` that gives them.
    pub next: Option<u64>,
}

/// An entry of the key log, and the proof that it is there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Inclusion {
    /// Its place, from 0.
    pub index: u64,
    /// The entry as it is hashed into its leaf.
    pub entry: Base64,
    /// The audit path of RFC 6962.
    pub proof: Vec<Base64>,
}

/// Two sizes of the key log.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConsistencyQuery {
    /// The smaller.
    pub from: u64,
    /// The larger.
    pub to: u64,
}

/// The proof that one tree extends another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Consistency {
    /// The consistency proof of RFC 6962. It is empty from size 0, and between equal sizes.
    pub proof: Vec<Base64>,
}
