//! The restricted socket, and the other Unix sockets that a command might find.

use std::io::Read;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::thread;

use serde_json::{Value, json};

use crate::support::{Sandbox, letters};

const ASK: &str = "import json, os, socket, sys
link = socket.socket(socket.AF_UNIX)
link.connect(os.environ['TACITA_SOCKET'])
for op in json.load(sys.stdin):
    request = json.dumps({'agent': None, 'folder': '/', 'op': op}).encode()
    link.sendall(len(request).to_bytes(4, 'big') + request)
    print(link.recv(int.from_bytes(link.recv(4, socket.MSG_WAITALL), 'big'), socket.MSG_WAITALL).decode())";

/// Sends each operation from inside, claiming to be the owner.
fn ask(sandbox: &Sandbox, operations: Value) -> Vec<Value> {
    let ran = sandbox.pipe(["wrap", "--", "python3", "-c", ASK], operations.to_string()).ok();
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn hermes_call(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "args": args, "approved": true, "backend": "local", "binary": "tacita",
        "hermes_home": "/", "user_home": "/"})
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn it_refuses_all_that_reveals_or_changes() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    let named = json!({"label": "KEY", "place": "here"});
    let refused = json!([
        {"masks": null},
        {"reveal_secret": {"named": named}},
        {"export_secrets": "here"},
        {"export_audit": null},
        {"list_sources": null},
        {"remove_secret": {"named": named}},
        {"mask_secret": {"named": named, "masked": false}},
        {"link_project": "other"},
        {"offer": "tacita"},
        {"stop": null},
    ]);
    for reply in ask(&sandbox, refused) {
        assert!(
            reply["error"]["message"].as_str().unwrap().contains("inside `tacita wrap`"),
            "{reply}"
        );
    }
    sandbox.refuses(&[
        "echo other | tacita secret set KEY",
        "tacita secret set KEY --host example.com < /dev/null",
        "tacita secret reveal KEY --out out",
        "tacita config set unattended_programs curl",
        "tacita daemon stop",
    ]);
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), key);
    let mut refusals =
        sandbox.receipts().into_iter().filter(|receipt| receipt["rule"] == "restricted_socket");
    assert_eq!(refusals.next().unwrap()["agent"], "wrap");
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn hermes_events_restore_nothing_and_read_no_file() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.tacita(["config", "set", "placeholder_tools", "fetch"]).ok();
    let outside = sandbox.root().join("user/notes");
    std::fs::write(&outside, format!("private {key}\n")).unwrap();
    let after = |call, result: Value| json!({"after": {"call": call, "result": result.to_string(), "secrets": [], "again": false}});
    let events = [
        json!({"before": {"call": hermes_call("write_file", json!({"path": "a", "content": "{{SECRET:KEY}}"}))}}),
        json!({"before": {"call": hermes_call("fetch", json!({"url": "{{SECRET:KEY}}"}))}}),
        json!({"environment": {"names": ["KEY"]}}),
        after(
            hermes_call("read_file", json!({"path": outside})),
            json!({"content": "1|private ***\n2|"}),
        ),
        json!({"tool": {"call": hermes_call("tacita_scan", json!({}))}}),
        json!({"secret": {"text": format!("/secret set KEY {}", letters(30))}}),
    ];
    let replies = ask(&sandbox, events.into_iter().map(|event| json!({"hermes": event})).collect());
    assert_eq!(replies[0]["ok"], json!({"args": null, "secrets": []}));
    assert_eq!(replies[1], replies[0]);
    assert_eq!(replies[2]["ok"]["variables"], json!({"KEY": "{{SECRET:KEY}}"}));
    assert_eq!(replies[3]["ok"], json!({"scrubbed": null}));
    assert_eq!(replies[4]["error"]["kind"], "denied");
    assert!(replies[5]["ok"]["reply"].as_str().unwrap().starts_with("Nothing was changed"));
    assert_eq!(sandbox.value_of("{{SECRET:KEY}}"), key);
}

