//! Who a connection or a request is from, as far as limits go. An address is never stored or logged.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use http::HeaderMap;
use ipnet::IpNet;

pub(super) const FORWARDED_FOR: &str = "x-forwarded-for";

/// An IPv4 address, or an IPv6 /64, since one subscriber has all of that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Client(IpAddr);

impl From<IpAddr> for Client {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address @ IpAddr::V4(_) => address,
        })
    }
}

/// The address or network of a reverse proxy whose `X-Forwarded-For` is believed.
#[derive(Clone, Copy, Debug)]
pub struct TrustedProxy(IpNet);

impl FromStr for TrustedProxy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| "write an address or a network, such as 10.0.0.0/8")
    }
}

pub(super) fn is_trusted(proxies: &[TrustedProxy], address: IpAddr) -> bool {
    proxies.iter().any(|proxy| proxy.0.contains(&address.to_canonical()))
}

/// Each proxy appends the address that it heard from. What is left of the last trusted one's entry is hearsay.
pub(super) fn sender(proxies: &[TrustedProxy], peer: IpAddr, headers: &HeaderMap) -> Client {
    let lines = headers.get_all(FORWARDED_FOR).into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut sender = peer;
    while is_trusted(proxies, sender)
        && let Some(earlier) = hops.next().and_then(address_in)
    {
        sender = earlier;
    }
    sender.into()
}

fn address_in(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().ok().or_else(|| Some(hop.parse::<SocketAddr>().ok()?.ip()))
}

/// Counts each client's open connections, so that one cannot take them all.
#[derive(Clone)]
pub(super) struct Seats {
    each: usize,
    taken: Arc<Mutex<HashMap<Client, usize>>>,
}

/// Leave for one connection, until it is dropped.
pub(super) struct Seat(Seats, Client);

impl Seats {
    pub(super) fn new(each: usize) -> Self {
        Self { each, taken: Arc::default() }
    }

    pub(super) fn take(&self, client: Client) -> Option<Seat> {
        let mut taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        let count = taken.entry(client).or_default();
        (*count < self.each).then(|| {
            *count += 1;
            Seat(self.clone(), client)
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = self.0.taken.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(count @ 2..) = taken.remove(&self.1) {
            taken.insert(self.1, count - 1);
        }
    }
}
