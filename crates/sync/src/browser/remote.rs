//! A browser's one remote: the server that its page came from.

use serde::{Deserialize, Serialize};
use tacita_api::address::ServerUrl;

use crate::error::Result;
use crate::xhr::Xhr;
use crate::{Caller, Connection, Server};

/// The server.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remote(ServerUrl);

impl Remote {
    /// The server at `url`.
    pub fn at(url: &str) -> Result<Self> {
        Ok(Self(url.parse()?))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        "server"
    }

    /// Its address.
    pub fn url(&self) -> String {
        self.0.to_string()
    }

    /// A line to it. Nothing is contacted yet.
    pub fn server(&self, caller: &Caller<'_>) -> Result<Server> {
        Server::new(self.name(), self.0.clone(), Box::new(Xhr), caller)
    }

    /// The same, as for any remote.
    pub fn open(&self, caller: &Caller<'_>) -> Result<Connection> {
        Ok(Connection::Server(Box::new(self.server(caller)?)))
    }
}
