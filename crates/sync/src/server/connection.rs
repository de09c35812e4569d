//! An opened remote of any kind.

use std::ops::Deref;

use super::Server;
use crate::{Drops, ObjectDrops, Objects};

/// A remote's storage.
pub enum Connection {
    /// A folder or a bucket, which holds objects and does nothing else.
    Plain(Box<dyn Objects>),
    /// A server.
    Server(Box<Server>),
}

impl Connection {
    /// Its drops.
    pub fn drops(&self) -> Box<dyn Drops + '_> {
        match self {
            Self::Plain(objects) => Box::new(ObjectDrops(&**objects)),
            Self::Server(server) => Box::new(&**server),
        }
    }

    /// The server, if it is one.
    pub fn server(&self) -> Option<&Server> {
        match self {
            Self::Plain(_) => None,
            Self::Server(server) => Some(server),
        }
    }
}

impl Deref for Connection {
    type Target = dyn Objects;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Plain(objects) => &**objects,
            Self::Server(server) => &**server,
        }
    }
}