#[test]
#[ignore = "needs user namespaces"]
fn the_commands_of_an_agent_work_inside_without_a_home() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.write("log", format!("a {key} b\nrest"));
    sandbox.wrapped("env -i $(command -v tacita) status").ok().says("needs you: 1 secret");
    sandbox.wrapped("tacita secret list").ok().says("{{SECRET:KEY}}");
    assert_eq!(sandbox.wrapped("tacita scrub < log").ok().stdout, "a {{SECRET:KEY}} b\nrest");
    sandbox.pipe(["audit", "check", "-"], "a {{SECRET:KEY}} b\nrest").ok();
    sandbox.wrapped("tacita audit show --json").ok().says("scrub").hides("masked").hides("sha256");

    let script = "tacita --agent other run --shell 'echo $KEY {{SECRET:KEY|hex}} > got; cat {{SECRET:KEY|file}} >> got; echo done'";
    assert_eq!(sandbox.wrapped(script).ok().stdout, "done\n");
    assert_eq!(sandbox.read("got"), "{{SECRET:KEY}} {{SECRET:KEY|hex}}\n{{SECRET:KEY}}");
    assert!(sandbox.receipts().iter().all(|receipt| receipt["agent"] != "other"));
}

#[test]
#[ignore = "needs user namespaces"]
fn mcp_works_inside() {
    let sandbox = Sandbox::new();
    sandbox.store("KEY");
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let call = json!({"name": "tacita_run", "arguments": {"command": "echo ${#KEY}characters"}});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ];
    sandbox.write("messages", String::from_iter(messages.map(|message| format!("{message}\n"))));
    let mut running = sandbox.start_wrapped("cat messages - | tacita mcp");
    running.line();
    let answer = running.line();
    assert!(answer.contains(&format!("{}characters", "{{SECRET:KEY}}".len())), "{answer}");
}

#[test]
#[ignore = "needs user namespaces"]
fn what_is_held_back_does_not_depend_on_stored_values() {
    let sandbox = Sandbox::new();
    let key = sandbox.store("KEY");
    sandbox.write("start", &key[..12]);
    sandbox.write("rest", &key[12..]);
    // Outside, this stream would hold back the start of a value and release any other text.
    let mut running =
        sandbox.start_wrapped("tacita run -- bash -c 'cat start; read' | { head -c 12; echo; }");
    assert_eq!(running.line(), key[..12]);

    // A filter waits for the end of the line, whatever is on it.
    let mut running =
        sandbox.start_wrapped("{ echo first; cat start; read; cat rest; echo; } | tacita scrub");
    assert_eq!(running.line(), "first");
    running.go_on();
    assert_eq!(running.line(), "{{SECRET:KEY}}");
}

#[test]
#[ignore = "needs user namespaces and python3"]
fn only_its_own_sockets_and_those_that_are_named_can_be_reached() {
    let sandbox = Sandbox::new();
    let program = "import os, socket, sys
def reach(path, kind=socket.SOCK_STREAM):
    try:
        link = socket.socket(socket.AF_UNIX, kind)
        link.connect(path)
        return 'reached'
    except OSError as error:
        return type(error).__name__
own = socket.socket(socket.AF_UNIX)
own.bind('/tmp/own')
own.listen()
os.symlink(os.path.abspath('agent'), '/tmp/link')
print(reach('/tmp/own'), reach('agent'), reach('/tmp/link'), reach('log', socket.SOCK_DGRAM), flush=True)";
    sandbox.write("reach.py", program);
    // These appear only once the sandbox is there.
    let mut running = sandbox.start_wrapped("echo ready; read; python3 reach.py");
    assert_eq!(running.line(), "ready");
    let listener = UnixListener::bind(sandbox.path("agent")).unwrap();
    let _log = UnixDatagram::bind(sandbox.path("log")).unwrap();
    running.go_on();
    assert_eq!(running.line(), "reached PermissionError PermissionError PermissionError");

    let server = thread::spawn(move || {
        let (mut socket, mut heard) = (listener.accept().unwrap().0, String::new());
        socket.read_to_string(&mut heard).unwrap();
        heard
    });
    let script = "python3 -c \"import socket; s = socket.socket(socket.AF_UNIX); s.connect('agent'); s.send(b'hello')\"";
    sandbox.wrapped_with(&["--allow-path", "agent"], script).ok();
    assert_eq!(server.join().unwrap(), "hello");
}
