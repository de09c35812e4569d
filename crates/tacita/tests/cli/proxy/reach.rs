//! The proxy listens on loopback, and goes to its upstream alone.

use super::wire::{JSON, Upstream};
use super::{Setup, chat};
use crate::support::Sandbox;

#[test]
fn only_loopback_addresses_and_plain_upstreams_are_taken() {
    let (sandbox, upstream) = (Sandbox::new(), Upstream::new());
    for address in ["0.0.0.0:0", "[::]:0", "nonsense"] {
        sandbox
            .tacita(["proxy", "--listen", address, "--upstream", &upstream.url])
            .exits(2)
            .says("loopback");
    }
    let with_user = upstream.url.replace("//", "//ann:hunter@");
    for url in
        ["ftp://127.0.0.1", "127.0.0.1", &with_user, &format!("{}/?key=hunter", upstream.url)]
    {
        sandbox.tacita(["proxy", "--upstream", url]).exits(2).hides("hunter");
    }
    let taken = upstream.url.trim_start_matches("http://");
    sandbox
        .tacita(["proxy", "--listen", taken, "--upstream", &upstream.url])
        .exits(3)
        .says("cannot listen");
}

#[test]
fn no_target_or_header_leads_anywhere_else() {
    let (setup, other) = (Setup::new(), Upstream::new());
    let authority = other.url.trim_start_matches("http://");
    for (target, path) in [
        (format!("{}/a", other.url), "/a".to_owned()),
        (format!("//{authority}/a"), format!("//{authority}/a")),
    ] {
        setup.post(&target, &[("host", authority)], "").has_status(200);
        let sent = setup.upstream.next();
        assert_eq!(sent.target(), format!("/base{path}"));
        assert_eq!(sent.header("host"), setup.upstream.url.strip_prefix("http://"));
    }
    for path in ["/../a", "/a/%2e%2E/%2e./b", "/..%2fa", "/..;/a"] {
        setup.post(path, &[], "").has_status(400);
    }
    for request in [format!("CONNECT {authority}"), "TRACE /".to_owned()] {
        let mut connection = setup.connect();
        connection.start(&request, &[], 0);
        connection.read().unwrap().has_status(405);
    }
    setup.upstream.got_nothing();
    other.got_nothing();
}

#[test]
fn web_pages_are_refused() {
    let setup = Setup::new();
    for header in [
        ("host", "page.invalid"),
        ("origin", "https://page.invalid"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
    ] {
        setup.post("/", &[header], "").has_status(403);
    }
    setup.upstream.got_nothing();
    setup
        .post("/", &[("host", "localhost:1"), ("origin", "http://[::1]:3000")], "")
        .has_status(200);
}

#[test]
fn redirects_are_returned_and_never_take_a_secret_round_the_proxy() {
    let other = Upstream::new();
    let setup = Setup::with(Upstream::answering(|request, connection| {
        connection.reply(307, &[("location", request.header("x-to").unwrap())], "");
    }));
    let location = |to: &str, text: &str| {
        let answer = setup.post("/", &[JSON, ("x-to", to)], chat(text).to_string()).has_status(307);
        answer.header("location").map(str::to_owned)
    };
    assert_eq!(location(&other.url, "clean"), Some(other.url.clone()));
    assert_eq!(location(&other.url, &setup.secret), None);
    let moved = format!("{}/base/moved?a=1", setup.upstream.url);
    assert_eq!(location(&moved, &setup.secret).as_deref(), Some("/moved?a=1"));
    other.got_nothing();
}
