//! The model proxy, between a plain HTTP client and a scripted upstream.

mod bodies;
mod hermes;
mod limits;
mod reach;
mod routes;
mod rules;
mod wire;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use self::wire::{Answer, Connection, Upstream};
use crate::support::{Sandbox, TACITA};

const MASK: &str = "{{SECRET:KEY}}";

/// A foreground proxy to `/base` of an upstream, with one secret stored as KEY.
struct Setup {
    process: Child,
    url: String,
    upstream: Upstream,
    secret: String,
    sandbox: Sandbox,
}

impl Setup {
    fn new() -> Self {
        Self::with(Upstream::new())
    }

    fn with(upstream: Upstream) -> Self {
        let sandbox = Sandbox::new();
        let secret = sandbox.store("KEY");
        let (process, url) = start(&sandbox, &format!("{}/base", upstream.url));
        Self { process, url, upstream, secret, sandbox }
    }

    fn restart(&mut self) {
        self.end();
        self.sandbox.tacita(["daemon", "stop"]).ok();
        (self.process, self.url) = start(&self.sandbox, &format!("{}/base", self.upstream.url));
    }

    fn end(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    fn connect(&self) -> Connection {
        Connection::to(&self.url)
    }

    fn post(&self, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Answer {
        self.connect().post(path, headers, body)
    }

    /// What the upstream gets for a JSON body.
    fn sent_for(&self, body: impl ToString) -> String {
        self.sent_as("application/json", body.to_string())
    }

    fn sent_as(&self, content_type: &str, body: impl AsRef<[u8]>) -> String {
        self.post("/v1/chat", &[("content-type", content_type)], body).has_status(200);
        self.upstream.next().text()
    }

    fn json_sent_for(&self, body: &Value) -> Value {
        serde_json::from_str(&self.sent_for(body)).unwrap()
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        self.end();
    }
}

fn start(sandbox: &Sandbox, upstream: &str) -> (Child, String) {
    let arguments = ["proxy", "--listen", "127.0.0.1:0", "--upstream", upstream];
    let mut process =
        sandbox.command(TACITA).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let mut url = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
    (process, url.trim().to_owned())
}

fn chat(text: &str) -> Value {
    json!({"model": "m", "messages": [{"role": "user", "content": text}]})
}

/// A made-up token of a vendor's shape.
fn token() -> String {
    let samples = tacita_scrub::Detector::samples(|below| fastrand::usize(..below));
    samples.into_iter().find(|(kind, _)| kind.contains("github")).unwrap().1
}
