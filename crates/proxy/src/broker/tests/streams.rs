//! Traffic that must flow while it is still being made. Each side waits for the other, so holding back would hang.

use std::io::{Read, Write};
use std::sync::mpsc;

use flate2::Compression;
use flate2::write::GzEncoder;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::rig::*;

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

#[test]
fn events_and_lines_arrive_before_the_next_is_written() {
    let events = "Content-Type: text/event-stream\r\n";
    for headers in [events.to_owned(), format!("{events}Content-Encoding: gzip\r\n"), String::new()]
    {
        let (arrived, may_go_on) = mpsc::channel();
        let server = Mock::serving(move |head, mut stream| {
            stream.write_all(&chunked_head(&headers)).unwrap();
            let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
            for number in 0..3 {
                let mut event = format!("data: {} {number}\n\n", bearer(head)).into_bytes();
                if headers.contains("gzip") {
                    gzip.write_all(&event).and_then(|()| gzip.flush()).unwrap();
                    event = std::mem::take(gzip.get_mut());
                }
                stream.write_all(&chunk(event)).unwrap();
                may_go_on.recv().unwrap()
            }
        });
        let rig = Rig::new();
        rig.bind(&server.host);
        let mut stream = rig.start(&server.url("/"), BEARER);
        for number in 0..3 {
            let event = format!("data: {KEY} {number}\n\n");
            assert!(read_until(&mut stream, &event).ends_with(&event));
            arrived.send(()).unwrap();
        }
    }
}

#[test]
fn large_bodies_stream_both_ways() {
    const HALF: usize = 2 << 20;
    let ((uploaded, upload_began), (downloaded, download_began)) =
        (mpsc::channel(), mpsc::channel());
    let server = Mock::serving(move |_, mut stream| {
        let mut body = vec![0; 2 * HALF];
        stream.read_exact(&mut body[..HALF]).unwrap();
        uploaded.send(()).unwrap();
        stream.read_exact(&mut body[HALF..]).unwrap();
        let answer = response("200 OK", "", body);
        stream.write_all(&answer[..HALF]).unwrap();
        let () = download_began.recv().unwrap();
        stream.write_all(&answer[HALF..]).unwrap();
    });
    let rig = Rig::new();
    let value = rig.bind(&server.host);
    let filler = letters(HALF - 21);
    let body = format!("{filler} {value} {filler}");

    let head = request(&server.url("/"), &format!("Content-Length: {}\r\n", body.len()))
        .replacen("GET", "PUT", 1);
    let mut stream = rig.send(&(head + &body[..HALF]));
    upload_began.recv().unwrap();
    stream.write_all(&body.as_bytes()[HALF..]).unwrap();
    let mut start = vec![0; HALF / 2];
    stream.read_exact(&mut start).unwrap();
    downloaded.send(()).unwrap();
    assert!(Reply::read(start.chain(stream)).body == format!("{filler} {KEY} {filler}"));
}

#[test]
fn websocket_messages_are_joined_and_scrubbed() {
    let server = Mock::serving(|head, mut stream| {
        write!(stream, "HTTP/1.1 101 Switching\r\n{UPGRADE}\r\n").unwrap();
        let (mut socket, value) =
            (WebSocket::from_raw_socket(stream, Role::Server, None), bearer(head));
        let received = socket.read().unwrap();
        socket.send(Message::text(received.len().to_string())).unwrap();
        for (index, piece) in value.as_bytes().chunks(8).enumerate() {
            let kind = OpCode::Data(if index == 0 { Data::Text } else { Data::Continue });
            socket.send(Message::Frame(Frame::message(piece.to_vec(), kind, index == 4))).unwrap();
        }
        socket.send(Message::Ping(value.to_owned().into())).unwrap();
        socket.send(Message::binary(value.to_owned())).unwrap();
        while socket.read().is_ok() {}
    });
    let rig = Rig::new();
    rig.bind(&server.host);
    let offer = "Sec-WebSocket-Extensions: permessage-deflate\r\n";
    let mut stream =
        rig.send(&format!("GET {} HTTP/1.1\r\n{UPGRADE}{BEARER}{offer}\r\n", server.url("/")));
    assert!(read_until(&mut stream, "\r\n\r\n").starts_with("HTTP/1.1 101"));
    assert!(!server.seen().contains("deflate"));

    let mut socket = WebSocket::from_raw_socket(stream, Role::Client, None);
    socket.send(Message::text(KEY)).unwrap();
    for expected in [Message::text(KEY.len().to_string()), Message::text(KEY), Message::binary(KEY)]
    {
        assert_eq!(socket.read().unwrap(), expected);
    }
    socket.close(None).unwrap();
    assert!(socket.read().unwrap().is_close());
}

#[test]
fn an_upgrade_that_cannot_be_read_is_refused() {
    let compressed = format!("{UPGRADE}Sec-WebSocket-Extensions: permessage-deflate\r\n");
    let other = "Connection: Upgrade\r\nUpgrade: h2c\r\n";
    for (asked, given) in
        [(other, other.to_owned()), (UPGRADE, other.to_owned()), (UPGRADE, compressed)]
    {
        let (rig, server) = (
            Rig::new(),
            Mock::answering(move |_| format!("HTTP/1.1 101 Switching\r\n{given}\r\n").into_bytes()),
        );
        rig.bind(&server.host);
        let mut stream = rig.send(&format!("GET {} HTTP/1.1\r\n{asked}\r\n", server.url("/")));
        assert!(read_until(&mut stream, "\r\n").contains("502 Bad Gateway (upgrade)"));
    }
}
