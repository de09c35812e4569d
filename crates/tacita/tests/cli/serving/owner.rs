//! An account's device that speaks the API itself, where a home would be too slow or too well behaved.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use tacita_api::Route;
use tacita_api::address::ServerUrl;
use tacita_api::messages::{Base64, LogKey, Login};
use tacita_api::names::ObjectName;
use tacita_api::signature::Signer;
use tacita_core::{
    Authority, ControlRecord, DeviceSeed, Fingerprint, OwnerSeed, PrivateKeys, PublicKeys, SpaceId,
    SpaceKind,
};
use ureq::Agent;
use ureq::http::{Method, Request};

pub(crate) struct Owner {
    pub(crate) keys: PrivateKeys,
    pub(crate) account: Fingerprint,
    pub(crate) space: SpaceId,
    pub(crate) server: Fingerprint,
    /// What requests are signed for. They may be sent to any instance, as a load balancer would.
    url: ServerUrl,
    chain: [ControlRecord; 2],
    epoch: ControlRecord,
    agent: Agent,
}

/// A request that is signed and not sent yet.
#[derive(Clone)]
pub(crate) struct Signed {
    pub(crate) method: Method,
    pub(crate) target: String,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) body: Vec<u8>,
}

impl Owner {
    /// With keys, and no account yet.
    pub(crate) fn new(url: &str) -> Self {
        let (seed, keys) = (OwnerSeed::random().unwrap(), DeviceSeed::random().unwrap().keys());
        let chain = Authority::found(&seed, keys.public()).unwrap();
        let mut authority = Authority::new(&chain[0], seed.fingerprint()).unwrap();
        authority.accept(&chain[1]).unwrap();
        let epoch = authority.new_space(&keys, SpaceKind::Drive, "files").unwrap();
        let key = get(url, &Route::LogKey.public_path("")).ok();
        let key: LogKey = serde_json::from_slice(&key.body).unwrap();
        Self {
            keys,
            account: seed.fingerprint(),
            space: SpaceId::from_bytes(*epoch.id().unwrap().as_bytes()),
            server: PublicKeys::from_bundle(&key.key.0).unwrap().fingerprint(),
            url: url.parse().unwrap(),
            chain,
            epoch,
            agent: agent(),
        }
    }

    /// With an account, and a space in it.
    pub(crate) fn admitted(url: &str, invite: &str) -> Self {
        let owner = Self::new(url);
        owner.send(url, &owner.login(invite)).unwrap().ok();
        let epoch = owner.epoch.as_bytes();
        owner
            .send(url, &owner.sign(Route::Put, &ObjectName::of_control(epoch), epoch))
            .unwrap()
            .ok();
        owner
    }

    pub(crate) fn login(&self, invite: &str) -> Signed {
        let chain = self.chain.iter().map(|record| Base64(record.as_bytes().to_vec())).collect();
        let login = Login { invite: Some(invite.to_owned()), chain };
        self.sign(Route::Login, "", &serde_json::to_vec(&login).unwrap())
    }

    /// A pack of random bytes: its name, and the request that stores it.
    pub(crate) fn new_pack(&self, size: usize) -> (String, Signed) {
        let mut bytes = vec![0; size];
        fastrand::fill(&mut bytes);
        let name = self.name_of_pack(&bytes);
        let request = self.sign(Route::Put, &name, &bytes);
        (name, request)
    }

    pub(crate) fn name_of_pack(&self, bytes: &[u8]) -> String {
        let id = ObjectName::Pack(self.space, [0; 32]).hasher().update(bytes).finalize();
        format!("{}/packs/{}", self.space, id.to_hex())
    }

    pub(crate) fn list_packs(&self) -> Signed {
        let path = Route::List.path(self.account, "");
        self.sign_for(Method::GET, format!("{path}?prefix={}/packs/", self.space), &[])
    }

    pub(crate) fn sign(&self, route: Route, item: &str, body: &[u8]) -> Signed {
        self.sign_for(route.method(), route.path(self.account, item), body)
    }

    fn sign_for(&self, method: Method, target: String, body: &[u8]) -> Signed {
        let signer =
            Signer { keys: &self.keys, account: self.account, server: self.server, url: &self.url };
        let headers = signer.headers(&method, &target, body, Timestamp::now().as_second()).unwrap();
        Signed { method, target, headers, body: body.to_vec() }
    }

    /// Sends on this owner's own connection, which stays open.
    pub(crate) fn send(&self, instance: &str, signed: &Signed) -> Result<Answer, ureq::Error> {
        exchange(&self.agent, instance, signed)
    }
}

impl Signed {
    /// Its head as it goes over the wire, for a body of `length` bytes.
    pub(crate) fn head(&self, length: usize) -> String {
        let fields = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n"));
        let (method, target, fields) = (&self.method, &self.target, fields.collect::<String>());
        format!(
            "{method} {target} HTTP/1.1\r\nhost: test\r\ncontent-length: {length}\r\n{fields}\r\n"
        )
    }
}

impl Answer {
    #[track_caller]
    pub(crate) fn ok(self) -> Self {
        assert!(self.is_ok(), "{}: {}", self.status, self.text());
        self
    }

    pub(crate) fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

/// An unsigned request, on a new connection.
pub(crate) fn get(instance: &str, target: &str) -> Answer {
    get_with(instance, target, Vec::new())
}

pub(crate) fn get_with(
    instance: &str,
    target: &str,
    headers: Vec<(&'static str, String)>,
) -> Answer {
    let request =
        Signed { method: Method::GET, target: target.to_owned(), headers, body: Vec::new() };
    exchange(&agent(), instance, &request).unwrap()
}

fn exchange(agent: &Agent, instance: &str, signed: &Signed) -> Result<Answer, ureq::Error> {
    let request =
        Request::builder().method(&signed.method).uri(format!("{instance}{}", signed.target));
    let request = signed.headers.iter().fold(request, |it, (name, value)| it.header(*name, value));
    let mut response = match signed.method {
        Method::GET => agent.run(request.body(())?),
        _ => agent.run(request.body(&signed.body[..])?),
    }?;
    let body = response.body_mut().with_config().limit(u64::MAX).read_to_vec()?;
    Ok(Answer { status: response.status().as_u16(), body })
}

fn agent() -> Agent {
    let config = Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_per_read(Some(Duration::from_secs(120))).build().into()
}
