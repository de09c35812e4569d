//! A browser's one remote: the server that its page came from.

use serde::{Deserialize, Serialize};
use tacita_api::address::ServerUrl;
use wasm_bindgen::JsValue;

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
        Server::new(self.name(), self.0.clone(), Box::new(Xhr { body: None }), caller)
    }

    /// A line for putting the one object whose bytes are also in `file`, which is what travels. A
    /// body that is sent from memory stays in the tab until some later collection.
    pub fn server_sending(&self, caller: &Caller<'_>, file: JsValue) -> Result<Server> {
        Server::new(self.name(), self.0.clone(), Box::new(Xhr { body: Some(file) }), caller)
    }

    /// The same, as for any remote.
    pub fn open(&self, caller: &Caller<'_>) -> Result<Connection> {
        Ok(Connection::Server(Box::new(self.server(caller)?)))
    }
}
