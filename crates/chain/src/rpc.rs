//! JSON-RPC over HTTP.

use std::cell::Cell;
use std::time::Duration;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use tacita_net::Egress;
use tacita_objects::{http_agent, unanswered};
use ureq::http::Uri;

use crate::ChainError;
use crate::error::Result;

const LARGEST_ANSWER: u64 = 128 << 20;
const LONGEST_QUOTE: usize = 200;
/// Shorter parts of a URL are words such as `v2`, and no keys.
const SHORTEST_KEY: usize = 6;

/// A node or a signer. Its URL may hold an API key, so it has no `Debug` and shows only its host.
#[derive(Clone, Serialize, Deserialize)]
pub struct Endpoint {
    url: String,
    network: Egress,
}

pub(crate) struct Rpc {
    endpoint: Endpoint,
    agent: ureq::Agent,
    patience: Duration,
    pub(crate) calls: Cell<u64>,
}

/// A number in hex.
#[derive(Clone, Copy)]
pub(crate) struct Quantity<T>(pub(crate) T);

/// Bytes in hex.
pub(crate) struct Data(pub(crate) Vec<u8>);

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    result: Value,
    error: Option<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    code: i64,
    message: String,
}

impl Endpoint {
    /// The endpoint at `url`, reached through this process's proxy and with its authorities.
    pub fn parse(url: &str) -> Result<Self> {
        let uri: Uri = url.trim().parse().map_err(|_| ChainError::BadUrl)?;
        let is_http = matches!(uri.scheme_str(), Some("http" | "https"));
        if !is_http || uri.host().is_none_or(str::is_empty) {
            return Err(ChainError::BadUrl);
        }
        Ok(Self { url: url.trim().to_owned(), network: Egress::from_environment() })
    }

    /// All of it that may be shown.
    pub fn host(&self) -> String {
        let uri = self.url.parse::<Uri>().unwrap_or_default();
        uri.host().unwrap_or_default().to_owned()
    }

    /// A server's own words, short, printable, and without what it repeats of the URL.
    fn quote(&self, said: &str) -> String {
        let parts = self.url.split(['/', ':', '@', '?', '&', '=']);
        let keys = parts.filter(|part| part.len() >= SHORTEST_KEY);
        let said = keys.fold(said.to_owned(), |said, key| said.replace(key, "…"));
        said.chars().filter(|c| !c.is_control()).take(LONGEST_QUOTE).collect()
    }
}

impl Rpc {
    pub(crate) fn new(endpoint: &Endpoint, patience: Duration) -> Result<Self> {
        let agent = http_agent(&endpoint.network, &endpoint.url)
            .map_err(|error| ChainError::Unreachable(format!("{}: {error}", endpoint.host())))?;
        Ok(Self { endpoint: endpoint.clone(), agent, patience, calls: Cell::new(0) })
    }

    pub(crate) fn call<T: DeserializeOwned>(
        &self,
        method: &'static str,
        params: Value,
    ) -> Result<T> {
        self.calls.set(self.calls.get() + 1);
        let host = self.endpoint.host();
        let unreached = |error| ChainError::Unreachable(unanswered(&host, error).to_string());
        let call =
            json!({"jsonrpc": "2.0", "id": self.calls.get(), "method": method, "params": params});
        let request = self.agent.post(&self.endpoint.url).content_type("application/json");
        let patience = Some(self.patience);
        let request = request.config().timeout_per_read(patience).timeout_global(patience).build();
        let mut response = request.send(call.to_string()).map_err(unreached)?;
        let status = response.status();
        let body = response.body_mut().with_config().limit(LARGEST_ANSWER).read_to_vec();
        let refused = |code, cause| ChainError::Refused { host: host.clone(), method, code, cause };
        match serde_json::from_slice(&body.map_err(unreached)?) {
            Ok(Answer { error: Some(Fault { code, message }), .. }) => {
                Err(refused(code, self.endpoint.quote(&message)))
            }
            _ if !status.is_success() => Err(refused(0, format!("HTTP {status}"))),
            answer => (answer.and_then(|answer: Answer| serde_json::from_value(answer.result)))
                .map_err(|_| self.garbled(method)),
        }
    }

    pub(crate) fn number<T: TryFrom<u128>>(
        &self,
        method: &'static str,
        params: Value,
    ) -> Result<T> {
        self.call(method, params).map(|Quantity(number)| number)
    }

    pub(crate) fn check_chain(&self, party: &'static str, wanted: u64) -> Result<()> {
        match self.number("eth_chainId", json!([]))? {
            found if found == wanted => Ok(()),
            found => Err(ChainError::WrongChain { party, found, wanted }),
        }
    }

    pub(crate) fn garbled(&self, method: &'static str) -> ChainError {
        ChainError::Garbled { host: self.endpoint.host(), method }
    }
}

impl<'de, T: TryFrom<u128>> Deserialize<'de> for Quantity<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let number = text.strip_prefix("0x").and_then(|it| u128::from_str_radix(it, 16).ok());
        number
            .and_then(|it| it.try_into().ok())
            .map(Self)
            .ok_or_else(|| D::Error::custom("no number"))
    }
}

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        hex::decode(text.trim_start_matches("0x")).map(Self).map_err(D::Error::custom)
    }
}
