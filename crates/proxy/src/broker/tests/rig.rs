//! A broker with a vault in memory, and servers that say exactly what a test tells them to.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tacita_scrub::{Scrubber, Values};
use tokio::runtime::Runtime;

use crate::broker::{
    Authority, Broker, HostRule, Keeper, Note, Reachable, Secret, Terms, Unavailable, Usage,
};
use tacita_net::{Egress, Endpoint, NetError};

/// Only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);

pub(super) const KEY: &str = "{{SECRET:KEY}}";
pub(super) const BEARER: &str = "Authorization: Bearer {{SECRET:KEY}}\r\n";

#[derive(Default)]
pub(super) struct Vault {
    secrets: Mutex<Vec<(String, String, Terms)>>,
    pub(super) notes: Mutex<Vec<Note>>,
    pub(super) disk_full: AtomicBool,
}

impl Keeper for Vault {
    fn delay(&self) -> std::time::Duration {
        std::time::Duration::ZERO
    }

    fn bound_hosts(&self) -> Result<Vec<HostRule>, Unavailable> {
        Ok(self
            .secrets
            .lock()
            .unwrap()
            .iter()
            .flat_map(|(.., terms)| terms.hosts.clone())
            .collect())
    }

    fn secret(&self, wanted: &str) -> Result<Option<Secret>, Unavailable> {
        let found =
            self.secrets.lock().unwrap().iter().find(|(label, ..)| label == wanted).cloned();
        Ok(found.map(|(label, value, terms)| Secret::new(label, value.into_bytes().into(), terms)))
    }

    fn signing_labels(&self) -> Result<Vec<String>, Unavailable> {
        Ok(Vec::new())
    }

    fn scrubber(&self) -> Result<Scrubber, Unavailable> {
        let secrets = self.secrets.lock().unwrap();
        let values = Values::compile(
            secrets.iter().map(|(label, value, _)| (label.as_str(), value.as_bytes())),
        );
        Ok(Scrubber::new(vec![Arc::new(values)]))
    }

    fn record(&self, note: Note) -> Result<(), Unavailable> {
        if self.disk_full.load(Ordering::SeqCst) {
            return Err(Unavailable {
                message: "the disk is full".into(),
                next_step: "Free some space.".into(),
            });
        }
        self.notes.lock().unwrap().push(note);
        Ok(())
    }
}

pub(super) struct Rig {
    pub(super) vault: Arc<Vault>,
    pub(super) bundle: String,
    address: SocketAddr,
    _runtime: Runtime,
}

impl Rig {
    pub(super) fn new() -> Self {
        Self::with(Reachable::default(), &Egress::default())
    }

    pub(super) fn allowing(hosts: &[&str], egress: &Egress) -> Self {
        Self::with(Reachable { allowed: rules(hosts), routes: Vec::new() }, egress)
    }

    /// Every host resolves to loopback, and only at ports that a mock can have, so nothing else is ever dialled.
    pub(super) fn with(reachable: Reachable, egress: &Egress) -> Self {
        let resolve = |endpoint: &Endpoint| match endpoint.port {
            1024.. => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
            _ => Err(NetError::BadAddress),
        };
        let vault = Arc::new(Vault::default());
        let authority = Authority::from_key(&Authority::generate_key().unwrap()).unwrap();
        let broker =
            Broker::resolving(Arc::new(resolve), vault.clone(), reachable, authority, egress)
                .unwrap();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let (address, bundle) = (listener.local_addr().unwrap(), broker.ca_bundle().to_owned());
        runtime.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let broker = broker.clone();
                tokio::spawn(async move { broker.serve(client).await });
            }
        });
        Self { vault, bundle, address, _runtime: runtime }
    }

    /// Stores a new value as `KEY`, for headers to `host`.
    pub(super) fn bind(&self, host: &str) -> String {
        let value = letters(40);
        self.store("KEY", &value, terms(host));
        value
    }

    pub(super) fn store(&self, label: &str, value: &str, terms: Terms) {
        self.vault.secrets.lock().unwrap().push((label.to_owned(), value.to_owned(), terms));
    }

    /// The rule of each receipt, or `used`.
    pub(super) fn rules(&self) -> Vec<&'static str> {
        self.vault
            .notes
            .lock()
            .unwrap()
            .iter()
            .map(|note| note.refused_by.unwrap_or("used"))
            .collect()
    }

    pub(super) fn send(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    pub(super) fn start(&self, url: &str, headers: &str) -> TcpStream {
        self.send(&request(url, headers))
    }

    pub(super) fn get(&self, url: &str, headers: &str) -> Reply {
        Reply::read(self.start(url, headers))
    }

    /// The stream, and the head of the answer to CONNECT.
    pub(super) fn connect(&self, host: &str) -> (TcpStream, String) {
        let mut stream = self.send(&format!("CONNECT {host} HTTP/1.1\r\n\r\n"));
        let head = read_until(&mut stream, "\r\n\r\n");
        (stream, head)
    }
}

