//! The ten rules of docs/proxy.md, in their order.

use std::io::Write;
use std::sync::{Mutex, mpsc};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::{Message, WebSocket};

use super::wire::{JSON, Upstream};
use super::{MASK, Setup, chat, token};
use crate::support::letters;

#[test]
fn requests_are_masked_and_responses_are_left_alone() {
    let setup = Setup::with(Upstream::answering(|request, connection| {
        connection.reply(200, &[], format!("{MASK} {}", request.header("authorization").unwrap()));
    }));
    let answer = setup.post(
        "/chat",
        &[JSON, ("authorization", &setup.secret)],
        chat(&setup.secret).to_string(),
    );
    assert_eq!(answer.text(), format!("{MASK} {}", setup.secret));
    assert_eq!(setup.upstream.next().json(), chat(MASK));
}

#[test]
fn only_the_secrets_bytes_change() {
    let setup = Setup::new();
    let body = |inside: &str| {
        format!(
            "{{ \"z\":1.50e+0,\r\n\t\"a\":\"\\u00e9\\/\\ud83d {inside} \\ud83d\\ude00\", \"a\":\"{inside}\",\"{inside}\":[-0,null],\
             \"arguments\":\"{{\\\"x\\\": \\\"\\\\t{inside}\\\"}}\" }}\n"
        )
    };
    assert_eq!(setup.sent_for(body("clean")), body("clean"));
    assert_eq!(setup.sent_for(body(&setup.secret)), body(MASK));

    let escaped: String =
        setup.secret.chars().map(|letter| format!("\\u{:04x}", letter as u32)).collect();
    assert_eq!(setup.sent_for(format!("[\"\\n{escaped}\\n\"]")), format!("[\"\\n{MASK}\\n\"]"));

    let pin = fastrand::u64(100_000_000_000..999_999_999_999).to_string();
    setup.sandbox.pipe(["secret", "set", "PIN"], &pin).ok();
    assert_eq!(setup.sent_for(format!("{{\"pin\": {pin}}}")), "{\"pin\": \"{{SECRET:PIN}}\"}");
}

#[test]
fn the_same_request_gives_the_same_bytes_after_a_restart() {
    let (mut setup, token) = (Setup::new(), token());
    let request = chat(&format!("{} and {token}", setup.secret));
    let before = setup.sent_for(&request);
    assert!(!before.contains(&token));
    setup.restart();
    assert_eq!(setup.sent_for(&request), before);
}

fn thinking(text: &str) -> Value {
    json!({"type": "thinking", "thinking": text, "signature": "c2lnbmVk"})
}

fn turns(first: &[Value], middle: &str, last: &[Value]) -> Value {
    json!({"messages": [
        {"role": "assistant", "content": first},
        {"role": "user", "content": middle},
        {"role": "assistant", "content": last},
    ]})
}

#[test]
fn signed_parts_are_untouched_and_tainted_thinking_is_dropped_with_all_after_it() {
    let setup = Setup::new();
    let secret = &setup.secret;
    let sealed = json!({
        "input": [{"type": "reasoning", "encrypted_content": secret}, {"type": "compaction", "encrypted_content": secret}],
        "contents": [{"role": "model", "parts": [{"text": "a", "thoughtSignature": secret}]}],
        "messages": [{"role": "assistant", "content": [
            {"type": "thinking", "thinking": "clean", "signature": secret},
            {"type": "redacted_thinking", "data": secret},
            {"type": "web_search_tool_result", "content": [{"type": "web_search_result", "encrypted_content": secret}]},
            {"type": "text", "text": "a", "citations": [{"type": "web_search_result_location", "encrypted_index": secret}]},
        ]}],
    });
    assert_eq!(setup.sent_for(&sealed), sealed.to_string());

    let (said, kept) = (json!({"type": "text", "text": "said"}), thinking("kept"));
    let tainted =
        turns(&[kept.clone(), thinking(secret), said.clone()], "next", &[thinking("later")]);
    let stand_in = json!({"type": "text", "text": "(thinking withheld)"});
    assert_eq!(setup.json_sent_for(&tainted), turns(&[kept, said], "next", &[stand_in]));
}

