//! Which hosts are reached, and by which way.

use std::io::Write;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use super::rig::*;
use crate::broker::Reachable;
use tacita_net::Egress;

#[test]
fn a_host_that_nobody_named_is_refused_whatever_the_host_header_says() {
    let (rig, bound, other) = (Rig::new(), Mock::echo(), Mock::echo());
    rig.bind(&bound.host);
    let headers = format!("{BEARER}Host: {}\r\n", bound.host);
    let reply = rig.get(&other.url("/"), &headers).is(403).names("host_not_allowed");
    assert!(reply.body.contains(&format!("--allow-host {}", other.host)));
    rig.get(&format!("http://{}@{}/", bound.host, other.host), &headers).is(403);
    rig.get("/", &headers).is(403).names("bad_destination");
    rig.get(&format!("http://127.1:{}/", bound.port), &headers).is(403).names("bad_destination");
    assert!(rig.connect(&other.host).1.starts_with("HTTP/1.1 403 Forbidden (host_not_allowed)"));
    assert_eq!((bound.seen() + &other.seen(), rig.rules().len()), (String::new(), 5));
}

#[test]
fn plain_requests_in_a_tunnel_go_to_its_end_alone() {
    let (bound, other) = (Mock::echo(), Mock::echo());
    let rig = Rig::allowing(&[&other.host], &Egress::default());
    let value = rig.bind(&bound.host);
    let (mut tunnel, _) = rig.connect(&bound.host);
    tunnel.write_all(request(&other.url("/path"), BEARER).as_bytes()).unwrap();
    assert!(Reply::read(tunnel).is(200).body.contains(BEARER));
    assert!(
        bound.seen().starts_with("GET /path ")
            && bound.seen().contains(&value)
            && other.seen().is_empty()
    );
}

#[test]
fn an_allowed_host_is_tunnelled_untouched() {
    let (bound, allowed) = (Mock::echo(), Mock::answering(|_| b"any protocol".to_vec()));
    let rig = Rig::allowing(&[&allowed.host], &Egress::default());
    rig.bind(&bound.host);
    let (mut tunnel, _) = rig.connect(&allowed.host);
    tunnel.write_all(request("/", BEARER).as_bytes()).unwrap();
    assert_eq!(read_until(&mut tunnel, "protocol"), "any protocol");
    assert_eq!(allowed.seen(), request("/", BEARER));
}

#[test]
fn a_model_route_gets_placeholders_though_its_host_is_bound() {
    let route = Mock::echo();
    let rig =
        Rig::with(Reachable { allowed: Vec::new(), routes: vec![route.port] }, &Egress::default());
    rig.bind("127.0.0.1");
    rig.get(&route.url("/v1"), BEARER).is(200);
    let (mut tunnel, _) = rig.connect(&route.host);
    tunnel.write_all(request("/v1", BEARER).as_bytes()).unwrap();
    Reply::read(tunnel).is(200);
    assert_eq!((route.seen().matches(BEARER).count(), rig.rules().len()), (2, 0));
}

#[test]
fn a_public_name_leads_inward_only_to_an_address_that_the_owner_named() {
    let server = Mock::echo();
    let name = format!("api.example.com:{}", server.port);
    let rig = Rig::allowing(&[&name], &Egress::default());
    rig.get(&format!("http://{name}/"), "").is(403).names("private_address");
    assert!(rig.connect(&name).1.contains("403 Forbidden (private_address)"));
    rig.bind(&name);
    rig.get(&format!("http://{name}/"), BEARER).is(403).names("private_address");
    assert_eq!(server.seen(), "");

    let rig = Rig::allowing(&[&server.host], &Egress::default());
    let value = rig.bind(&name);
    rig.get(&format!("http://API.example.com.:{}/", server.port), BEARER).is(200);
    assert!(server.seen().contains(&value));
}

fn through(proxy: &Mock, credentials: &str) -> Egress {
    let url = Some(format!("http://{credentials}{}", proxy.host));
    Egress { http_proxy: url.clone(), https_proxy: url, ..Egress::default() }
}

#[test]
fn a_value_travels_in_clear_only_to_the_very_port_that_was_bound() {
    let proxy = Mock::echo();
    let rig = Rig::allowing(&[], &through(&proxy, ""));
    rig.bind("api.example.com");
    rig.get("http://api.example.com/", BEARER).is(403).names("clear_text");
    rig.get("http://api.example.com:443/", BEARER).is(403).names("clear_text");
    assert_eq!(proxy.seen(), "");

    let rig = Rig::allowing(&[], &through(&proxy, ""));
    let value = rig.bind("api.example.com:80");
    rig.get("http://api.example.com/", BEARER).is(200);
    assert!(
        proxy.seen().starts_with("GET http://api.example.com/ ") && proxy.seen().contains(&value)
    );
}

#[test]
fn the_outer_proxy_gets_its_password_and_its_refusal_is_named() {
    let (proxy, local, password) =
        (Mock::answering(|_| response("407 No", "", "")), Mock::echo(), letters(20));
    let rig = Rig::allowing(
        &["example.com", &local.host],
        &through(&proxy, &format!("user:{password}@")),
    );
    let (_, head) = rig.connect("example.com:443");
    assert!(
        head.contains("(outer_proxy)") && head.contains("407") && !head.contains(&password),
        "{head}"
    );
    rig.get("http://example.com/", "").is(407);
    assert_eq!(proxy.seen().matches(&STANDARD.encode(format!("user:{password}"))).count(), 2);

    rig.get(&local.url("/"), "").is(200);
    assert_eq!(header(&local.seen(), "proxy-authorization"), "");
}

#[test]
fn an_outer_proxy_that_cannot_be_used_is_not_gone_round() {
    let server = Mock::echo();
    let name = format!("example.com:{}", server.port);
    let egress =
        Egress { https_proxy: Some(format!("ftp://{}", server.host)), ..Egress::default() };
    assert!(
        Rig::allowing(&[&name, &server.host], &egress).connect(&name).1.contains("(outer_proxy)")
    );
    assert_eq!(server.seen(), "");
}