pub(super) fn request(target: &str, headers: &str) -> String {
    format!("GET {target} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n")
}

pub(super) fn terms(host: &str) -> Terms {
    Terms { hosts: rules(&[host]), usages: vec![Usage::Header], unapproved: false }
}

fn rules(hosts: &[&str]) -> Vec<HostRule> {
    hosts.iter().map(|host| host.parse().unwrap()).collect()
}

pub(super) fn letters(count: usize) -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(count).collect()
}

/// Stops early if the stream ends.
pub(super) fn read_until(stream: &mut impl Read, end: &str) -> String {
    let (mut text, mut byte) = (Vec::new(), [0]);
    while !text.ends_with(end.as_bytes()) && stream.read_exact(&mut byte).is_ok() {
        text.push(byte[0]);
    }
    String::from_utf8_lossy(&text).into_owned()
}

#[derive(Debug)]
pub(super) struct Reply {
    pub(super) head: String,
    /// Without its chunks' framing.
    pub(super) body: String,
    /// What follows the last chunk, or `None` if there was no last chunk.
    pub(super) trailers: Option<String>,
}

impl Reply {
    pub(super) fn read(mut stream: impl Read) -> Self {
        let head = read_until(&mut stream, "\r\n\r\n");
        let mut rest = Vec::new();
        let _ = stream.read_to_end(&mut rest);
        let rest = String::from_utf8_lossy(&rest).into_owned();
        if !head.contains("Transfer-Encoding: chunked") {
            return Self { head, body: rest, trailers: None };
        }
        let (mut body, mut rest) = (String::new(), rest.as_str());
        while let Some((size, after)) = rest.split_once("\r\n") {
            let size = usize::from_str_radix(size, 16).unwrap();
            if size == 0 {
                return Self { head, body, trailers: Some(after.to_owned()) };
            }
            body.push_str(after.get(..size).unwrap_or(after));
            rest = after.get(size + 2..).unwrap_or_default();
        }
        Self { head, body, trailers: None }
    }

    #[track_caller]
    pub(super) fn is(self, status: u16) -> Self {
        assert!(self.head.starts_with(&format!("HTTP/1.1 {status} ")), "{self:?}");
        self
    }

    #[track_caller]
    pub(super) fn names(self, rule: &str) -> Self {
        assert!(self.head.contains(&format!("Tacita-Refusal: {rule};")), "{self:?}");
        self
    }
}

/// A server that takes one request on each connection.
pub(super) struct Mock {
    pub(super) host: String,
    pub(super) port: u16,
    heads: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    /// Answers with the head of the request.
    pub(super) fn echo() -> Self {
        Self::answering(|head| response("200 OK", "", head))
    }

    pub(super) fn answering(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> Self {
        Self::serving(move |head, mut stream| drop(stream.write_all(&answer(head))))
    }

    pub(super) fn serving(serve: impl Fn(&str, TcpStream) + Send + 'static) -> Self {
        Self::behind(|stream| stream, serve)
    }

    /// `open` makes a stream readable, as TLS does.
    pub(super) fn behind<S: Read>(
        open: impl Fn(TcpStream) -> S + Send + 'static,
        serve: impl Fn(&str, S) + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, heads) = (listener.local_addr().unwrap(), Arc::new(Mutex::new(Vec::new())));
        let seen = Arc::clone(&heads);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(open) {
                let head = read_until(&mut stream, "\r\n\r\n");
                seen.lock().unwrap().push(head.clone());
                serve(&head, stream);
            }
        });
        Self { host: address.to_string(), port: address.port(), heads }
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    /// The heads of all its requests.
    pub(super) fn seen(&self) -> String {
        self.heads.lock().unwrap().concat()
    }
}

pub(super) fn response(status: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let head = format!(
        "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

pub(super) fn chunk(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("{:x}\r\n", bytes.as_ref().len()).as_bytes(), bytes.as_ref(), b"\r\n"].concat()
}

pub(super) fn chunked_head(headers: &str) -> Vec<u8> {
    format!("HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n{headers}\r\n")
        .into_bytes()
}

pub(super) fn header<'a>(head: &'a str, name: &str) -> &'a str {
    head.lines()
        .find_map(|line| {
            line.split_once(": ").filter(|(found, _)| found.eq_ignore_ascii_case(name))
        })
        .map_or("", |(_, value)| value)
}

/// The value in a request that was sent with [`BEARER`].
pub(super) fn bearer(head: &str) -> &str {
    header(head, "authorization").trim_start_matches("Bearer ")
}
