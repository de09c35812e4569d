//! The only way from a secret to its value.

use zeroize::Zeroizing;

use super::{HostRule, Refusal};
use tacita_net::Origin;

/// A value and the terms on which it may leave.
pub struct Secret {
    label: String,
    value: Zeroizing<Vec<u8>>,
    terms: Terms,
}

/// What the owner said about a secret.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// Where it may go.
    pub hosts: Vec<HostRule>,
    /// How it may go there.
    pub usages: Vec<Usage>,
    /// It needs a person's approval, and has none.
    pub unapproved: bool,
}

/// A way to use a value in a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// In a header's value.
    Header,
    /// In the URL's path.
    Path,
    /// In the URL's query.
    Query,
    /// As the key of an AWS signature.
    Signature,
}

/// Leave to use one secret in one request to the origin that it was checked for.
pub(super) struct Grant(Secret);

impl Secret {
    /// `label` is the full one, as receipts should show it.
    pub fn new(label: String, value: Zeroizing<Vec<u8>>, terms: Terms) -> Self {
        Self { label, value, terms }
    }

    pub(super) fn grant(self, origin: &Origin, usage: Usage) -> Result<Grant, Refusal> {
        let (terms, endpoint) = (&self.terms, &origin.endpoint);
        if !terms.hosts.iter().any(|rule| rule.covers(endpoint)) {
            Err(Refusal::UnboundHost { name: self.label, endpoint: endpoint.clone() })
        } else if !terms.usages.contains(&usage) {
            Err(Refusal::WrongPlace { name: self.label, usage })
        } else if !terms.hosts.iter().any(|rule| rule.carries_to(endpoint, origin.tls)) {
            Err(Refusal::ClearText { name: self.label, endpoint: endpoint.clone() })
        } else if terms.unapproved {
            Err(Refusal::NeedsApproval { name: self.label })
        } else {
            Ok(Grant(self))
        }
    }
}

impl Grant {
    pub(super) fn label(&self) -> &str {
        &self.0.label
    }

    pub(super) fn expose(&self) -> &[u8] {
        &self.0.value
    }
}
