//! The one matcher of hosts, and the guard on what their names resolve to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::Arc;

use super::{Keeper, Refusal};
use tacita_net::{Endpoint, Host, NetError, split_port};

const WEB_PORTS: [u16; 2] = [80, 443];
/// Endings that public DNS does not delegate, so that such a name can only mean a local network.
const LOCAL_ENDINGS: [&str; 6] = [".internal", ".local", ".lan", ".corp", ".home", ".home.arpa"];

/// `HOST` or `HOST:PORT`, as the owner gave it to `--host` or `--allow-host`.
///
/// Without a port it covers 80 and 443; on loopback, where servers have no usual port, it covers them all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostRule {
    host: Host,
    port: Option<u16>,
}

impl HostRule {
    /// Whether the rule stands for `endpoint`.
    pub fn covers(&self, endpoint: &Endpoint) -> bool {
        let implied =
            self.port.is_none() && (self.host.is_loopback() || WEB_PORTS.contains(&endpoint.port));
        self.names(endpoint) || (implied && self.host == endpoint.host)
    }

    /// Whether a value may go to `endpoint` by this rule. Without TLS that takes loopback, or a port written out.
    pub fn carries_to(&self, endpoint: &Endpoint, tls: bool) -> bool {
        self.names(endpoint) || self.covers(endpoint) && (tls || endpoint.host.is_loopback())
    }

    /// Whether the owner wrote out this very port.
    fn names(&self, endpoint: &Endpoint) -> bool {
        self.host == endpoint.host && self.port == Some(endpoint.port)
    }
}

impl FromStr for HostRule {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        split_port(text).map(|(host, port)| Self { host, port })
    }
}

/// What a caller may reach besides the hosts of its secrets.
#[derive(Clone, Debug, Default)]
pub struct Reachable {
    /// Hosts that get no value.
    pub allowed: Vec<HostRule>,
    /// Ports of the model proxy, on `127.0.0.1`. Their traffic passes untouched.
    pub routes: Vec<u16>,
}

/// Why an endpoint may be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    /// A secret belongs to it, so the broker must read the traffic.
    Bound,
    Allowed,
}

/// Everything that one caller may reach.
#[derive(Clone)]
pub(super) struct Hosts {
    keeper: Arc<dyn Keeper>,
    reachable: Arc<Reachable>,
}

impl Hosts {
    pub(super) fn new(keeper: Arc<dyn Keeper>, reachable: Reachable) -> Self {
        Self { keeper, reachable: reachable.into() }
    }

    pub(super) fn is_route(&self, Endpoint { host, port }: &Endpoint) -> bool {
        self.reachable.routes.contains(port)
            && matches!(host.bare().as_str(), "127.0.0.1" | "localhost")
    }

    pub(super) fn judge(&self, endpoint: &Endpoint) -> Result<Reach, Refusal> {
        let covered = |rules: &[HostRule]| rules.iter().any(|rule| rule.covers(endpoint));
        if self.is_route(endpoint) {
            Ok(Reach::Allowed)
        } else if covered(&self.keeper.bound_hosts()?) {
            Ok(Reach::Bound)
        } else if covered(&self.reachable.allowed) {
            Ok(Reach::Allowed)
        } else {
            Err(Refusal::HostNotAllowed(endpoint.clone()))
        }
    }

    /// Keeps those of a name's addresses that it may lead to. Whoever runs the name's DNS chooses them, and must not
    /// be able to choose this machine or its network.
    pub(super) fn admit(
        &self,
        endpoint: &Endpoint,
        addresses: Vec<IpAddr>,
    ) -> Result<Vec<IpAddr>, NetError> {
        let at = |address: IpAddr| Endpoint { host: address.into(), port: endpoint.port };
        let (admitted, refused): (Vec<_>, Vec<_>) = addresses.into_iter().partition(|&address| {
            suits(&endpoint.host, address) || self.judge(&at(address)).is_ok()
        });
        match refused.first() {
            Some(&address) if admitted.is_empty() => {
                Err(NetError::Inward { endpoint: endpoint.clone(), address: at(address) })
            }
            _ => Ok(admitted),
        }
    }
}

