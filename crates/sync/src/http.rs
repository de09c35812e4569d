//! The blocking HTTP client, set up once for everything that the daemon fetches or sends.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tacita_proxy::net::NetError;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, Proxy};

use crate::Network;
use crate::error::Result;

const CONNECT: Duration = Duration::from_secs(5);
/// A transfer may take any time, so long as it moves.
const SILENCE: Duration = Duration::from_secs(30);

/// A client for the server of `url`. It trusts the system's roots and those of `network`, goes
/// through that network's proxy, follows no redirect, and takes no status for an error.
pub fn http_agent(network: &Network, url: &str) -> Result<Agent> {
    let target: Uri = url.parse().map_err(|_| NetError::BadAddress)?;
    let proxy = network.proxy_to(&target)?.map(Proxy::new).transpose();
    let roots = network.roots()?;
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, which the docs say")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(roots.iter().map(|root| Certificate::from_der(root).to_owned()).into());
    let config = Config::builder()
        .tls_config(tls.build())
        .proxy(proxy.map_err(|_| NetError::BadProxy)?)
        .user_agent(concat!("tacita/", env!("CARGO_PKG_VERSION")))
        .max_redirects(0)
        .http_status_as_error(false)
        .timeout_resolve(Some(CONNECT))
        .timeout_connect(Some(CONNECT))
        .timeout_per_read(Some(SILENCE))
        .timeout_per_write(Some(SILENCE));
    Ok(Agent::with_parts(config.build(), DefaultConnector::new(), NoMetadata))
}

/// Refuses the addresses at which a cloud hands out a machine's credentials.
#[derive(Debug)]
struct NoMetadata;

impl Resolver for NoMetadata {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        if addresses.iter().any(|address| is_metadata(address.ip())) {
            return Err(ureq::Error::Other("it is a cloud's metadata address".into()));
        }
        Ok(addresses)
    }
}

fn is_metadata(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => matches!(address.segments(), [0xfd00, 0xec2, ..]),
    }
}
