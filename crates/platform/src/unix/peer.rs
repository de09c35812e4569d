//! Who is at the other end of a connection. Every user of a machine can reach its loopback.

use std::net::SocketAddr;

/// Whether this user has the `client` end. False also when there is no telling. This may block.
pub fn is_this_user(client: SocketAddr, server: SocketAddr) -> bool {
    belongs_to(rustix::process::geteuid().as_raw(), client, server)
}

/// Looks for the client's end of the connection in the kernel's tables.
#[cfg(target_os = "linux")]
fn belongs_to(user: u32, client: SocketAddr, server: SocketAddr) -> bool {
    use std::io::{BufRead, BufReader};

    // A socket that was closed is listed as root's.
    const ESTABLISHED: &str = "01";
    let is_it = |line: &String| match *line.split_ascii_whitespace().collect::<Vec<_>>() {
        [_, local, remote, ESTABLISHED, _, _, _, owner, ..] => {
            (address(local), address(remote), owner.parse())
                == (Some(client), Some(server), Ok(user))
        }
        _ => false,
    };
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().flat_map(std::fs::File::open);
    tables
        .flat_map(|table| BufReader::new(table).lines().map_while(Result::ok))
        .any(|line| is_it(&line))
}

/// Reads `0100007F:1F90`, whose address is in words of the machine's own byte order.
#[cfg(target_os = "linux")]
fn address(written: &str) -> Option<SocketAddr> {
    use std::net::IpAddr;

    let (words, port) = written.split_once(':')?;
    let words = hex::decode(words).ok()?;
    let words = words.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
    let bytes = Vec::from_iter(words.flat_map(u32::to_ne_bytes));
    let four = <[u8; 4]>::try_from(&*bytes).map(IpAddr::from);
    let address = four.or_else(|_| <[u8; 16]>::try_from(&*bytes).map(IpAddr::from)).ok()?;
    Some(SocketAddr::new(address.to_canonical(), u16::from_str_radix(port, 16).ok()?))
}

/// macOS has no such table, and no public call for it.
#[cfg(not(target_os = "linux"))]
fn belongs_to(user: u32, client: SocketAddr, server: SocketAddr) -> bool {
    let arguments = ["-nP", "-Fn", "-a", &format!("-u{user}"), &format!("-iTCP:{}", client.port())];
    let listed = std::process::Command::new("/usr/sbin/lsof").args(arguments).output();
    let wanted = format!("n{client}->{server}");
    listed.is_ok_and(|listed| {
        String::from_utf8_lossy(&listed.stdout).lines().any(|line| line == wanted)
    })
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_connection_belongs_to_its_own_user_alone_and_only_while_it_is_open() {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback");
        let server = listener.local_addr().expect("bound");
        let stream = TcpStream::connect(server).expect("listening");
        let (_accepted, client) = listener.accept().expect("connected");
        let user = rustix::process::geteuid().as_raw();

        assert!(belongs_to(user, client, server));
        assert!(!belongs_to(user + 1, client, server));
        drop(stream);
        assert!(!belongs_to(user, client, server) && !belongs_to(0, client, server));
    }
}
