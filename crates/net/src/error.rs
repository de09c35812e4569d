//! Why a server was not reached.

use std::path::PathBuf;

use crate::Endpoint;

/// It names hosts, and never a path, a query or a password.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe each")]
pub enum NetError {
    #[error(
        "the address is not an http:// or https:// URL with a host name or an IP address in its usual spelling"
    )]
    BadAddress,
    #[error("the outer proxy's address is not an http:// or https:// URL")]
    BadProxy,
    #[error("cannot read certificates from {}: {cause}", path.display())]
    BadCertificates { path: PathBuf, cause: String },
    #[error("cannot reach {endpoint}: {cause}")]
    Unreachable { endpoint: Endpoint, cause: String },
    #[error("{0} did not answer in time")]
    TimedOut(Endpoint),
    #[error("{endpoint} resolves to {address}, which is not a public address")]
    Inward { endpoint: Endpoint, address: Endpoint },
    #[error("the outer proxy answered {status} when asked for {endpoint}")]
    ProxyRefused { endpoint: Endpoint, status: u16 },
    #[error("no verified TLS connection to {endpoint}: {cause}")]
    Tls { endpoint: Endpoint, cause: String },
    #[error("the exchange with {endpoint} broke off: {cause}")]
    Broken { endpoint: Endpoint, cause: String },
}

impl NetError {
    /// The line printed under the message.
    pub fn next_step(&self) -> String {
        match self {
            Self::BadAddress => {
                "Write it like https://api.example.com or http://127.0.0.1:8080.".to_owned()
            }
            Self::BadProxy => {
                "Write HTTPS_PROXY and HTTP_PROXY like http://proxy.example.com:3128.".to_owned()
            }
            Self::BadCertificates { .. } => {
                "Point SSL_CERT_FILE at a file of PEM certificates, or unset it.".to_owned()
            }
            Self::Unreachable { .. } | Self::TimedOut(_) => {
                "Check that the server is up, and HTTPS_PROXY if this network needs a proxy."
                    .to_owned()
            }
            Self::Inward { address, .. } => {
                format!("If that is right, the owner can add `--allow-host {address}`.")
            }
            Self::ProxyRefused { .. } => {
                "Check that proxy's rules, and the user and password in its URL.".to_owned()
            }
            Self::Tls { .. } => {
                "If the server has a private authority, name its certificate in SSL_CERT_FILE."
                    .to_owned()
            }
            Self::Broken { .. } => "Try again.".to_owned(),
        }
    }
}
