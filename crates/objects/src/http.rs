//! The blocking HTTP client, set up once for everything that the daemon fetches or sends.

use std::net::IpAddr;
use std::time::Duration;

use tacita_net::{Egress, NetError};
use ureq::config::{Config, ConfigBuilder};
use ureq::http::Uri;
use ureq::tls::{Certificate, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, Proxy};

use crate::{ObjectError, Obstacle};

const CONNECT: Duration = Duration::from_secs(5);
/// A transfer may take any time, so long as it moves.
const SILENCE: Duration = Duration::from_secs(30);
const BUSY_BUFFER: usize = 32 << 10;
const BUSY_CONNECTIONS: usize = 32;

/// A client for the server of `url`. It trusts the system's roots and those of `network`, goes
/// through that network's proxy, follows no redirect, and takes no status for an error.
pub fn http_agent(network: &Egress, url: &str) -> Result<Agent, NetError> {
    Ok(agent(configure(network, url)?))
}

/// Like [`http_agent`], for many transfers at once: it keeps more connections, with less memory each.
pub fn busy_http_agent(network: &Egress, url: &str) -> Result<Agent, NetError> {
    let config = configure(network, url)?
        .input_buffer_size(BUSY_BUFFER)
        .output_buffer_size(BUSY_BUFFER)
        .max_idle_connections(BUSY_CONNECTIONS)
        .max_idle_connections_per_host(BUSY_CONNECTIONS);
    Ok(agent(config))
}

fn agent(config: ConfigBuilder<AgentScope>) -> Agent {
    Agent::with_parts(config.build(), DefaultConnector::new(), NoMetadata)
}

fn configure(network: &Egress, url: &str) -> Result<ConfigBuilder<AgentScope>, NetError> {
    let target: Uri = url.parse().map_err(|_| NetError::BadAddress)?;
    let proxy = network.proxy_to(&target)?.map(Proxy::new).transpose();
    let roots = network.roots()?;
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(tacita_net::provider())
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
    Ok(config)
}

/// Why `server` gave no answer. Only the errors that cannot hold the request's URL are quoted.
pub fn unanswered(server: &str, error: ureq::Error) -> ObjectError {
    use ureq::Error::{ConnectionFailed, HostNotFound, Io, Other, Rustls, Timeout};
    let (obstacle, cause) = match error {
        Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
            (Obstacle::Lasting, format!("no verified TLS connection: {error}"))
        }
        Rustls(error) => (Obstacle::Lasting, format!("no verified TLS connection: {error}")),
        Other(error) => (Obstacle::Lasting, error.to_string()),
        Io(error) => (Obstacle::Passing, error.to_string()),
        Timeout(_) => (Obstacle::Passing, "no answer in time".to_owned()),
        HostNotFound | ConnectionFailed => (Obstacle::Passing, error.to_string()),
        ureq::Error::ConnectProxyFailed(_) => (Obstacle::Passing, "the proxy refused".into()),
        _ => (Obstacle::Passing, "the exchange broke off".to_owned()),
    };
    obstacle.because(format!("{server}: {cause}"))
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
