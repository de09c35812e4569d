//! `tacita ui`, asked as a page asks it. web/tests has the walks in a browser.

mod door;
mod files;
mod lists;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{Request, Response};

use crate::support::{Sandbox, TACITA};

struct Ui {
    process: Child,
    /// The first line that it printed.
    printed: String,
    origin: String,
    token: String,
}

impl Ui {
    /// With its link unused.
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let printed =
            BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let origin = printed.split("/#").next().unwrap().to_owned();
        Self { process, printed, origin, token: String::new() }
    }

    fn entered(sandbox: &Sandbox) -> Self {
        let mut ui = Self::start(sandbox.command(TACITA).args(["ui", "--no-open"]));
        ui.token = json(&ui.enter(&ui.printed)).as_str().unwrap().to_owned();
        ui
    }

    fn enter(&self, link: &str) -> Response<Vec<u8>> {
        self.send("POST /api/enter", &[], link.split(['=', '&']).nth(1).unwrap())
    }

    fn send(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Response<Vec<u8>> {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = request.header("authorization", format!("Bearer {}", self.token));
        let request = headers.iter().fold(request, |all, (name, value)| all.header(*name, *value));
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build();
        let sent = agent.new_agent().run(request.body(body.as_ref()).unwrap());
        sent.unwrap().map(|mut body| body.read_to_vec().unwrap())
    }

    #[track_caller]
    fn call(&self, name: &str, argument: Value) -> Value {
        let reply = self.send(&format!("POST /api/calls/{name}"), &[], argument.to_string());
        assert_eq!(reply.status(), 200, "{name}: {}", text(&reply));
        json(&reply)
    }

    /// The message with which a call fails.
    #[track_caller]
    fn refuses(&self, name: &str, argument: Value) -> String {
        let reply = self.send(&format!("POST /api/calls/{name}"), &[], argument.to_string());
        assert!(reply.status().is_client_error(), "{name}: {}", text(&reply));
        json(&reply)["error"]["message"].as_str().unwrap().to_owned()
    }
}

impl Drop for Ui {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn text(reply: &Response<Vec<u8>>) -> String {
    String::from_utf8_lossy(reply.body()).into_owned()
}

#[track_caller]
fn json(reply: &Response<Vec<u8>>) -> Value {
    serde_json::from_slice(reply.body()).unwrap_or_else(|_| panic!("{}", text(reply)))
}
