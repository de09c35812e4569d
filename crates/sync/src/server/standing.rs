//! What a server last said of the account, and what was found in its key log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacita_api::messages::Account;

use super::Pinned;

/// An account on a server, as this device last saw it. The figures and dates are the server's word.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerStanding {
    /// The fingerprint of the server's key.
    pub key: String,
    /// The bytes that all members have stored.
    pub used: u64,
    /// The most that they may store.
    pub quota: Option<u64>,
    /// When the account turns read-only.
    pub ends: Option<Timestamp>,
    /// When it is deleted.
    pub deletes: Option<Timestamp>,
    /// The key log, if its last check passed.
    pub key_log: Option<LogStanding>,
}

/// A key log that had this member's keys, and no key of the account that the owner did not sign.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogStanding {
    /// How many entries it has.
    pub size: u64,
    /// How many of those this device, if it is an admin, has yet to read itself.
    pub unread: u64,
    /// Why the published checkpoint could not be compared.
    pub unpublished: Option<String>,
}

impl LogStanding {
    pub(super) fn of_size(size: u64) -> Option<Self> {
        Some(Self { size, ..Self::default() })
    }
}

impl ServerStanding {
    pub(crate) fn new(server: &Pinned, account: Account, key_log: Option<LogStanding>) -> Self {
        Self::of(server.key().to_string(), &account, key_log)
    }

    /// With what the server says of the account now.
    pub fn with(self, account: &Account) -> Self {
        Self::of(self.key, account, self.key_log)
    }

    fn of(key: String, account: &Account, key_log: Option<LogStanding>) -> Self {
        let time = |seconds: Option<i64>| Timestamp::from_second(seconds?).ok();
        let Account { used, quota, ends, deletes, .. } = *account;
        Self { key, used, quota, ends: time(ends), deletes: time(deletes), key_log }
    }
}
