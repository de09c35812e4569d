//! Addresses as people type them, and answers as servers and proxies give them.

use http::{Response, StatusCode};
use tacita_api::address::ServerUrl;
use tacita_api::client::{Rebuff, read_answer};
use tacita_api::{Code, Refusal};

#[test]
fn an_address_has_one_spelling_and_plain_http_stays_on_loopback() {
    for (typed, read) in [
        (" HTTPS://Tacita.Example:443/ \r\n", "https://tacita.example"),
        ("https://tacita.example:8443/Under/", "https://tacita.example:8443/Under"),
        ("http://127.0.0.2:80", "http://127.0.0.2"),
        ("http://LOCALHOST:8470", "http://localhost:8470"),
        ("http://[::1]:8470", "http://[::1]:8470"),
    ] {
        assert_eq!(typed.parse::<ServerUrl>().unwrap().to_string(), read);
    }
    for typed in [
        "http://tacita.example",
        "http://localhost.example",
        "http://127.0.0.1.example",
        "http://192.0.2.1",
        "http://0.0.0.0",
        "http://127.0.0.1@tacita.example",
        "https://user:word@tacita.example",
        "https://tacita.example?a",
        "https://tacita.example/a/../b",
        "https://tacita.example:65536",
        "tacita.example",
        "https://",
    ] {
        assert!(typed.parse::<ServerUrl>().is_err(), "{typed}");
    }
}

#[test]
fn a_refusal_is_read_by_its_code_and_a_wrong_clock_is_measured() {
    const NOON: i64 = 1_798_804_800;
    let read = |status, body: &[u8], now| {
        let head =
            Response::builder().status(status).header("date", "Fri, 01 Jan 2027 12:00:00 GMT");
        read_answer(head.body(body.to_vec()).unwrap(), now).unwrap_err()
    };
    let refusal = |code: Code| {
        serde_json::to_vec(&Refusal { message: "send your kit".into(), ..code.into() }).unwrap()
    };
    let revoked = read(403, &refusal(Code::Revoked), NOON);
    assert_eq!(
        (revoked.to_string().as_str(), revoked.is_passing()),
        (Code::Revoked.message(), false)
    );
    for (off, words) in
        [(7200, "2 hours ahead of"), (-600, "10 minutes behind"), (864_000, "10 days")]
    {
        let rebuff = read(401, &refusal(Code::Stale), NOON + off);
        assert!(rebuff.to_string().contains(words), "{rebuff}");
    }
    let gateway = read(502, b"<html>", NOON);
    assert_eq!((gateway, gateway.is_passing()), (Rebuff::Status(StatusCode::BAD_GATEWAY), true));
    let newer = br#"{"code":"of_a_later_release","message":"","next_step":""}"#;
    assert_eq!(read(400, newer, NOON), Rebuff::Refused(Code::Unknown));
}
