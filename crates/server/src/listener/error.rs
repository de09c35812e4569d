//! Why the server could not listen.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

/// A reason not to start.
#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    /// The port could not be taken.
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        /// What was asked for.
        address: SocketAddr,
        /// What the system said.
        cause: io::Error,
    },
    /// A file of the certificate is unreadable, or not what it should be.
    #[error("cannot use {} for TLS: {cause}", path.display())]
    Certificate {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The system refused a thread, a descriptor or a signal handler.
    #[error("cannot start the server: {0}")]
    System(#[from] io::Error),
}

impl ListenError {
    /// The line printed under the message.
    pub fn next_step(&self) -> &'static str {
        match self {
            Self::Bind { cause, .. } => match cause.kind() {
                io::ErrorKind::AddrInUse => {
                    "Stop what uses that port, or choose another. Port 0 picks a free one."
                }
                io::ErrorKind::PermissionDenied => {
                    "Choose a port above 1023, or give the server CAP_NET_BIND_SERVICE."
                }
                _ => "Name an address of this machine, or 0.0.0.0 for all of them.",
            },
            Self::Certificate { .. } => {
                "`--tls-cert` takes the chain, such as fullchain.pem, and `--tls-key` its key, such as privkey.pem."
            }
            Self::System(_) => "Check this process's limits on threads, files and memory.",
        }
    }
}
