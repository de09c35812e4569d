//! Who is at the other end of a connection. Every user of a machine can reach its loopback.

use std::net::SocketAddr;
use std::sync::OnceLock;

use tacita_platform::peer;

pub(super) enum Peer {
    /// It came by a way that only the owner has.
    Owner,
    /// The kernel is asked once, and only if it matters.
    Loopback { client: SocketAddr, server: SocketAddr, is_owner: OnceLock<bool> },
}

impl Peer {
    /// False also when there is no telling. This may block.
    pub(super) fn is_owner(&self) -> bool {
        match self {
            Self::Owner => true,
            Self::Loopback { client, server, is_owner } => {
                *is_owner.get_or_init(|| peer::is_this_user(*client, *server))
            }
        }
    }
}
