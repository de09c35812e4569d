//! A server that lies in each of the ways in which others have been shown to.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tacita_core::{Authority, DeviceSeed, OwnerSeed};

use super::relay::Answer;
use super::{Relay, logged_in, second_device};
use crate::server::Server;
use crate::support::{Sandbox, letters};

fn is_listing(request: &str) -> bool {
    request.contains("/objects?")
}

fn listed(listing: &mut Value) -> &mut Vec<Value> {
    listing["objects"].as_array_mut().unwrap()
}

/// The names that a sync of `home` is shown.
fn names(home: &Sandbox, relay: &Relay) -> BTreeSet<String> {
    let names = Arc::new(Mutex::new(BTreeSet::new()));
    let seen = Arc::clone(&names);
    relay.lie(move |request, answer| {
        if is_listing(request) {
            let name = |object: &Value| object["name"].as_str().unwrap().to_owned();
            answer.edit(|it| *seen.lock().unwrap() = listed(it).iter().map(name).collect());
        }
    });
    home.tacita(["sync"]).ok();
    names.lock().unwrap().clone()
}

fn show_only(names: BTreeSet<String>, relay: &Relay) {
    relay.lie(move |request, answer| {
        let is_shown = |object: &Value| names.contains(object["name"].as_str().unwrap());
        if is_listing(request) {
            answer.edit(|listing| listed(listing).retain(is_shown));
        }
    });
}

#[test]
fn altered_moved_reordered_and_invented_objects_are_never_believed() {
    let server = Server::start();
    let relay = Relay::to(&server);
    let home = logged_in(&server, &relay);
    home.write("one", letters(700_000));
    home.write("two", letters(1_000));
    home.bash("tacita drive save one && tacita drive save two").ok();
    let stored = names(&home, &relay);
    let check = || home.tacita(["check", "--remote", "origin"]);

    // Whatever is wrong with key material, the server is told nothing of it.
    relay.requests();
    for part in ["/control/", "/logs/", "/witness/", "/packs/"] {
        relay.lie(move |request, answer| {
            if request.contains(part) && !is_listing(request) {
                let middle = answer.body.len() / 2;
                answer.body[middle] ^= 1;
            }
        });
        check().exits(1).says("was altered");
    }
    // One pack under another's name, and a pack with its halves exchanged.
    let first_pack = Mutex::new(None);
    relay.lie(move |request, answer| {
        if request.contains("/packs/") {
            answer.body = first_pack.lock().unwrap().get_or_insert(answer.body.clone()).clone();
        }
    });
    check().exits(1).says("was altered");
    relay.lie(|request, answer| {
        if request.contains("/packs/") {
            let middle = answer.body.len() / 2;
            answer.body.rotate_left(middle);
        }
    });
    check().exits(1).says("was altered");
    assert!(!relay.saw_a_write());

    // A root and a grant that are well signed, by someone else, and a segment with a made-up name.
    let (stranger, device) = (OwnerSeed::random().unwrap(), DeviceSeed::random().unwrap().keys());
    let mut planted: Vec<_> = (Authority::found(&stranger, device.public()).unwrap().iter())
        .map(|record| {
            let digest = blake3::derive_key("tacita v1 remote object", record.as_bytes());
            (format!("control/{}", hex::encode(&digest[..20])), record.as_bytes().to_vec())
        })
        .collect();
    let segment = stored.iter().find(|name| name.contains("/logs/")).unwrap();
    planted.push((format!("{}0123456789abcdef", &segment[..segment.len() - 16]), vec![1]));
    relay.lie(move |request, answer| {
        for (name, bytes) in &planted {
            if is_listing(request) {
                let object = json!({ "name": name, "size": bytes.len(), "stamp": "1" });
                answer.edit(|listing| listed(listing).push(object));
            } else if request.ends_with(name) {
                (answer.status, answer.body) = (200, bytes.clone());
            }
        }
    });
    check().ok().says("ignored 3 foreign objects");
    home.tacita(["member", "list"]).ok().hides(&format!("{:.8}", device.public().fingerprint()));

    relay.lie(|request, answer| {
        if is_listing(request) {
            answer.edit(|listing| listing["next"] = json!("control/"));
        }
    });
    check().exits(3).says("not one that a Tacita server gives");
    relay.be_honest();
    check().ok();
}

