//! A local chain, and a stand-in before it that a test makes lie or refuse.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::eventually;

pub(crate) struct Anvil {
    process: Child,
    pub(crate) url: String,
    _folder: TempDir,
}

impl Anvil {
    pub(crate) fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let program = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/tools/chain/anvil");
        let mut command = Command::new(program);
        command.args(["--host", "127.0.0.1", "--port", "0"]).env("HOME", folder.path());
        let process = command.stdout(File::create(&log).unwrap()).spawn();
        let process = process.expect("anvil is missing: run `cargo xtask test` once");
        let mut anvil = Self { process, url: String::new(), _folder: folder };
        eventually("anvil listens", || {
            let said = fs::read_to_string(&log).unwrap();
            let line = said.split_once("Listening on ").and_then(|(_, rest)| rest.split_once('\n'));
            line.map(|(address, _)| anvil.url = format!("http://{address}")).is_some()
        });
        anvil
    }

    #[track_caller]
    pub(super) fn call(&self, method: &str, params: Value) -> Value {
        let answer = post(
            &self.url,
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
        );
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].clone()
    }

    /// An account whose key anvil holds.
    pub(crate) fn wallet(&self) -> String {
        self.call("eth_accounts", json!([]))[0].as_str().unwrap().to_owned()
    }

    /// The URL of a server that answers each call with `answer(call, a way to ask anvil)`.
    pub(super) fn behind(
        &self,
        answer: impl Fn(&Value, &dyn Fn(&Value) -> Value) -> Value + Send + 'static,
    ) -> String {
        let (listener, anvil) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.url.clone());
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming() {
                let mut stream = BufReader::new(stream.unwrap());
                let head = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
                let head = Vec::from_iter(head.take_while(|line| !line.is_empty()));
                let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
                let mut call = vec![0; length.unwrap().parse().unwrap()];
                stream.read_exact(&mut call).unwrap();
                let body =
                    answer(&serde_json::from_slice(&call).unwrap(), &|call| post(&anvil, call))
                        .to_string();
                let head = format!(
                    "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                    body.len()
                );
                stream.get_mut().write_all((head + &body).as_bytes()).unwrap();
            }
        });
        url
    }
}

impl Drop for Anvil {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub(super) fn refusal(code: i64, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

fn post(url: &str, call: &Value) -> Value {
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    let answer = agent.post(url).content_type("application/json").send(call.to_string());
    serde_json::from_reader(answer.unwrap().body_mut().as_reader()).unwrap()
}
