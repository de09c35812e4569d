//! What cannot be read or sent gets an error, and nothing is forwarded.

use std::net::TcpListener;
use std::{fs, thread};

use serde_json::json;

use super::rules::gzip;
use super::wire::{Connection, JSON};
use super::{Setup, start};
use crate::support::letters;

#[test]
fn errors_come_in_each_providers_shape_and_quote_nothing() {
    let setup = Setup::new();
    let bad = format!("{{\"a\": \"{}\" oops", setup.secret);
    let refuse = |path, header| setup.post(path, &[JSON, header], &bad).has_status(400);

    let openai = refuse("/chat/completions", ("authorization", "Bearer k"));
    assert!(!openai.text().contains(&setup.secret));
    let error = &openai.json()["error"];
    assert_eq!(
        (&error["type"], &error["code"]),
        (&json!("invalid_request_error"), &json!("bad_json"))
    );
    let anthropic = refuse("/v1/messages", ("anthropic-version", "2023-06-01")).json();
    assert_eq!(
        (&anthropic["type"], &anthropic["error"]["type"]),
        (&json!("error"), &json!("invalid_request_error"))
    );
    let google =
        &refuse("/v1beta/models/m:generateContent", ("x-goog-api-key", "k")).json()["error"];
    assert_eq!((&google["code"], &google["status"]), (&json!(400), &json!("INVALID_ARGUMENT")));

    setup.post("/", &[JSON], b"[\"\xff\"]").has_status(415);
    setup.upstream.got_nothing();
    assert_eq!(setup.sandbox.receipts().iter().filter(|it| it["event"] == "refusal").count(), 4);
}

#[test]
fn json_may_nest_128_levels() {
    let setup = Setup::new();
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(setup.sent_for(nested(128)), nested(128));
    for depth in [129, 200_000] {
        assert_eq!(
            setup.post("/", &[JSON], nested(depth)).has_status(400).json()["error"]["code"],
            "too_deep"
        );
    }
    setup.upstream.got_nothing();
}

#[test]
fn bombs_and_oversized_bodies_are_refused_in_little_memory() {
    let setup = Setup::new();
    let bomb = gzip(&vec![b' '; 1 << 20]).repeat(200);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                setup.post("/", &[JSON, ("content-encoding", "gzip")], &bomb).has_status(413)
            });
            scope.spawn(|| {
                let mut connection = setup.connect();
                connection.start("POST /", &[JSON], (128 << 20) + 1);
                connection.read().unwrap().has_status(413);
            });
        }
    });
    // A client that sends it all before it reads still gets the reason.
    setup.post("/", &[JSON], vec![b' '; (128 << 20) + 1]).has_status(413);
    setup.upstream.got_nothing();

    if cfg!(target_os = "linux") {
        let status = fs::read_to_string(format!("/proc/{}/status", setup.process.id())).unwrap();
        let kib = |field: &str| -> u64 {
            let value = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
            value.trim().trim_end_matches(" kB").parse().unwrap()
        };
        // The pages of an unoptimised program are many, and say nothing of what requests cost.
        assert!(kib("VmHWM:") - kib("RssFile:") < 128 << 10, "{status}");
    }
}

#[test]
fn a_stalled_client_is_told_so_and_holds_nobody_up() {
    let setup = Setup::new();
    let mut stalled = setup.connect();
    stalled.start("POST /", &[JSON], 100 << 20);
    stalled.write("{\"a\":");
    assert_eq!(setup.sent_for("{}"), "{}");
    stalled.read().unwrap().has_status(408);
    setup.upstream.got_nothing();
}

#[test]
fn a_dead_upstream_is_a_bad_gateway() {
    let mut setup = Setup::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    setup.end();
    (setup.process, setup.url) =
        start(&setup.sandbox, &format!("http://{}", listener.local_addr().unwrap()));
    let post =
        || Connection::to(&setup.url).post(&format!("/?key={}", setup.secret), &[JSON], "{}");

    let hanging_up = thread::spawn(move || drop(listener.accept()));
    post().has_status(502);
    hanging_up.join().unwrap();
    let refused = post().has_status(502).text();
    assert!(
        refused.contains("cannot reach 127.0.0.1") && !refused.contains(&setup.secret),
        "{refused}"
    );
}

#[test]
fn the_proxy_follows_the_vault_outlives_the_daemon_and_fails_closed() {
    let setup = Setup::new();
    let mut connection = setup.connect();
    let mut post = |text: &str| connection.post("/", &[], text);
    let later = letters(40);
    post(&later).has_status(200);
    setup.sandbox.pipe(["secret", "set", "LATER"], &later).ok();
    post(&later).has_status(200);
    setup.sandbox.tacita(["daemon", "stop"]).ok();
    post(&later).has_status(200);

    let sent = [(); 3].map(|()| setup.upstream.next());
    assert_eq!(sent[0].text(), later);
    assert!(sent[1..].iter().all(|it| it.text() == "{{SECRET:LATER}}" && it.port == sent[0].port));

    setup.sandbox.tacita(["daemon", "stop"]).ok();
    fs::remove_dir_all(setup.sandbox.home()).unwrap();
    post(&later).has_status(503);
    setup.upstream.got_nothing();
}

#[test]
fn withheld_values_count_toward_the_limit_on_masks() {
    let setup = Setup::new();
    setup.post("/", &[], ":/secret set a b\n\n".repeat(250_001)).has_status(413);
    setup.upstream.got_nothing();
}
