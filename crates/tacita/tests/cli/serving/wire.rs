//! A connection on which a test says exactly what it likes, as slowly as it likes.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::server::Server;

pub(super) struct Wire(BufReader<TcpStream>);

impl Wire {
    pub(super) fn to(server: &Server) -> Self {
        let stream = TcpStream::connect(server.address()).unwrap();
        // The limit only keeps a broken test from hanging.
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        Self(BufReader::new(stream))
    }

    /// False if the server has hung up.
    pub(super) fn say(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.get_mut().write_all(bytes.as_ref()).is_ok()
    }

    /// Sends a head that asks before its body, and returns once the server is reading that.
    pub(super) fn begin(server: &Server, head: &str) -> Self {
        let mut wire = Self::to(server);
        wire.say(head.replacen("\r\n", "\r\nexpect: 100-continue\r\n", 1));
        assert_eq!(wire.status(), Some(100));
        wire
    }

    /// Reads the head of the next answer. `None` if the server hangs up instead.
    pub(super) fn status(&mut self) -> Option<u16> {
        let mut lines = (&mut self.0).lines().map_while(|line| match line {
            Err(error) if error.kind() == ErrorKind::WouldBlock => panic!("the server hangs"),
            line => line.ok().filter(|line| !line.is_empty()),
        });
        let status = lines.next()?.split(' ').nth(1)?.parse().ok();
        lines.for_each(drop);
        status
    }

    /// How many more bytes come before the server hangs up.
    pub(super) fn rest(mut self) -> usize {
        let mut rest = Vec::new();
        let ended = self.0.read_to_end(&mut rest);
        assert!(ended.is_ok() || ended.is_err_and(|it| it.kind() == ErrorKind::ConnectionReset));
        rest.len()
    }
}