#[test]
fn thinking_after_a_mask_is_dropped_once_the_provider_refuses_it() {
    let setup = Setup::with(Upstream::answering(|request, connection| match request.text() {
        text if text.contains("stale") => {
            connection.reply(400, &[JSON], r#"{"error":"Invalid `signature` in `thinking` block"}"#)
        }
        text if text.contains("wrong") => {
            connection.reply(400, &[JSON], r#"{"error":"max_tokens"}"#)
        }
        _ => connection.reply(200, &[JSON], "{}"),
    }));
    let said = json!({"type": "text", "text": "said"});
    let request = |text: &str, last: &str| {
        turns(&[thinking("before")], text, &[thinking(last), said.clone()])
    };
    assert_eq!(setup.json_sent_for(&request(&setup.secret, "good")), request(MASK, "good"));

    assert_eq!(setup.json_sent_for(&request(&setup.secret, "stale")), request(MASK, "stale"));
    let retried = setup.upstream.next();
    assert_eq!(retried.json(), turns(&[thinking("before")], MASK, std::slice::from_ref(&said)));
    setup.sandbox.pipe(["audit", "check", "-"], &retried.body).ok();

    let refused =
        setup.post("/", &[JSON], request(&setup.secret, "wrong").to_string()).has_status(400);
    assert_eq!(refused.text(), r#"{"error":"max_tokens"}"#);
    setup.upstream.next();
    setup.upstream.got_nothing();
}

#[test]
fn binary_files_are_spared_by_position_and_type_alone() {
    let setup = Setup::new();
    let secret = &setup.secret;
    let image = format!("data:image/png;base64,{secret}");
    let source = json!({"type": "base64", "media_type": "image/png", "data": secret});
    let spared = json!({
        "messages": [{"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": image}},
            {"type": "input_audio", "input_audio": {"data": secret, "format": "wav"}},
            {"type": "tool_result", "content": [{"source": source, "type": "image"}]},
        ]}],
        "input": [{"role": "user", "content": [{"type": "input_image", "image_url": image}]}],
        "contents": [{"parts": [{"inline_data": {"mime_type": "application/pdf", "data": secret}}]}],
    });
    assert_eq!(setup.sent_for(&spared), spared.to_string());

    let look_alikes = json!({"source": source, "url": image, "thoughtSignature": secret, "content": [thinking(secret)]});
    let searched = json!({
        "messages": [{"role": "user", "content": [
            {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": secret}},
            {"type": "tool_use", "input": look_alikes},
            {"type": "text", "text": image},
        ]}],
        "contents": [{"parts": [{"functionCall": {"args": look_alikes}}, {"functionResponse": {"response": look_alikes}}]}],
    });
    assert_eq!(setup.sent_for(&searched), searched.to_string().replace(secret, MASK));
}

#[test]
fn the_providers_credential_and_errors_pass() {
    let setup = Setup::with(Upstream::answering(|_, connection| {
        connection.reply(
            429,
            &[("retry-after", "7"), ("x-ratelimit-remaining-requests", "0")],
            "slow down",
        );
    }));
    let (secret, bearer) = (&setup.secret, format!("Bearer {}", setup.secret));
    let headers = [
        ("authorization", bearer.as_str()),
        ("x-api-key", secret),
        ("x-goog-api-key", secret),
        ("anthropic-version", "2023-06-01"),
        ("anthropic-beta", "interleaved-thinking-2025-05-14,files-api-2025-04-14"),
    ];
    let target = format!("/models/m:generateContent?alt=sse&key={secret}&z=1");
    let answer = setup.post(&target, &headers, "{}").has_status(429);
    assert_eq!((answer.text().as_str(), answer.header("retry-after")), ("slow down", Some("7")));
    assert_eq!(answer.header("x-ratelimit-remaining-requests"), Some("0"));

    let sent = setup.upstream.next();
    assert_eq!(sent.target(), format!("/base{target}"));
    assert!(headers.iter().all(|(name, value)| sent.header(name) == Some(value)));
    setup.sandbox.tacita(["audit", "show", "--json"]).ok().says("model_request").hides(secret);
}

#[test]
fn each_event_arrives_before_the_next_is_written() {
    const EVENTS: [&str; 3] = ["data: 1", ": keep-alive", "data: [DONE]"];
    let (seen, may_go_on) = mpsc::channel();
    let may_go_on = Mutex::new(may_go_on);
    let setup = Setup::with(Upstream::answering(move |_, connection| {
        connection.write("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n");
        for event in EVENTS {
            connection.write(format!("{:x}\r\n{event}\n\n\r\n", event.len() + 2));
            may_go_on.lock().unwrap().recv().unwrap()
        }
        connection.write("0\r\n\r\n");
    }));
    let mut connection = setup.connect();
    connection.post("/chat", &[JSON], "{}").has_status(200);
    for event in EVENTS {
        while connection.line().unwrap() != event {}
        seen.send(()).unwrap();
    }
}

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn compressed_requests_are_decoded_and_unknown_encodings_refused() {
    let setup = Setup::new();
    let body = chat(&setup.secret).to_string().into_bytes();
    let long = [&body[..], &vec![b' '; 5 << 20]].concat();
    for (coding, compressed) in
        [("gzip", gzip(&body)), ("zstd", zstd::encode_all(&*long, 1).unwrap())]
    {
        setup.post("/", &[JSON, ("content-encoding", coding)], compressed).has_status(200);
        let sent = setup.upstream.next();
        assert_eq!((sent.json(), sent.header("content-encoding")), (chat(MASK), None));
    }
    setup.post("/", &[JSON, ("content-encoding", "compress")], &body).has_status(415);
    setup.post("/", &[JSON, ("content-encoding", "gzip")], &body).has_status(400);
    setup.post("/", &[], gzip(&body)).has_status(415);
    setup.upstream.got_nothing();
}

#[test]
fn websocket_messages_are_joined_and_masked() {
    let setup = Setup::with(Upstream::answering(|_, connection| {
        connection.write(
            "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n",
        );
        let mut socket = WebSocket::from_raw_socket(connection.0.get_mut(), Role::Server, None);
        while let Ok(message @ Message::Text(_)) = socket.read() {
            socket.send(message).unwrap();
        }
    }));
    let mut connection = setup.connect();
    let upgrade = [
        ("connection", "upgrade"),
        ("upgrade", "websocket"),
        ("sec-websocket-extensions", "permessage-deflate"),
    ];
    connection.start("GET /responses", &upgrade, 0);
    connection.read().unwrap().has_status(101);
    assert_eq!(setup.upstream.next().header("sec-websocket-extensions"), None);

    let mut socket = WebSocket::from_raw_socket(connection.0.get_mut(), Role::Client, None);
    let create = |text: &str| json!({"type": "response.create", "input": text}).to_string();
    let later = letters(40);
    setup.sandbox.pipe(["secret", "set", "LATER"], &later).ok();
    let pieces = create(&later).into_bytes().chunks(7).map(<[u8]>::to_vec).collect::<Vec<_>>();
    for (index, piece) in pieces.iter().enumerate() {
        let kind = OpCode::Data(if index == 0 { Data::Text } else { Data::Continue });
        socket
            .send(Message::Frame(Frame::message(piece.clone(), kind, index + 1 == pieces.len())))
            .unwrap();
    }
    let echoed = socket.read().unwrap().into_text().unwrap();
    assert_eq!(echoed, create("{{SECRET:LATER}}"));
    setup.sandbox.pipe(["audit", "check", "-"], echoed.as_bytes()).ok();

    socket.send(Message::text(format!("{{\"input\": \"{later}"))).unwrap();
    let error: Value = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
    assert_eq!((&error["type"], &error["error"]["code"]), (&json!("error"), &json!("bad_json")));
    assert!(socket.read().unwrap().is_close());
}

#[test]
fn every_path_is_covered_and_receipted_as_sent() {
    let setup = Setup::new();
    for path in [
        "/v1/messages/count_tokens",
        "/responses/compact",
        "/embeddings",
        "/v1/messages/batches",
        "/new",
    ] {
        let body = |text: &str| {
            json!({"requests": [{"params": chat(text)}], "input": [text], "for": path}).to_string()
        };
        setup.post(path, &[JSON], body(&setup.secret)).has_status(200);
        let sent = setup.upstream.next();
        assert_eq!((sent.target(), sent.text()), (&*format!("/base{path}"), body(MASK)));
        setup.sandbox.pipe(["audit", "check", "-"], &sent.body).ok();
        setup.sandbox.pipe(["audit", "check", "-"], body(&setup.secret)).exits(1);
    }
    let receipts = Vec::from_iter(
        setup.sandbox.receipts().into_iter().filter(|it| it["event"] == "model_request"),
    );
    assert_eq!(receipts.len(), 5);
    assert_eq!(
        (&receipts[4]["path"], &receipts[4]["masked"]),
        (&json!("/new"), &json!({"KEY": 2}))
    );
}
