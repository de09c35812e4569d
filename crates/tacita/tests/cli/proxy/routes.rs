//! Proxies inside the daemon.

use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;

use serde_json::json;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::wire::{Connection, JSON, Upstream};
use super::{MASK, chat, token};
use crate::support::{Sandbox, TACITA, eventually, finish, letters};

fn add(sandbox: &Sandbox, upstream: &Upstream, flags: &[&str]) -> String {
    let added = sandbox.tacita([&["route", "add", "--for", "bot", &upstream.url], flags].concat());
    added.ok().stdout.trim().to_owned()
}

fn address(url: &str) -> &str {
    url.trim_start_matches("http://")
}

#[test]
fn a_route_keeps_its_port_until_it_is_removed() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let (secret, url) = (sandbox.store("KEY"), add(&sandbox, &upstream, &[]));
    assert_eq!(add(&sandbox, &upstream, &[]), url);

    sandbox.tacita(["daemon", "stop"]).ok();
    sandbox.tacita(["daemon", "start"]).ok();
    let mut connection = Connection::to(&url);
    connection.post("/chat", &[JSON], chat(&secret).to_string()).has_status(200);
    assert_eq!(upstream.next().json(), chat(MASK));

    let port = url.rsplit(':').next().unwrap();
    sandbox.tacita(["route", "list"]).ok().says(&url).says(&upstream.url);
    sandbox.tacita(["--agent", "other", "route", "list"]).ok().hides(&url);
    sandbox.tacita(["--agent", "bot", "route", "rm", port]).exits(3);
    sandbox.tacita(["--agent", "bot", "route", "add", "--for", "bot", &upstream.url]).exits(3);
    sandbox.tacita(["route", "rm", port]).ok();
    sandbox.tacita(["route", "rm", port]).exits(2);

    assert!(TcpListener::bind(address(&url)).is_ok());
    connection.post("/chat", &[JSON], "{}").has_status(503);
    upstream.got_nothing();
}

#[test]
fn a_taken_port_is_reported_and_won_back() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let url = add(&sandbox, &upstream, &[]);
    sandbox.tacita(["daemon", "stop"]).ok();
    let squatter = TcpListener::bind(address(&url)).unwrap();
    sandbox.tacita(["doctor"]).exits(1).says("cannot listen on port");

    drop(squatter);
    eventually("the route listens", || sandbox.tacita(["doctor"]).status == 0);
    assert!(TcpStream::connect(address(&url)).is_ok());
}

#[test]
fn what_a_route_detects_is_captured_for_its_agent() {
    let (sandbox, upstream, token) = (Sandbox::new(), Upstream::new(), token());
    let mut connection = Connection::to(&add(&sandbox, &upstream, &[]));
    connection.post("/", &[JSON], chat(&token).to_string()).has_status(200);
    let sent = upstream.next();
    let placeholder = sent.json()["messages"][0]["content"].as_str().unwrap().to_owned();

    sandbox
        .tacita(["--agent", "bot", "run", "--shell", &format!("printf %s {placeholder} > got")])
        .ok();
    assert_eq!(sandbox.read("got"), token);
    connection.post("/", &[JSON], chat(&token).to_string()).has_status(200);
    assert_eq!(upstream.next().body, sent.body);
    let receipt = sandbox.receipts().pop().unwrap();
    assert_eq!((&receipt["agent"], &receipt["tool"]), (&json!("bot"), &json!("proxy")));
}

#[test]
fn a_route_supplies_its_own_key_as_it_is_now_and_no_other() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::answering(|request, connection| match request.target() {
        "/wrong" => {
            let key = request.header("authorization").unwrap();
            connection.reply(401, &[("x-echo", key)], format!("bad key {key}"));
        }
        _ => connection.reply(200, &[], ""),
    });
    let (first, _) = (sandbox.store("KEY"), sandbox.store("OTHER"));
    let url = add(&sandbox, &upstream, &["--key", "KEY", "--credential-header", "X-Gateway"]);
    let post = |path: &str, key: &str| {
        Connection::to(&url).post(path, &[("authorization", &format!("Bearer {key}"))], MASK)
    };

    post("/", MASK).has_status(200);
    let sent = upstream.next();
    assert_eq!(
        (sent.header("authorization"), sent.text().as_str()),
        (Some(&*format!("Bearer {first}")), MASK)
    );

    let second = sandbox.store("KEY");
    let headers = [("x-gateway", first.as_str()), ("x-title", MASK)];
    Connection::to(&url).post("/?key=%7B%7BSECRET:KEY%7D%7D", &headers, "").has_status(200);
    let sent = upstream.next();
    assert_eq!(sent.target(), format!("/?key={second}"));
    assert!(headers.iter().all(|(name, value)| sent.header(name) == Some(value)));

    let echoed = post("/wrong", MASK).has_status(401);
    assert_eq!(echoed.text(), format!("bad key Bearer {MASK}"));
    assert_eq!(echoed.header("x-echo"), Some(&*format!("Bearer {MASK}")));
    upstream.next();

    for other in ["{{SECRET:OTHER}}", "{{SECRET:MISSING}}", "{{SECRET:KEY|base64}}"] {
        post("/", other).has_status(401);
    }
    let unbound = Upstream::new();
    Connection::to(&add(&sandbox, &unbound, &[]))
        .post("/", &[("x-api-key", MASK)], "")
        .has_status(401);
    upstream.got_nothing();
    unbound.got_nothing();

    sandbox.pipe(["secret", "set", "OTHER", "--host", address(&upstream.url)], &first).ok();
    post("/", "{{SECRET:OTHER}}").has_status(200);
}

