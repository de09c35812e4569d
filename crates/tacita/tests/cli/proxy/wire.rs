//! Just enough HTTP/1.1 for both ends, so that tests choose and see every byte.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::Value;

pub(super) const JSON: (&str, &str) = ("content-type", "application/json");

/// A request or a response.
#[derive(Clone, Debug)]
pub(super) struct Message {
    pub(super) first_line: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) body: Vec<u8>,
    /// The port at the other end, which tells connections apart.
    pub(super) port: u16,
}

pub(super) type Answer = Message;

impl Message {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(super) fn target(&self) -> &str {
        self.first_line.split(' ').nth(1).unwrap()
    }

    pub(super) fn status(&self) -> u16 {
        self.target().parse().unwrap()
    }

    pub(super) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub(super) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub(super) fn has_status(self, status: u16) -> Self {
        assert_eq!(self.status(), status, "{}", self.text());
        self
    }
}

pub(super) struct Connection(pub(super) BufReader<TcpStream>);

impl Connection {
    pub(super) fn to(url: &str) -> Self {
        Self::over(TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap())
    }

    fn over(stream: TcpStream) -> Self {
        // The limit only keeps a broken test from hanging.
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        Self(BufReader::new(stream))
    }

    pub(super) fn post(
        &mut self,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Answer {
        self.start(&format!("POST {path}"), headers, body.as_ref().len());
        self.write(body);
        self.read().unwrap()
    }

    /// Sends a request's head.
    pub(super) fn start(&mut self, request: &str, headers: &[(&str, &str)], length: usize) {
        let host =
            headers.iter().all(|(name, _)| *name != "host").then_some(&("host", "127.0.0.1"));
        self.head(&format!("{request} HTTP/1.1"), headers.iter().chain(host), length);
    }

    pub(super) fn reply(&mut self, status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) {
        self.head(&format!("HTTP/1.1 {status} Scripted"), headers, body.as_ref().len());
        self.write(body);
    }

    pub(super) fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// `None` once the other end has left. A chunked body is left unread.
    pub(super) fn read(&mut self) -> Option<Message> {
        let first_line = self.line()?;
        let lines = std::iter::from_fn(|| self.line().filter(|line| !line.is_empty()));
        let pair = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        };
        let headers = lines.filter_map(pair).collect();
        let port = self.0.get_ref().peer_addr().map_or(0, |peer| peer.port());
        let mut message = Message { first_line, headers, body: Vec::new(), port };
        message
            .body
            .resize(message.header("content-length").map_or(0, |it| it.parse().unwrap()), 0);
        self.0.read_exact(&mut message.body).ok()?;
        Some(message)
    }

    pub(super) fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        self.0.read_line(&mut line).ok().filter(|&length| length > 0)?;
        Some(line.trim_end().to_owned())
    }

    fn head<'a>(
        &mut self,
        first_line: &str,
        headers: impl IntoIterator<Item = &'a (&'a str, &'a str)>,
        length: usize,
    ) {
        let headers: String =
            headers.into_iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        self.write(format!("{first_line}\r\n{headers}content-length: {length}\r\n\r\n"));
    }
}

/// Records each request, and then answers it.
pub(super) struct Upstream {
    pub(super) url: String,
    received: Arc<Mutex<VecDeque<Message>>>,
}

impl Upstream {
    pub(super) fn new() -> Self {
        Self::answering(|_, connection| connection.reply(200, &[JSON], "{}"))
    }

    pub(super) fn answering(
        answer: impl Fn(&Message, &mut Connection) + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::new((Arc::clone(&received), answer));
        thread::spawn(move || {
            for stream in listener.incoming() {
                let (shared, mut connection) =
                    (Arc::clone(&shared), Connection::over(stream.unwrap()));
                thread::spawn(move || {
                    while let Some(request) = connection.read() {
                        shared.0.lock().unwrap().push_back(request.clone());
                        shared.1(&request, &mut connection);
                    }
                });
            }
        });
        Self { url, received }
    }

    /// The oldest request that no test has looked at.
    #[track_caller]
    pub(super) fn next(&self) -> Message {
        self.received.lock().unwrap().pop_front().expect("a request")
    }

    #[track_caller]
    pub(super) fn got_nothing(&self) {
        assert_eq!(self.received.lock().unwrap().len(), 0);
    }
}
