//! What agents' hosts send, in the words of the first release: a running Hermes keeps its old plugin over an upgrade.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::pins::Facts;
use crate::schemas::{Way, add_schema};
use crate::script::{self, Step};
use crate::support::finish;
use crate::world::{World, binary};

/// A home with something for each tool to find, and the value of its secret `KEY`.
fn furnished() -> (World, String) {
    let mut world = World::new();
    world.play(&script::read("furnish"));
    let value = world.sandbox.read("value");
    (world, value)
}

/// The lines of a script of requests: a subject, and JSON in which `$…` is filled in.
fn requests(script: &str, variables: &[(&str, &str)]) -> Vec<(String, Value)> {
    let text =
        variables.iter().fold(script::read(script), |text, (from, to)| text.replace(from, to));
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let pairs = lines.map(|line| line.split_once(": ").unwrap());
    pairs.map(|(subject, json)| (subject.to_owned(), serde_json::from_str(json).unwrap())).collect()
}

#[test]
fn plugins_hooks_and_mcp_clients_are_answered_as_they_were() {
    let ((mut world, value), mut facts) = (furnished(), Facts::default());
    let mut ask = |command: &str| world.take(&Step::parse(&format!("laptop$ tacita {command}")));
    let socket = ask("daemon start")["socket"].clone();
    let [first, second] = ["'Lunch is at one'", "'Tea is at five'"]
        .map(|text| ask(&format!("--agent hermes memory add {text}"))["id"].clone());
    let point = ask("mirror list --for hermes")["points"][0]["path"].clone();
    let (work, user) = (world.sandbox.path(""), world.sandbox.root().join("user"));
    let host = json!({
        "conversation": "c1", "approved": true, "approved_rule": null, "venue": {}, "backend": "local",
        "binary": binary().to_str(), "hermes_home": user.join(".hermes"), "user_home": user, "deny_rule": null,
    });
    let host = host.to_string();
    let variables = [
        ("$VALUE", value.as_str()),
        ("$HOST", &host[1..host.len() - 1]),
        ("$FIRST_CARD", first.as_str().unwrap()),
        ("$SECOND_CARD", second.as_str().unwrap()),
        ("$POINT", point.as_str().unwrap()),
    ];

    mcp(&world, &mut facts, requests("mcp", &variables));

    let mut daemon = UnixStream::connect(socket.as_str().unwrap()).unwrap();
    for (subject, op) in requests("plugin", &variables) {
        let reply = exchange(&mut daemon, &json!({"agent": "hermes", "folder": work, "op": op}));
        assert_eq!(
            reply.get("error").is_some(),
            subject.ends_with("refused"),
            "{subject}: {reply}"
        );
        facts.add_shape(&format!("plugin {subject}"), &reply);
    }

    for (subject, input) in requests("hooks", &variables) {
        let (command, _) = subject.split_once(", ").unwrap();
        let machine = if command.ends_with("answer") { "bare" } else { "laptop" };
        let mut program = world.command(machine, binary());
        let answer = finish(program.args(command.split(' ')), input.to_string()).ok();
        facts.add_shape(&subject, &answer.hides(&value).json());
    }
    facts.hold_to("hosts");
}

fn exchange(daemon: &mut UnixStream, request: &Value) -> Value {
    let request = request.to_string();
    daemon.write_all(&u32::try_from(request.len()).unwrap().to_be_bytes()).unwrap();
    daemon.write_all(request.as_bytes()).unwrap();
    let mut length = [0; 4];
    daemon.read_exact(&mut length).unwrap();
    let mut reply = vec![0; u32::from_be_bytes(length) as usize];
    daemon.read_exact(&mut reply).unwrap();
    serde_json::from_slice(&reply).unwrap()
}

fn mcp(world: &World, facts: &mut Facts, calls: Vec<(String, Value)>) {
    let mut command = world.command("laptop", binary());
    command.args(["--agent", "hermes", "mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut id = 0;
    let mut ask = move |method: &str, params: Value| {
        id += 1;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        writeln!(input, "{request}").unwrap();
        let reply: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(input, r#"{{"jsonrpc": "2.0", "method": "notifications/initialized"}}"#)
                .unwrap();
        }
        reply["result"].clone()
    };
    let client = json!({"name": "promises", "version": "1"});
    let greeting =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let greeted = ask("initialize", greeting);
    facts.add("mcp", &format!("speaks {}", greeted["protocolVersion"]));

    for tool in ask("tools/list", json!({}))["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        assert!(calls.iter().any(|(it, _)| it == name), "Add a call of {name} to scripts/mcp.txt.");
        add_schema(facts, &format!("mcp {name}"), "", tool, Way::In);
    }
    for (name, arguments) in calls {
        let result = ask("tools/call", json!({"name": name, "arguments": arguments}));
        assert_ne!(result["isError"], true, "{name}: {result}");
        let text = result["content"][0]["text"].as_str().unwrap();
        let answer = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        facts.add_shape(&format!("mcp {name} result"), &answer);
    }
    drop(ask);
    assert!(server.wait().unwrap().success());
}
