//! Secrets in other places than a JSON string.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::wire::JSON;
use super::{MASK, Setup, chat};
use crate::support::letters;

#[test]
fn text_forms_and_mislabelled_json_are_masked() {
    let setup = Setup::new();
    let (form, phrase) =
        ("application/x-www-form-urlencoded", format!("{} & {}", letters(12), letters(12)));
    setup.sandbox.pipe(["secret", "set", "PHRASE"], &phrase).ok();

    assert_eq!(setup.sent_as("text/plain", format!("a {} b", setup.secret)), format!("a {MASK} b"));
    assert_eq!(setup.sent_as(form, chat(&setup.secret).to_string()), chat(MASK).to_string());
    let encoded = phrase.replace(" & ", "+%26%20");
    assert_eq!(
        setup.sent_as(form, format!("a=%41&b={encoded}&c=+")),
        "a=%41&b={{SECRET:PHRASE}}&c=+"
    );
}

#[test]
fn uploads_are_masked_part_by_part_or_refused() {
    let setup = Setup::new();
    let kind = "multipart/form-data; boundary=\"edge\"";
    let upload = |name: &str, headers: &str, file: &[u8]| {
        let head = format!(
            "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n{headers}\r\n"
        );
        [head.as_bytes(), file, b"\r\n--edge--\r\n"].concat()
    };
    let batch =
        |text: &str| format!("{}\n{}\n", json!({"body": chat(text)}), json!({"body": chat("b")}));
    let sent = setup.sent_as(kind, upload(&setup.secret, "", batch(&setup.secret).as_bytes()));
    assert_eq!(sent.as_bytes(), upload(MASK, "", batch(MASK).as_bytes()));

    let (sound, noise) = ("Content-Type: audio/wav\r\n", b"RIFF\xff\xfe\x00");
    setup.post("/", &[("content-type", kind)], upload("a.wav", sound, noise)).has_status(200);
    assert_eq!(setup.upstream.next().body, upload("a.wav", sound, noise));

    for (status, body) in [
        (400, upload("a.wav", sound, &[noise, setup.secret.as_bytes()].concat())),
        (415, upload("a.zip", "Content-Type: application/zip\r\n", noise)),
        (400, upload("a.txt", "Content-Transfer-Encoding: base64\r\n", b"YQ==")),
        (400, b"--edge\r\n\r\nno end".to_vec()),
    ] {
        setup.post("/", &[("content-type", kind)], body).has_status(status);
    }
    setup.upstream.got_nothing();
}

#[test]
fn an_attached_text_file_is_masked_and_stays_base64() {
    let setup = Setup::new();
    let request = |text: &str| {
        let data = STANDARD.encode(format!("the key is {text}\n"));
        json!({
            "contents": [{"parts": [{"inlineData": {"mimeType": "text/plain", "data": data}}]}],
            "input": [{"content": [{"type": "input_file", "file_data": format!("data:text/csv;base64,{data}")}]}],
        })
    };
    assert_eq!(setup.json_sent_for(&request(&setup.secret)), request(MASK));
}

#[test]
fn paths_queries_and_headers_carry_no_value_out() {
    let setup = Setup::new();
    let (secret, encoded) = (&setup.secret, "%7B%7BSECRET%3AKEY%7D%7D");
    let target = |text: &str| {
        format!("/files/{text}?q={text}&monkey={text}&pageToken=CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA")
    };
    setup.post(&target(secret), &[JSON, ("x-title", &format!("a {secret}"))], "{}").has_status(200);
    let sent = setup.upstream.next();
    assert_eq!(sent.target(), format!("/base{}", target(encoded)));
    assert_eq!(sent.header("x-title"), Some(&*format!("a {MASK}")));
    setup.sandbox.tacita(["audit", "show", "--json"]).ok().hides(secret);

    let lower = letters(30).to_lowercase();
    setup.sandbox.pipe(["secret", "set", "LOWER"], &lower).ok();
    setup.post("/", &[(&lower, "1")], "").has_status(400);
    setup.upstream.got_nothing();
}

#[test]
fn a_value_split_over_text_parts_is_masked_in_each() {
    let setup = Setup::new();
    let request = |texts: Vec<&str>| {
        let parts = Vec::from_iter(texts.iter().map(|text| json!({"type": "text", "text": text})));
        json!({"messages": [{"role": "user", "content": parts}]})
    };
    let pieces = (0..40).step_by(5).map(|at| &setup.secret[at..at + 5]);
    let sent = setup.json_sent_for(&request(["a "].into_iter().chain(pieces).collect()));
    assert_eq!(sent, request([&["a "][..], &[MASK; 8]].concat()));
}

#[test]
fn a_secret_that_its_key_gives_away_is_masked_everywhere() {
    let (setup, password) = (Setup::new(), letters(28));
    let call = json!({"type": "tool_use", "input": {"db_password": password}});
    let sent = setup.sent_for(
        json!({"system": format!("use {password} there"), "messages": [{"content": [call]}]}),
    );
    assert_eq!(sent.matches("{{SECRET:").count(), 2, "{sent}");
}

#[test]
fn the_chat_command_is_withheld_in_every_providers_shape() {
    let setup = Setup::new();
    let command = "/secret set DOOR open sesame";
    for request in [
        chat(command),
        chat(&format!("User: {command}\n\nAssistant: still here")),
        json!({"input": command}),
        json!({"input": [{"role": "user", "content": [{"type": "input_text", "text": command}]}]}),
        json!({"contents": [{"role": "user", "parts": [{"text": command}]}]}),
    ] {
        let (sent, is_quoted) =
            (setup.sent_for(&request), request.to_string().contains("still here"));
        assert!(
            sent.contains("/secret set DOOR [Tacita withheld") && !sent.contains("sesame"),
            "{sent}"
        );
        assert_eq!(sent.contains("still here"), is_quoted);
        assert_eq!(setup.sent_for(&sent), sent);
    }
}
