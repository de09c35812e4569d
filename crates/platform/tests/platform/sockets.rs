//! The daemon's socket, and loopback.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::time::Duration;

use tacita_platform::socket::{UnixListener, UnixStream};
use tacita_platform::{Status, peer};

#[test]
fn a_socket_goes_on_after_a_timeout_and_closes_one_way() {
    let top = tempfile::tempdir().unwrap();
    let path = top.path().canonicalize().unwrap().join("s");
    let listener = UnixListener::bind(&path).unwrap();
    Status::at(&path).unwrap();
    let client = UnixStream::connect(&path).unwrap();
    let server = listener.incoming().next().unwrap().unwrap();

    server.set_read_timeout(Some(Duration::from_millis(10))).unwrap();
    assert_eq!((&server).read(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    server.set_read_timeout(None).unwrap();
    for (mut from, mut to) in [(&client, &server), (&server, &client)] {
        from.write_all(b"words").unwrap();
        from.shutdown(Shutdown::Write).unwrap();
        let mut heard = String::new();
        to.read_to_string(&mut heard).unwrap();
        assert_eq!(heard, "words");
    }
}

#[test]
fn only_a_connection_that_exists_is_this_users() {
    let [listener, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let server = listener.local_addr().unwrap();
    let _stream = TcpStream::connect(server).unwrap();
    let (_accepted, client) = listener.accept().unwrap();

    assert!(peer::is_this_user(client, server));
    assert!(!peer::is_this_user(client, other.local_addr().unwrap()));
}