#[test]
fn no_answer_gives_a_supplied_key_away() {
    let sandbox = Sandbox::new();
    let upstream = Upstream::answering(|request, connection| {
        let key = request.header("x-api-key").unwrap();
        match request.target() {
            "/page" => connection.reply(200, &[("x-echo", key)], format!("key {key}")),
            "/range" => connection.reply(206, &[], &key[..9]),
            "/reason" => {
                connection.write(format!("HTTP/1.1 401 {key}\r\ncontent-length: 0\r\n\r\n"))
            }
            // It never ends, so its line has to pass as it comes.
            "/events" => connection.write(format!(
                "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\ndata: {key}\n\n"
            )),
            _ => {
                connection
                    .write("HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n");
                let mut socket =
                    WebSocket::from_raw_socket(connection.0.get_mut(), Role::Server, None);
                socket.send(Message::text(key)).unwrap();
            }
        }
    });
    let key = sandbox.store("KEY");
    let url = add(&sandbox, &upstream, &["--key", "KEY"]);
    let credential = ("x-api-key", MASK);
    let post = |path| Connection::to(&url).post(path, &[credential], "");
    let until = |connection: &mut Connection, start: &str| {
        std::iter::from_fn(|| connection.line()).find(|line| line.starts_with(start)).unwrap()
    };

    post("/range").has_status(502);
    assert!(!post("/reason").has_status(401).first_line.contains(&key));
    for (path, start) in [("/page", "x-echo: "), ("/page", "key "), ("/events", "data: ")] {
        let mut connection = Connection::to(&url);
        connection.start(&format!("GET {path}"), &[credential], 0);
        assert_eq!(until(&mut connection, start), format!("{start}{MASK}"));
    }

    let mut connection = Connection::to(&url);
    connection.start(
        "GET /socket",
        &[credential, ("connection", "upgrade"), ("upgrade", "websocket")],
        0,
    );
    connection.read().unwrap().has_status(101);
    let unread = connection.0.buffer().to_vec();
    let mut socket =
        WebSocket::from_partially_read(connection.0.get_mut(), unread, Role::Client, None);
    assert_eq!(socket.read().unwrap().into_text().unwrap(), MASK);
}

#[test]
fn a_bound_secret_is_supplied_only_on_the_brokers_terms() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    let set = ["secret", "set", "KEY", "--sigv4", "--host", address(&upstream.url)];
    sandbox.pipe(set, letters(40)).ok();
    Connection::to(&add(&sandbox, &upstream, &[]))
        .post("/", &[("x-api-key", MASK)], "")
        .has_status(401);
    upstream.got_nothing();

    // Not loopback by its name, so it needs TLS. Were it dialled, the "company's proxy" here would get it.
    sandbox.pipe(["secret", "set", "OTHER", "--host", "model.test"], letters(40)).ok();
    let mut adding = sandbox.command(TACITA);
    adding
        .args(["route", "add", "--for", "bot", "http://model.test"])
        .env("HTTP_PROXY", &upstream.url);
    let url = finish(&mut adding, "").ok().stdout;
    Connection::to(url.trim()).post("/", &[("x-api-key", "{{SECRET:OTHER}}")], "").has_status(401);
    upstream.got_nothing();
}

#[test]
#[ignore = "needs curl"]
fn a_key_is_supplied_to_the_owner_alone() {
    const NOBODY: u32 = 65534;
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    sandbox.store("KEY");
    let url = add(&sandbox, &upstream, &["--key", "KEY"]);
    let mut curl = sandbox.command("curl");
    curl.args(["-s", "-H", &format!("x-api-key: {MASK}"), &url]).current_dir("/");
    assert_eq!(finish(&mut curl, "").ok().stdout, "{}");
    upstream.next();

    // Only root can be somebody else. The check itself has a test that runs for everyone.
    if rustix::process::geteuid().is_root() {
        finish(curl.uid(NOBODY), "").ok().says("other_user");
        upstream.got_nothing();
    }
}
