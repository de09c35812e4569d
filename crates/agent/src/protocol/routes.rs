//! The model proxy's routes, and its requests.

use serde::{Deserialize, Serialize};
use tacita_net::Egress;
use tacita_proxy::model::{Head, Mount, Settings, Upstream};
use tacita_vault::Label;

use crate::{AgentName, Failure};

/// A model proxy inside the daemon, for one agent and one upstream.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RouteSpec {
    /// Whose receipts and captured values these are.
    pub agent: AgentName,
    /// The only place that its requests go to.
    pub upstream: Upstream,
    /// The path that its own URL ends in.
    pub mount: Mount,
    /// `None` keeps the port that it has, or chooses a free one.
    pub port: Option<u16>,
    /// The secret whose placeholder resolves in the credential. `None` keeps the one that it has.
    pub key: Option<Label>,
    /// Further headers that pass unmasked.
    pub credential_headers: Vec<String>,
    /// The way to the upstream.
    pub egress: Egress,
}

impl RouteSpec {
    /// A plain route, which leaves the network as this process would.
    pub fn new(agent: AgentName, upstream: &str) -> Result<Self, Failure> {
        Ok(Self {
            agent,
            upstream: upstream.parse()?,
            mount: Mount::default(),
            port: None,
            key: None,
            credential_headers: Vec::new(),
            egress: Egress::from_environment(),
        })
    }

    pub(crate) fn settings(&self) -> Settings {
        let Self { upstream, mount, credential_headers, egress, .. } = self.clone();
        Settings { upstream, mount, credential_headers, egress }
    }
}

/// A route as it stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RouteInfo {
    /// Whose it is.
    pub agent: AgentName,
    /// Where `url` leads.
    pub upstream: String,
    /// The base URL to give the agent.
    pub url: String,
    /// Its port on 127.0.0.1.
    pub port: u16,
    /// The secret that it supplies as the provider's key.
    pub key: Option<Label>,
    /// Why it is not listening.
    pub problem: Option<String>,
}

/// Adds a route, or updates the one with the same agent, upstream and mount.
#[derive(Serialize, Deserialize)]
pub struct AddRoute(pub RouteSpec);

/// Removes the routes that match all that is given, and answers with them.
#[derive(Serialize, Deserialize)]
pub struct RemoveRoutes {
    /// Only this agent's.
    pub agent: Option<AgentName>,
    /// Only the one on this port.
    pub port: Option<u16>,
}

/// Lists the routes. An agent sees its own.
#[derive(Serialize, Deserialize)]
pub struct ListRoutes;

/// Has a foreground proxy's request masked and receipted. Its body follows as one frame of bytes.
#[derive(Serialize, Deserialize)]
pub(crate) struct ClearRequest {
    pub(crate) upstream: Upstream,
    pub(crate) head: Head,
}

/// The masked body follows as one frame of bytes, unless it is unchanged.
#[derive(Serialize, Deserialize)]
pub(crate) struct ClearedHead {
    pub(crate) head: Head,
    pub(crate) body_changed: bool,
}