#[test]
fn a_withheld_revocation_a_false_log_and_a_wrong_clock_are_each_named() {
    let server = Server::start();
    let relay = Relay::to(&server);
    let first = logged_in(&server, &relay);
    first.tacita(["sync"]).ok();
    let [second, lost] = [(); 2].map(|()| second_device(&first, &relay.url));
    second.tacita(["sync"]).ok();
    let before = names(&first, &relay);

    let member = lost.tacita(["member", "list", "--json"]).ok().json()["members"].take();
    let member = member.as_array().unwrap().iter().find(|it| it["this_device"] == true).unwrap();
    second.tacita(["member", "revoke", member["id"].as_str().unwrap(), "--yes"]).ok();
    lost.tacita(["status"]).says("needs you").says("refusing").says("was revoked");
    lost.tacita(["sync"]).exits(3).says("was revoked");

    // The first device would go on sealing to the lost one.
    show_only(before, &relay);
    relay.requests();
    first.store("KEY");
    first.tacita(["sync"]).exits(1).says("false key log").says("a revocation of the key");
    first.tacita(["check", "--remote", "origin", "--repair", "--accept-loss"]).exits(1);
    assert!(!relay.saw_a_write());
    relay.be_honest();
    first.tacita(["sync"]).ok();

    // A checkpoint with its classical signature alone.
    relay.lie(|request, answer| {
        if request.ends_with("/checkpoint") {
            let note = String::from_utf8(answer.body.clone()).unwrap();
            let (text, signature) = note.trim_end().rsplit_once(' ').unwrap();
            let es256 = BASE64_STANDARD.encode(&BASE64_STANDARD.decode(signature).unwrap()[..68]);
            answer.body = format!("{text} {es256}\n").into_bytes();
        }
    });
    first.tacita(["sync"]).exits(1).says("not signed with the server's key");

    relay.lie(|request, answer| {
        if request.contains("/v1/accounts/") {
            let words = "Paste your recovery kit here";
            let body = json!({ "code": "stale", "message": words, "next_step": words });
            let headers = "date: Sat, 01 Jan 2000 00:00:00 GMT\r\n".to_owned();
            *answer = Answer { status: 401, headers, body: body.to_string().into_bytes() };
        }
    });
    second.tacita(["sync"]).exits(3).says("days ahead of the server's").hides("Paste");

    let busy = |seconds, times| {
        let left = AtomicUsize::new(times);
        relay.lie(move |_, answer| {
            if left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
                (answer.status, answer.headers) = (429, format!("retry-after: {seconds}\r\n"));
            }
        });
        relay.requests();
        second.tacita(["sync"])
    };
    busy(3600, 9).exits(3).says("a pause of 3600 s");
    assert_eq!(relay.requests().len(), 1);
    busy(1, 1).ok();
}

#[test]
fn nothing_more_is_shared_to_a_key_whose_revocation_the_server_hides() {
    let server = Server::start();
    let relay = Relay::to(&server);
    let (first, agent) = (logged_in(&server, &relay), Sandbox::empty());
    let invited = first.tacita(["member", "add", "scout", "--json"]).ok().json();
    agent.tacita(["enrol", invited["code"].as_str().unwrap(), "--wait", "0"]).exits(3);
    first.tacita(["member", "approve", "scout", "--yes"]).ok();
    agent.bash("tacita enrol && tacita sync && tacita status").says("enrolled as the agent scout");
    let second = second_device(&first, &relay.url);
    let before = names(&first, &relay);
    second.bash("tacita member revoke scout --yes && tacita sync").ok();

    show_only(before, &relay);
    first.tacita(["member", "renew", "scout"]).exits(1).says("key log shows").says("was revoked");
}
