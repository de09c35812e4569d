//! Stands between a home and a real server, as a reverse proxy does, and changes answers on demand.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;

use crate::server::Server;

const PREFIX: &str = "/under/here";

type Lie = Arc<dyn Fn(&str, &mut Answer) + Send + Sync>;

/// It serves under a path, which it strips, and names another `Host`.
pub(super) struct Relay {
    pub(super) url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    upstream: String,
    lie: Lie,
    requests: Vec<String>,
    heard: Vec<u8>,
}

pub(super) struct Answer {
    pub(super) status: u16,
    /// Whole lines.
    pub(super) headers: String,
    pub(super) body: Vec<u8>,
}

impl Answer {
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut json = serde_json::from_slice(&self.body).unwrap();
        change(&mut json);
        self.body = json.to_string().into_bytes();
    }
}

impl Relay {
    pub(super) fn to(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}{PREFIX}", listener.local_addr().unwrap());
        let (upstream, lie) = (server.address().to_owned(), Arc::new(|_: &str, _: &mut Answer| {}));
        let state =
            Arc::new(Mutex::new(State { upstream, lie, requests: Vec::new(), heard: Vec::new() }));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || pass_on(&client, &state));
            }
        });
        Self { url, state }
    }

    pub(super) fn turn_to(&self, server: &Server) {
        self.state.lock().unwrap().upstream = server.address().to_owned();
    }

    /// `lie` gets each request's method and target, such as `GET /v1/log/key`, and its answer.
    pub(super) fn lie(&self, lie: impl Fn(&str, &mut Answer) + Send + Sync + 'static) {
        self.state.lock().unwrap().lie = Arc::new(lie);
    }

    pub(super) fn be_honest(&self) {
        self.lie(|_, _| {});
    }

    /// The requests since this was last called.
    pub(super) fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    /// Whether any request so far held `bytes`, in its head or its body.
    pub(super) fn has_heard(&self, bytes: impl AsRef<[u8]>) -> bool {
        let bytes = bytes.as_ref();
        self.state.lock().unwrap().heard.windows(bytes.len()).any(|it| it == bytes)
    }

    /// Whether any of those was other than a read.
    pub(super) fn saw_a_write(&self) -> bool {
        self.requests().iter().any(|request| !request.starts_with("GET "))
    }
}

fn pass_on(mut client: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(client);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let lines: Vec<_> = lines.collect();
    let Some((first, headers)) = lines.split_first() else { return Ok(()) };
    let request = first.trim_end_matches(" HTTP/1.1").replacen(PREFIX, "", 1);
    // In HTTP/1.0 an answer is not chunked, and ends with its connection.
    let (mut head, mut length) = (format!("{request} HTTP/1.0\r\nhost: inner\r\n"), 0);
    for line in headers {
        match line.to_ascii_lowercase().split_once(": ") {
            Some(("host", _)) => continue,
            Some(("expect", _)) => {
                client.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
                continue;
            }
            Some(("content-length", value)) => length = value.parse().unwrap(),
            _ => {}
        }
        head += &format!("{line}\r\n");
    }
    let mut sent = format!("{head}\r\n").into_bytes();
    reader.take(length).read_to_end(&mut sent)?;
    let (upstream, lie) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        state.heard.extend(&sent);
        (state.upstream.clone(), Arc::clone(&state.lie))
    };
    let (mut server, mut received) = (TcpStream::connect(upstream)?, Vec::new());
    server.write_all(&sent)?;
    server.read_to_end(&mut received)?;
    let Some(end) = received.windows(4).position(|it| it == b"\r\n\r\n") else { return Ok(()) };
    let status = String::from_utf8_lossy(&received[9..12]).parse().unwrap();
    let mut answer = Answer { status, headers: String::new(), body: received.split_off(end + 4) };
    lie(&request, &mut answer);
    let Answer { status, headers, body } = answer;
    let length = body.len();
    write!(
        client,
        "HTTP/1.1 {status} -\r\n{headers}content-length: {length}\r\nconnection: close\r\n\r\n"
    )?;
    client.write_all(&body)
}
