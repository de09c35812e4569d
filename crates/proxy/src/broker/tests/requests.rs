//! Where a value goes in a request, and where it does not.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::rig::*;
use crate::broker::{Terms, Usage};

#[test]
fn each_spelling_of_a_placeholder_in_a_header_becomes_the_value() {
    let (rig, server, random) = (Rig::new(), Mock::echo(), letters(30));
    let value = format!("{random}/+=");
    rig.store("shop/KEY", &value, terms(&server.host));
    let (plain, escaped) = ("{{SECRET:shop/KEY}}", format!("{random}%2F%2B%3D"));
    let basic = |credentials: String| format!("Basic {}", STANDARD.encode(credentials));
    for (sent, received) in [
        (format!("a={plain}; b={plain}"), format!("a={value}; b={value}")),
        ("%7B%7BSECRET%3Ashop%2FKEY%7D%7D".into(), escaped.clone()),
        ("100% %7b%7bSECRET:shop/KEY%7d%7d".into(), format!("100% {escaped}")),
        ("{{SECRET:shop/KEY|url}}".into(), escaped.clone()),
        ("{{SECRET:shop/KEY|base64}}".into(), STANDARD.encode(&value)),
        (basic(format!("user:{plain}")), basic(format!("user:{value}"))),
        (basic(format!("{plain}:")), basic(format!("{value}:"))),
        (basic(plain.into()), basic(format!("{value}:"))),
    ] {
        let reply = rig.get(&server.url("/"), &format!("X-Key: {sent}\r\n")).is(200);
        assert!(server.seen().contains(&format!("X-Key: {received}\r\n")), "{sent}");
        assert!(
            reply.body.contains("{{SECRET:shop/KEY") && !reply.body.contains(&random),
            "{reply:?}"
        );
    }
}

#[test]
fn a_short_value_does_not_come_back_inside_basic_credentials() {
    for length in [8, 9, 10, 12, 15] {
        let (rig, server, value) = (Rig::new(), Mock::echo(), letters(length));
        rig.store("KEY", &value, terms(&server.host));
        let reply = rig
            .get(
                &server.url("/"),
                &format!("Authorization: Basic {}\r\n", STANDARD.encode(format!("user:{KEY}"))),
            )
            .is(200);
        let sent = STANDARD.encode(format!("user:{value}"));
        assert!(
            server.seen().contains(&sent) && !reply.body.contains(&sent),
            "{length}: {reply:?}"
        );
    }
}

#[test]
fn a_placeholder_for_another_host_stays_text() {
    let (rig, own, other) = (Rig::new(), Mock::echo(), Mock::echo());
    let value = rig.bind(&own.host);
    rig.store("OTHER", &letters(40), terms(&other.host));
    let headers = format!("{BEARER}Host: {}\r\nX-More: {{{{SECRET:NONE}}}}\r\n", own.host);
    rig.get(&other.url("/"), &headers).is(200).names("unbound_host").names("unknown_secret");
    assert!(other.seen().contains(BEARER) && !other.seen().contains(&value));
    let mut rules = rig.rules();
    rules.sort_unstable();
    assert_eq!((rules, own.seen()), (vec!["unbound_host", "unknown_secret"], String::new()));
}

#[test]
fn a_value_goes_to_the_judged_site_and_no_other_behind_it() {
    let (rig, server) = (Rig::new(), Mock::echo());
    let value = rig.bind(&server.host);
    let fronting = "Host: front.example\r\nX-Forwarded-Host: front.example\r\nForwarded: host=front.example\r\n";
    rig.get(&server.url("/"), &format!("{BEARER}{fronting}")).is(200);
    let seen = server.seen();
    assert_eq!((header(&seen, "host"), bearer(&seen)), (server.host.as_str(), value.as_str()));
    assert!(!seen.contains("front.example"), "{seen}");
}

#[test]
fn a_url_gets_a_value_only_where_the_owner_opted_in() {
    let (rig, server, random) = (Rig::new(), Mock::echo(), letters(30));
    let value = format!("12:{random}/?&");
    rig.store("IN_PATH", &value, Terms { usages: vec![Usage::Path], ..terms(&server.host) });
    rig.store("IN_QUERY", &value, Terms { usages: vec![Usage::Query], ..terms(&server.host) });
    let url = "/bot%7B%7BSECRET:IN_PATH%7D%7D/{{SECRET:IN_QUERY}}?a={{SECRET:IN_PATH}}&b={{SECRET:IN_QUERY}}";
    rig.get(&server.url(url), "").is(200).names("wrong_place");
    let line = format!(
        "GET /bot12:{random}%2F%3F%26/{{{{SECRET:IN_QUERY}}}}?a={{{{SECRET:IN_PATH}}}}&b=12%3A{random}%2F%3F%26 HTTP/1.1"
    );
    assert_eq!(server.seen().lines().next(), Some(line.as_str()));
}

#[test]
fn a_request_that_cannot_be_filled_in_is_not_sent() {
    let (rig, server) = (Rig::new(), Mock::echo());
    rig.bind(&server.host);
    rig.store("LINES", &format!("{}\r\nX-Injected: 1", letters(20)), terms(&server.host));
    rig.store("HUGE", &letters(40_000), terms(&server.host));
    rig.store("ASK", &letters(20), Terms { unapproved: true, ..terms(&server.host) });
    for (text, rule) in [
        ("{{SECRET:LINES}}", "unfit_value"),
        ("{{SECRET:HUGE}}", "unfit_value"),
        ("{{SECRET:KEY|part}}", "unfit_value"),
        ("{{SECRET:ASK}}", "needs_approval"),
        (&KEY.repeat(65), "too_many_placeholders"),
    ] {
        rig.get(&server.url("/"), &format!("{BEARER}X-Key: {text}\r\n")).is(403).names(rule);
        assert_eq!(rig.rules().last(), Some(&rule));
    }
    assert!(server.seen().is_empty() && !rig.rules().contains(&"used"));
}

#[test]
fn no_value_leaves_before_its_receipt() {
    let rig = Rig::new();
    let vault = Arc::clone(&rig.vault);
    let server = Mock::answering(move |_| {
        response("200 OK", "", vault.notes.lock().unwrap()[0].secrets.concat())
    });
    rig.bind(&server.host);

    rig.vault.disk_full.store(true, Ordering::SeqCst);
    rig.get(&server.url("/"), BEARER).is(503);
    assert_eq!(server.seen(), "");

    rig.vault.disk_full.store(false, Ordering::SeqCst);
    assert_eq!(rig.get(&server.url("/"), BEARER).is(200).body, "KEY");
}
