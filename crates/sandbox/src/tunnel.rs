//! Plain TCP from inside the sandbox to one address outside.

use std::fmt;
use std::io;
use std::net::{Ipv4Addr, Shutdown, SocketAddrV4, TcpListener, TcpStream, ToSocketAddrs};
use std::num::NonZeroU16;
use std::str::FromStr;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::SandboxError;

const MAX_CONNECTIONS: usize = 256;
const PATIENCE: Duration = Duration::from_secs(10);

/// `HOST:PORT`. The command reaches it under the same name, and nothing looks at the bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tunnel {
    host: String,
    port: u16,
}

impl Tunnel {
    /// Where it listens inside. A name gets a loopback address by its `place` among all the names.
    pub(crate) fn entrance(&self, place: u8) -> SocketAddrV4 {
        let address = match self.host.parse() {
            Ok(address) => address,
            Err(_) if self.host == "localhost" => Ipv4Addr::LOCALHOST,
            Err(_) => Ipv4Addr::new(127, 77, place, 1),
        };
        SocketAddrV4::new(address, self.port)
    }

    /// The name that has to resolve inside, if there is one.
    pub(crate) fn name(&self) -> Option<&str> {
        (self.host != "localhost" && self.host.parse::<Ipv4Addr>().is_err()).then_some(&self.host)
    }

    pub(crate) fn refusal(&self, reason: impl fmt::Display) -> SandboxError {
        SandboxError::BadTunnel { address: self.to_string(), reason: reason.to_string() }
    }

    /// Carries the connections to `listener` for as long as this process lives.
    pub(crate) fn serve(self, listener: TcpListener) {
        let tunnel = Arc::new(self);
        thread::spawn(move || {
            for inside in listener.incoming() {
                match inside {
                    Ok(inside) if Arc::strong_count(&tunnel) <= MAX_CONNECTIONS => {
                        let tunnel = Arc::clone(&tunnel);
                        // Whatever fails, the command sees a closed connection.
                        _ = thread::Builder::new().spawn(move || tunnel.carry(&inside));
                    }
                    _ => thread::sleep(Duration::from_millis(50)),
                }
            }
        });
    }

    fn carry(&self, inside: &TcpStream) -> io::Result<()> {
        let outside = (self.host.as_str(), self.port)
            .to_socket_addrs()?
            .find_map(|address| TcpStream::connect_timeout(&address, PATIENCE).ok())
            .ok_or(io::ErrorKind::HostUnreachable)?;
        inside.set_nodelay(true)?;
        outside.set_nodelay(true)?;
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || pour(inside, &outside))?;
            pour(&outside, inside);
            Ok(())
        })
    }
}

fn pour(mut from: &TcpStream, mut to: &TcpStream) {
    let how = if io::copy(&mut from, &mut to).is_ok() { Shutdown::Write } else { Shutdown::Both };
    _ = to.shutdown(how);
}

impl FromStr for Tunnel {
    type Err = SandboxError;

    fn from_str(text: &str) -> Result<Self, SandboxError> {
        let is_host = |host: &str| {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
            (1..=253).contains(&host.len()) && host.bytes().all(is_allowed)
        };
        match text.rsplit_once(':').map(|(host, port)| (host, port.parse::<NonZeroU16>())) {
            Some((host, Ok(port))) if is_host(host) => {
                Ok(Self { host: host.to_ascii_lowercase(), port: port.get() })
            }
            _ => Err(SandboxError::BadTunnel {
                address: text.to_owned(),
                reason: "that is not HOST:PORT".to_owned(),
            }),
        }
    }
}

impl fmt::Display for Tunnel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_host_with_a_port_is_a_tunnel() {
        assert_eq!("DB.internal:05432".parse::<Tunnel>().unwrap().to_string(), "db.internal:5432");
        for text in
            ["db", "db:", ":1", "db:0", "db:65536", "a b:1", "a\nb:1", "[::1]:22", "x://y:1"]
        {
            assert!(text.parse::<Tunnel>().is_err(), "{text}");
        }
    }
}
