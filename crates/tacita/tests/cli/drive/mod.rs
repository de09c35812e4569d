//! The drive, the agent's file tools and the memory mirror.

mod commands;
mod mirror;
mod tools;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, TACITA};

impl Sandbox {
    fn drive(&self, arguments: &[&str]) -> Ran {
        self.tacita([&["drive"], arguments].concat())
    }

    /// The paths of all files in the drive that these flags choose.
    fn drive_files(&self, flags: &[&str]) -> Vec<String> {
        let listing = self.drive(&[&["list", "-r", "--json"], flags].concat()).ok().json();
        let entries = listing["entries"].as_array().unwrap().iter();
        entries.map(|entry| entry["path"].as_str().unwrap().to_owned()).collect()
    }

    /// Makes these calls in turn to the MCP server that `script` starts, and returns their results.
    pub(crate) fn tool_calls(&self, script: &str, calls: &[(&str, Value)]) -> Vec<Value> {
        let mut command = self.command("bash");
        command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut answer = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
        let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client})
        )
        .unwrap();
        answer();
        writeln!(input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .unwrap();
        let results = Vec::from_iter(calls.iter().zip(1..).map(|((name, arguments), id)| {
            let call = json!({"name": name, "arguments": arguments});
            writeln!(
                input,
                "{}",
                json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call})
            )
            .unwrap();
            serde_json::from_str(answer()["result"]["content"][0]["text"].as_str().unwrap())
                .unwrap()
        }));
        drop(input);
        server.wait().unwrap();
        results
    }

    /// A new device of this owner, by way of a kit and the folder `remote`.
    fn successor(&self) -> Self {
        let (kit, remote) = (self.root().join("kit"), self.root().join("remote"));
        self.tacita(["recovery".as_ref(), "kit".as_ref(), "--out".as_ref(), kit.as_os_str()]).ok();
        self.tacita(["remote".as_ref(), "add".as_ref(), "origin".as_ref(), remote.as_os_str()])
            .ok();
        self.tacita(["sync"]).ok();
        let successor = Self::empty();
        let mut restore = successor.command(TACITA);
        restore.args(["recovery", "restore", "--keystore", "file", "--kit"]).arg(kit);
        crate::support::finish(restore.arg("--remote").arg(remote), "").ok();
        successor
    }
}

#[track_caller]
fn assert_refused(result: &Value, reason: &str) {
    let message = result["error"]["message"].as_str().unwrap_or_default();
    assert!(message.contains(reason), "not refused with {reason:?}: {result}");
}
