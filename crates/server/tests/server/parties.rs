//! Owners and members, with real keys and real control records.

use std::collections::BTreeMap;

use http::Method;
use tacita_api::Route;
use tacita_api::messages::{Account, Base64, Login, Page};
use tacita_api::names::ObjectName;
use tacita_api::signature::Signer;
use tacita_core::{
    Authority, ControlRecord, DeviceSeed, Fingerprint, Grant, OwnerSeed, PrivateKeys, Rights, Role,
    SpaceId,
};

use crate::cluster::{Answer, Cluster, Headers};
use crate::samples::Object;

/// Someone with keys, who makes requests about one account.
pub(crate) struct Party<'a> {
    cluster: &'a Cluster,
    pub(crate) keys: PrivateKeys,
    pub(crate) account: Fingerprint,
}

/// An owner and its first device.
pub(crate) struct Owner<'a> {
    pub(crate) seed: OwnerSeed,
    pub(crate) device: Party<'a>,
    pub(crate) authority: Authority,
    /// The root, and the device's grant.
    pub(crate) chain: [ControlRecord; 2],
}

impl<'a> Party<'a> {
    pub(crate) fn new(cluster: &'a Cluster, account: Fingerprint) -> Self {
        Self::with(cluster, account, DeviceSeed::random().unwrap().keys())
    }

    pub(crate) fn with(cluster: &'a Cluster, account: Fingerprint, keys: PrivateKeys) -> Self {
        Self { cluster, keys, account }
    }

    pub(crate) fn id(&self) -> Fingerprint {
        self.keys.public().fingerprint()
    }

    pub(crate) fn signer(&self) -> Signer<'_> {
        let Cluster { server, urls, .. } = self.cluster;
        Signer { keys: &self.keys, account: self.account, server: *server, url: &urls[0] }
    }

    pub(crate) fn sign(&self, method: &Method, target: &str, body: &[u8]) -> Headers {
        self.signer().headers(method, target, body, self.cluster.now()).unwrap()
    }

    pub(crate) fn send(&self, method: Method, target: &str, body: &[u8]) -> Answer {
        let headers = self.sign(&method, target, body);
        self.cluster.send(method, target, &headers, body)
    }

    pub(crate) fn ask(&self, route: Route, item: &str, body: &[u8]) -> Answer {
        self.send(route.method(), &route.path(self.account, item), body)
    }

    pub(crate) fn login(&self, invite: Option<&str>, chain: &[ControlRecord]) -> Answer {
        self.ask(Route::Login, "", &login(invite, chain))
    }

    pub(crate) fn account(&self) -> Account {
        self.ask(Route::Account, "", &[]).json()
    }

    pub(crate) fn put(&self, object: &Object) -> Answer {
        self.ask(Route::Put, &object.name, &object.bytes)
    }

    pub(crate) fn put_control(&self, record: &ControlRecord) -> Answer {
        self.ask(Route::Put, &ObjectName::of_control(record.as_bytes()), record.as_bytes())
    }

    pub(crate) fn get(&self, object: &Object) -> Answer {
        self.ask(Route::Get, &object.name, &[])
    }

    pub(crate) fn delete(&self, object: &Object) -> Answer {
        self.ask(Route::Delete, &object.name, &[])
    }

    pub(crate) fn page(&self, query: &str) -> Answer {
        self.send(Method::GET, &format!("{}?{query}", Route::List.path(self.account, "")), &[])
    }

    /// Every name with `prefix`, from pages of three.
    pub(crate) fn list(&self, prefix: &str) -> Vec<String> {
        let (mut names, mut after) = (Vec::new(), Some(String::new()));
        while let Some(last) = after {
            let page: Page = self.page(&format!("prefix={prefix}&after={last}&limit=3")).json();
            assert!(page.objects.len() <= 3);
            names.extend(page.objects.into_iter().map(|object| object.name));
            after = page.next;
        }
        names
    }
}

pub(crate) fn login(invite: Option<&str>, chain: &[ControlRecord]) -> Vec<u8> {
    let chain = chain.iter().map(|record| Base64(record.as_bytes().to_vec())).collect();
    serde_json::to_vec(&Login { invite: invite.map(Into::into), chain }).unwrap()
}

impl<'a> Owner<'a> {
    /// One who has no account yet.
    pub(crate) fn new(cluster: &'a Cluster) -> Self {
        let seed = OwnerSeed::random().unwrap();
        let device = Party::new(cluster, seed.fingerprint());
        let chain = Authority::found(&seed, device.keys.public()).unwrap();
        let mut authority = Authority::new(&chain[0], device.account).unwrap();
        authority.accept(&chain[1]).unwrap();
        Self { seed, device, authority, chain }
    }

    pub(crate) fn with_account(cluster: &'a Cluster, quota: Option<u64>) -> Self {
        let owner = Self::new(cluster);
        owner.device.login(Some(&cluster.invite(quota)), &owner.chain).ok();
        owner
    }

    /// Accepts a record, and has the first device send it.
    pub(crate) fn issue(&mut self, record: ControlRecord) -> ControlRecord {
        self.authority.accept(&record).unwrap();
        self.device.put_control(&record).ok();
        record
    }

    pub(crate) fn admit(
        &mut self,
        rights: Rights,
        space: SpaceId,
        until: Option<i64>,
    ) -> Party<'a> {
        let member = Party::new(self.device.cluster, self.device.account);
        let role = if rights == Rights::READ { Role::Reader } else { Role::Agent };
        let grant = Grant::on_spaces(member.keys.public(), role, vec![space], rights).until(until);
        self.issue(self.authority.grant(&self.device.keys, &grant).unwrap());
        member
    }

    pub(crate) fn revoke(&mut self, member: &Party<'_>) {
        let Party { keys, .. } = &self.device;
        let record = self.authority.revoke(keys, member.id(), BTreeMap::new(), self.device.id());
        self.issue(record.unwrap());
    }
}
