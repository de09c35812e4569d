//! Hosts and ports, each with one spelling, so that what is judged is what is dialled.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZeroU16;
use std::str::FromStr;

use hyper::Uri;

use crate::NetError;

/// An IP address, or a name in lower case without a final dot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Host(Kind);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Name(String),
    Address(IpAddr),
}

impl Host {
    /// The address, if the host is written as one.
    pub fn address(&self) -> Option<IpAddr> {
        match self.0 {
            Kind::Address(address) => Some(address),
            Kind::Name(_) => None,
        }
    }

    /// Whether it is this machine whatever DNS says: `localhost` is never looked up (RFC 6761).
    pub fn is_loopback(&self) -> bool {
        match &self.0 {
            Kind::Name(name) => name.rsplit('.').next() == Some("localhost"),
            Kind::Address(address) => address.is_loopback(),
        }
    }

    /// As a certificate or a resolver spells it: with no brackets.
    pub fn bare(&self) -> String {
        match &self.0 {
            Kind::Name(name) => name.clone(),
            Kind::Address(address) => address.to_string(),
        }
    }
}

impl From<IpAddr> for Host {
    fn from(address: IpAddr) -> Self {
        Self(Kind::Address(address.to_canonical()))
    }
}

impl FromStr for Host {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        if let Some(inner) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            return inner
                .parse::<Ipv6Addr>()
                .map(|address| IpAddr::V6(address).into())
                .map_err(|_| NetError::BadAddress);
        }
        let name = text.strip_suffix('.').unwrap_or(text).to_ascii_lowercase();
        if let Ok(address) = name.parse::<Ipv4Addr>() {
            return Ok(IpAddr::V4(address).into());
        }
        let well_formed = name.len() <= 253 && name.split('.').all(is_label);
        if well_formed && !ends_in_number(&name) {
            Ok(Self(Kind::Name(name)))
        } else {
            Err(NetError::BadAddress)
        }
    }
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// Resolvers read `127.1`, `0x7f000001` and `017.0.0.1` as addresses, and do not agree on which.
fn ends_in_number(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    match last.strip_prefix("0x") {
        Some(digits) => digits.bytes().all(|byte| byte.is_ascii_hexdigit()),
        None => last.bytes().all(|byte| byte.is_ascii_digit()),
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Address(IpAddr::V6(address)) => write!(f, "[{address}]"),
            _ => f.write_str(&self.bare()),
        }
    }
}

/// Reads `HOST` or `HOST:PORT`.
pub fn split_port(text: &str) -> Result<(Host, Option<u16>), NetError> {
    match text.rsplit_once(':') {
        Some((host, port)) if !text.ends_with(']') => {
            let port: NonZeroU16 = port.parse().map_err(|_| NetError::BadAddress)?;
            Ok((host.parse()?, Some(port.get())))
        }
        _ => Ok((text.parse()?, None)),
    }
}

/// What a TCP connection goes to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    /// The machine.
    pub host: Host,
    /// Its port.
    pub port: u16,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// An endpoint, and whether it is spoken to over TLS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// The server.
    pub endpoint: Endpoint,
    /// Whether it is reached over TLS.
    pub tls: bool,
}

impl Origin {
    /// That of an absolute URL.
    pub fn of(uri: &Uri) -> Result<Self, NetError> {
        let tls = match uri.scheme_str() {
            Some("https") => true,
            Some("http") => false,
            _ => return Err(NetError::BadAddress),
        };
        let authority = uri.authority().ok_or(NetError::BadAddress)?.as_str();
        let (host, port) = split_port(authority.rsplit('@').next().unwrap_or(authority))?;
        Ok(Self { endpoint: Endpoint { host, port: port.unwrap_or(usual_port(tls)) }, tls })
    }

    /// As in a `Host` header.
    pub fn authority(&self) -> String {
        if self.endpoint.port == usual_port(self.tls) {
            self.endpoint.host.to_string()
        } else {
            self.endpoint.to_string()
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.tls { "https" } else { "http" }, self.authority())
    }
}

fn usual_port(tls: bool) -> u16 {
    if tls { 443 } else { 80 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_has_one_spelling() {
        let spellings = [
            ("API.Example.COM.", "api.example.com"),
            ("[0:0::1]", "[::1]"),
            ("[::ffff:127.0.0.1]", "127.0.0.1"),
            ("127.0.0.1.", "127.0.0.1"),
        ];
        for (typed, kept) in spellings {
            assert_eq!(typed.parse::<Host>().unwrap().to_string(), kept);
        }
    }

    #[test]
    fn spellings_that_resolvers_disagree_on_are_refused() {
        for typed in [
            "127.1",
            "2130706433",
            "0x7f000001",
            "0177.0.0.1",
            "127.0.0.0x1",
            "",
            ".",
            "a..",
            "a%2eb",
            "::1",
            "[::1%lo]",
        ] {
            assert!(typed.parse::<Host>().is_err(), "{typed}");
        }
    }

    #[test]
    fn an_origin_is_what_follows_the_user() {
        let origin = Origin::of(&"https://a.example:1@B.example:443/x".parse().unwrap()).unwrap();
        assert_eq!(origin.to_string(), "https://b.example");
        assert!(Origin::of(&"http://a.example:65616/".parse().unwrap()).is_err());
    }
}