/// Whether naming `host` says enough about where it leads.
fn suits(host: &Host, address: IpAddr) -> bool {
    let name = host.bare();
    let is_local = !name.contains('.') || LOCAL_ENDINGS.iter().any(|ending| name.ends_with(ending));
    host.address() == Some(address)
        || match Zone::of(address) {
            Zone::Public => true,
            Zone::Private => is_local,
            Zone::Special => host.is_loopback() && address.is_loopback(),
        }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Zone {
    Public,
    Private,
    /// This machine, its link, and what is not one machine at all.
    Special,
}

impl Zone {
    fn of(address: IpAddr) -> Self {
        match address {
            IpAddr::V4(address) => Self::of_v4(address),
            IpAddr::V6(address) => Self::of_v6(address),
        }
    }

    fn of_v4(address: Ipv4Addr) -> Self {
        match address.octets() {
            [0 | 127 | 224.., ..] | [169, 254, ..] | [192, 0, 0, _] => Self::Special,
            [10, ..]
            | [100, 64..=127, ..]
            | [172, 16..=31, ..]
            | [192, 168, ..]
            | [198, 18..=19, ..] => Self::Private,
            _ => Self::Public,
        }
    }

    fn of_v6(address: Ipv6Addr) -> Self {
        let carried =
            |high: u16, low: u16| Self::of_v4((u32::from(high) << 16 | u32::from(low)).into());
        match address.segments() {
            // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
            [0, 0, 0, 0, 0, 0xffff, high, low]
            | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
            | [0x2002, high, low, ..] => carried(high, low),
            [0x2000..=0x3fff, ..] => Self::Public,
            [0xfc00..=0xfdff, ..] => Self::Private,
            _ => Self::Special,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(rule: &str, host: &str, port: u16) -> bool {
        rule.parse::<HostRule>().unwrap().covers(&Endpoint { host: host.parse().unwrap(), port })
    }

    #[test]
    fn a_rule_covers_its_host_in_any_spelling_and_no_other() {
        assert!(covers("api.example.com", "API.example.com.", 443));
        assert!(covers("127.0.0.1:81", "[::ffff:7f00:1]", 81));
        for other in
            ["example.com", "a.api.example.com", "api.example.com.example.net", "xapi.example.com"]
        {
            assert!(!covers("api.example.com", other, 443), "{other}");
        }
        assert!(!covers("localhost", "127.0.0.1", 443));
    }

    #[test]
    fn without_a_port_a_rule_covers_the_web_ports_or_all_of_loopback() {
        assert!(covers("example.com", "example.com", 80));
        assert!(!covers("example.com", "example.com", 8443));
        assert!(!covers("example.com:8443", "example.com", 443));
        assert!(covers("localhost", "localhost", 8443));
        assert!(!covers("localhost:1", "localhost", 2));
    }

    #[test]
    fn a_name_suits_only_the_addresses_that_its_kind_implies() {
        let suits =
            |name: &str, address: &str| suits(&name.parse().unwrap(), address.parse().unwrap());
        for public in ["203.0.113.9", "2001:db8::9", "64:ff9b::203.0.113.9"] {
            assert!(suits("example.com", public), "{public}");
        }
        for private in [
            "10.1.2.3",
            "172.31.0.9",
            "192.168.9.9",
            "100.64.0.9",
            "fd12::9",
            "::ffff:10.1.2.3",
            "2002:a01:203::",
        ] {
            assert!(
                !suits("example.com", private)
                    && suits("git.internal", private)
                    && suits("db", private),
                "{private}"
            );
        }
        for special in [
            "127.0.0.9",
            "0.0.0.0",
            "169.254.7.7",
            "255.255.255.255",
            "::",
            "::1",
            "fe80::9",
            "64:ff9b::127.0.0.1",
        ] {
            assert!(!suits("example.com", special) && !suits("git.internal", special), "{special}");
        }
        assert!(suits("app.localhost", "::1") && suits("10.1.2.3", "10.1.2.3"));
    }
}
