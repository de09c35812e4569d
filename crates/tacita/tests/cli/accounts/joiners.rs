//! What a server can do with the drops of those who join, and of links.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use tacita_api::join::{JoinCode, JoinRequest};
use tacita_store::DeviceSeed;

use super::{Relay, logged_in};
use crate::server::Server;
use crate::support::Sandbox;

#[test]
fn a_server_can_neither_put_its_keys_into_a_request_nor_read_a_link() {
    let server = Server::start();
    let relay = Relay::to(&server);
    let (owner, agent, guest) = (logged_in(&server, &relay), Sandbox::empty(), Sandbox::new());
    owner.tacita(["memory", "add", "The gate code is under the mat."]).ok();
    for (offer, joiner, ask) in [
        (&["member", "add", "it", "--json"][..], &agent, "enrol"),
        (&["pair", "--with", "it", "--json"], &guest, "pair"),
    ] {
        let offered = owner.tacita(offer).ok().json();
        let (name, text) = (offered["member"].as_str().unwrap_or("it"), offered["code"].as_str());
        let text = text.unwrap();
        joiner.tacita([ask, text, "--wait", "0"]).says("number");

        // It knows all of the code but the secret.
        let JoinCode { owner: root, role, expires, address, .. } = JoinCode::parse(text).unwrap();
        let keys = DeviceSeed::random().unwrap().keys().public().clone();
        let guess = JoinCode::new(root, role, expires, &address).unwrap();
        let forged = JoinRequest { keys, machine: "shed".into() }.seal(&guess).unwrap();
        relay.lie(move |request, answer| {
            if request.ends_with("/open") {
                answer.body.clone_from(&forged);
            }
        });
        owner.tacita(["member", "approve", name, "--yes"]).exits(1).says("no sound request");
        relay.be_honest();
        assert!(!relay.has_heard(text));
    }
    let members = owner.tacita(["member", "list", "--json"]).ok().json()["members"].take();
    assert_eq!(members.as_array().unwrap().len(), 1);

    let sent = owner.tacita(["memory", "send", "--all", "--json"]).ok().json();
    let link = sent["link"].as_str().unwrap();
    guest.tacita(["memory", "receive", link, "--yes"]).ok().says("under the mat");
    let letters = link.rsplit('/').next().unwrap();
    let key = BASE64_URL_SAFE_NO_PAD.decode(letters).unwrap();
    assert!(relay.has_heard("/v1/drops/"));
    for secret in [letters.as_bytes(), &key, hex::encode(&key).as_bytes(), b"under the mat"] {
        assert!(!relay.has_heard(secret));
    }
}
