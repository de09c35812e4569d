//! A Tacita server as a remote. It is trusted no more than a folder is.
//!
//! What is said to it, and what is made of its answers, is decided in `tacita_api`. Only a
//! [`Transport`] does I/O, so a browser runs the same code.

mod caller;
mod connection;
mod drops;
#[cfg(target_family = "wasm")]
#[path = "../browser/flight.rs"]
pub(crate) mod flight;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod http;
mod log;
mod login;
mod objects;
#[cfg(not(target_family = "wasm"))]
mod probe;
mod standing;

use std::sync::{Arc, OnceLock};

use ::http::{Request, Response};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use tacita_api::address::ServerUrl;
use tacita_api::client::{Call, Rebuff, read_answer};
use tacita_api::messages::{Account, Base64, LogKey, Login};
use tacita_api::signature::Signer;
use tacita_api::{Code, Route};
use tacita_core::{Fingerprint, PrivateKeys, PublicKeys};

pub use self::caller::Caller;
pub use self::connection::Connection;
pub use self::log::{KeyVerdict, verify_key};
pub(crate) use self::log::{Pinned, PublicLog};
pub use self::login::login;
#[cfg(not(target_family = "wasm"))]
pub use self::probe::Probe;
pub use self::standing::{LogStanding, ServerStanding};
use crate::{ObjectError, Obstacle, SyncError};

/// The most that is read of an answer in JSON or text.
const LARGEST_ANSWER: u64 = 4 << 20;
/// However little was asked for, a refusal is read whole.
const LARGEST_REFUSAL: u64 = 16 << 10;

type Result<T> = std::result::Result<T, ObjectError>;

/// Carries requests to a server.
pub trait Transport: Send + Sync {
    /// Sends `request`, follows no redirect, and cuts the answer's body off after `limit` bytes.
    fn send(&self, request: Request<&[u8]>, limit: u64) -> Result<Response<Vec<u8>>>;

    /// The checkpoint that the server's operator publishes elsewhere, if the owner named a place.
    fn published(&self) -> Option<Result<String>> {
        None
    }
}

/// One caller's line to one server.
pub struct Server {
    url: ServerUrl,
    transport: Box<dyn Transport>,
    /// The account, and the keys that sign for it.
    member: Option<(Fingerprint, Arc<PrivateKeys>)>,
    /// From the owner's root to the caller's grant, if it is an admin.
    chain: Option<Vec<Base64>>,
    pinned: Option<Fingerprint>,
    key: OnceLock<PublicKeys>,
}

impl Server {
    /// The server at `url`, which the caller knows as the remote `name`. Nothing is contacted yet.
    pub fn new(
        name: &str,
        url: ServerUrl,
        transport: Box<dyn Transport>,
        caller: &Caller<'_>,
    ) -> std::result::Result<Self, SyncError> {
        let (mut pinned, mut chain) = (None, None);
        if let Some(store) = caller.store {
            pinned = Pinned::at(store, name, &url)?.map(|pinned| pinned.key());
            let records = store.authority().admin_chain(store.device());
            chain = records.map(|it| it.iter().map(|it| Base64(it.as_bytes().to_vec())).collect());
        }
        let member = caller.member.clone();
        Ok(Self { url, transport, member, chain, pinned, key: OnceLock::new() })
    }

    /// The account as the server describes it.
    pub fn account(&self) -> Result<Account> {
        self.json(&self.about(Route::Account, "")?)
    }

    /// `length` bytes of an object from `start` on, or as many as it has. `None` if there is none.
    pub fn get_part(&self, name: &str, start: u64, length: u64) -> Result<Option<Vec<u8>>> {
        let last = start.saturating_add(length.saturating_sub(1));
        self.object(&self.about(Route::Get, name)?.range(start, last), length)
    }

    /// Makes an admin known to its account, and with an invitation makes the account. Any other
    /// member is made known by an admin's sync.
    pub(crate) fn login(&self, invite: Option<&str>) -> Result<Account> {
        let Some(chain) = self.chain.clone() else { return self.account() };
        let login = Login { invite: invite.map(str::to_owned), chain };
        let body = serde_json::to_vec(&login).map_err(|_| rebuffed(Rebuff::Unsendable))?;
        self.json(&self.about(Route::Login, "")?.body(&zeroize::Zeroizing::new(body)))
    }

    /// The server's keys. Nothing is signed for any but the pinned ones.
    pub(crate) fn key(&self) -> Result<&PublicKeys> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let shown: LogKey = self.json(&Call::public(Route::LogKey, ""))?;
        let key = PublicKeys::from_bundle(&shown.key.0).map_err(|_| rebuffed(Rebuff::Garbled))?;
        match (self.pinned, key.fingerprint()) {
            (Some(pinned), found) if pinned != found => {
                Err(rebuffed(Rebuff::OtherKey { pinned, found }))
            }
            _ => Ok(self.key.get_or_init(|| key)),
        }
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.chain.is_some()
    }

    fn about<'a>(&self, route: Route, item: &str) -> Result<Call<'a>> {
        Ok(Call::new(route, self.member()?.0, item))
    }

    fn member(&self) -> Result<&(Fingerprint, Arc<PrivateKeys>)> {
        self.member.as_ref().ok_or_else(|| rebuffed(Rebuff::Refused(Code::NotRecognised)))
    }

    fn send(&self, call: &Call<'_>, limit: u64) -> Result<Vec<u8>> {
        let now = Timestamp::now().as_second();
        let response = self.transport.send(self.request(call, now)?, limit.max(LARGEST_REFUSAL))?;
        let mut body = read_answer(response, now).map_err(rebuffed)?;
        body.truncate(limit.try_into().unwrap_or(usize::MAX));
        Ok(body)
    }

    fn request<'a>(&self, call: &Call<'a>, now: i64) -> Result<Request<&'a [u8]>> {
        let request = if call.is_signed() {
            let (&(account, ref keys), server) = (self.member()?, self.key()?.fingerprint());
            call.signed(&Signer { keys, account, server, url: &self.url }, now)
        } else {
            call.unsigned(&self.url)
        };
        request.map_err(rebuffed)
    }

    fn json<T: DeserializeOwned>(&self, call: &Call<'_>) -> Result<T> {
        serde_json::from_slice(&self.send(call, LARGEST_ANSWER)?)
            .map_err(|_| rebuffed(Rebuff::Garbled))
    }

    fn object(&self, call: &Call<'_>, limit: u64) -> Result<Option<Vec<u8>>> {
        match self.send(call, limit) {
            Err(error) if refusal(&error) == Some(Code::NoObject) => Ok(None),
            answer => answer.map(Some),
        }
    }
}

/// The code with which a server refused, if that is what `error` is.
pub fn refusal(error: &ObjectError) -> Option<Code> {
    match error.detail()? {
        Rebuff::Refused(code) => Some(*code),
        _ => None,
    }
}

fn rebuffed(rebuff: Rebuff) -> ObjectError {
    let obstacle = match rebuff {
        _ if rebuff.is_passing() => Obstacle::Passing,
        Rebuff::Refused(Code::OverQuota) => Obstacle::Full,
        Rebuff::Refused(code) if matches!(code.status().as_u16(), 401 | 403) => Obstacle::Denied,
        _ => Obstacle::Lasting,
    };
    obstacle.with_detail(rebuff)
}
