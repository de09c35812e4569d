//! What a request's head says.

use axum::extract::{FromRequestParts, Query, RawPathParams};
use http::request::Parts;
use serde::de::DeserializeOwned;
use tacita_api::signature::Claim;
use tacita_api::{Code, Route};
use tacita_core::Fingerprint;

use crate::drops::DropKey;
use crate::error::{Outcome, require};
use crate::objects::Name;

pub(super) struct Asked {
    pub(super) head: Parts,
    params: Option<RawPathParams>,
    claim: Option<Claim>,
}

impl Asked {
    /// Refuses a request that the table wants signed, unless it claims to be so: lately, and for
    /// the account in its path.
    pub(super) async fn read(route: Route, mut head: Parts, now: i64) -> Outcome<Self> {
        let params = RawPathParams::from_request_parts(&mut head, &()).await.ok();
        let mut asked = Self { head, params, claim: None };
        if route.describe().signed {
            let Parts { method, uri, headers, .. } = &asked.head;
            let claim =
                Claim::read(method, uri.path_and_query().map_or("", |it| it.as_str()), headers)?;
            claim.check_fresh(now)?;
            require(asked.account() == Some(claim.account), Code::NotRecognised)?;
            asked.claim = Some(claim);
        }
        Ok(asked)
    }

    pub(super) fn claim(&mut self) -> Outcome<Claim> {
        Ok(self.claim.take().ok_or(Code::Unsigned)?)
    }

    pub(super) fn account(&self) -> Option<Fingerprint> {
        self.param("account")?.parse().ok()
    }

    pub(super) fn name(&self) -> Outcome<Name> {
        Ok(self.param("name").and_then(Name::parse).ok_or(Code::Malformed)?)
    }

    pub(super) fn drop_key(&self) -> Outcome<DropKey> {
        Ok(self.param("drop").and_then(DropKey::parse).ok_or(Code::Malformed)?)
    }

    pub(super) fn query<T: DeserializeOwned>(&self) -> Outcome<T> {
        Ok(Query::try_from_uri(&self.head.uri).map_err(|_| Code::Malformed)?.0)
    }

    fn param(&self, wanted: &str) -> Option<&str> {
        self.params.as_ref()?.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }
}
