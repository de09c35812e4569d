//! The hosts that a secret belongs to.

use std::net::Ipv6Addr;
use std::num::NonZeroU16;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::VaultError;
use crate::name::checked_text;

/// `HOST` or `HOST:PORT`, in lower case. An IPv6 address stands in brackets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Host(String);

checked_text!(Host);

impl FromStr for Host {
    type Err = VaultError;

    fn from_str(text: &str) -> Result<Self, VaultError> {
        let (name, port) = match text.rsplit_once(':') {
            Some((name, port)) if !text.ends_with(']') => (name, Some(port)),
            _ => (text, None),
        };
        let name = name.strip_suffix('.').unwrap_or(name);
        let name = match name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(address) => {
                format!("[{}]", address.parse::<Ipv6Addr>().map_err(|_| VaultError::BadHost)?)
            }
            None if is_domain(name) => name.to_ascii_lowercase(),
            None => return Err(VaultError::BadHost),
        };
        match port.map(str::parse::<NonZeroU16>) {
            None => Ok(Self(name)),
            Some(Ok(port)) => Ok(Self(format!("{name}:{port}"))),
            Some(Err(_)) => Err(VaultError::BadHost),
        }
    }
}

fn is_domain(name: &str) -> bool {
    let is_part = |part: &str| {
        (1..=63).contains(&part.len())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    name.len() <= 253 && name.split('.').all(is_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_get_one_spelling() {
        for (typed, kept) in [
            ("API.Example.com.", "api.example.com"),
            ("10.0.0.1:0443", "10.0.0.1:443"),
            ("[0::1]:80", "[::1]:80"),
            ("[::1]", "[::1]"),
        ] {
            assert_eq!(typed.parse::<Host>().unwrap().as_str(), kept);
        }
    }

    #[test]
    fn urls_and_patterns_are_not_hosts() {
        for typed in [
            "",
            "https://example.com",
            "example.com/v1",
            "*.example.com",
            "a..b",
            "a:0",
            "a:70000",
            "::1",
            "user@a",
        ] {
            assert!(typed.parse::<Host>().is_err(), "{typed}");
        }
    }
}
