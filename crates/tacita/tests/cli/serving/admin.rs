//! `tacita server admin`, while the server runs.

use std::fs;

use serde_json::json;

use super::owner::{Owner, get};
use crate::server::Server;
use crate::support::Sandbox;

#[test]
fn an_invitation_carries_its_terms_until_it_is_used_or_withdrawn() {
    let server = Server::start();
    server.admin(["invitations"]).ok().says("No invitation");
    let terms = ["--quota", " 1.5 GiB", "--valid", "2 Weeks", "--ends", "30 June 2090"];
    let code = server.admin(["invite"].into_iter().chain(terms)).ok().stdout;
    let spare = server.admin(["invite", "--json"]).ok().json();
    server.admin(["invitations"]).ok().says("1.50 GiB").says("2090-06-30 23:59").hides(code.trim());

    let (id, late) = (spare["id"].as_str().unwrap(), Owner::new(&server.url));
    server.admin(["withdraw", id]).ok();
    server.admin(["withdraw", id]).exits(2).says("no such open invitation");
    let refused = late.send(&server.url, &late.login(spare["code"].as_str().unwrap())).unwrap();
    assert_eq!(refused.json()["code"], "bad_invitation");

    let owner = Owner::admitted(&server.url, &code);
    assert_eq!(server.admin(["invitations", "--json"]).ok().json(), json!({ "invitations": [] }));
    let account = &server.admin(["accounts", "--json"]).ok().json()["accounts"][0];
    assert_eq!(account["account"], owner.account.to_string());
    assert_eq!(account["quota"], 3 << 29);
    assert_eq!(account["deletes"], "2090-07-30T23:59:59Z");
}

#[test]
fn quotas_and_end_dates_hold_at_once() {
    let server = Server::start();
    let owner = Owner::admitted(&server.url, &server.invite());
    let account = format!("{:.8}", owner.account.to_string());
    let store = || owner.send(&server.url, &owner.new_pack(100_000).1).unwrap();

    for (typed, bytes) in [("2G", 2_u64 << 30), ("2gb", 2_000_000_000), ("0", 0), ("90 kB", 90_000)]
    {
        assert_eq!(server.admin(["quota", &account, typed, "--json"]).ok().json()["quota"], bytes);
    }
    assert_eq!(store().json()["code"], "over_quota");
    server.admin(["quota", &account.to_uppercase(), "None"]).ok();
    store().ok();

    server.admin(["end", &account, "now"]).exits(2).says("deleted for good").says("--yes");
    server.admin(["end", &account, "now", "--keep", "6d", "--yes"]).exits(2).says("7 days");
    store().ok();
    server.admin(["end", &account, "2020-01-31", "--yes"]).ok().says("2020-01-31 23:59");
    assert_eq!(store().json()["code"], "read_only");
    owner.send(&server.url, &owner.list_packs()).unwrap().ok();
    server.admin(["end", &account, "never"]).ok();
    store().ok();

    for (arguments, cause) in [
        (["quota", &account, "lots"], "write a size"),
        (["quota", &account, "1e30"], "write a size"),
        (["quota", "nobody", "1G"], "names no account"),
        (["end", &account, "01/02/2031"], "year first"),
        (["invite", "--valid", "7"], "length of time"),
        (["invite", "--ends", "2020-01-31"], "ended already"),
    ] {
        server.admin(arguments).exits(2).says(cause);
    }
}

#[test]
fn the_checkpoint_is_written_for_publishing() {
    let (server, site) = (Server::start(), Sandbox::empty());
    let file = site.write("checkpoint", "the one before");
    Owner::admitted(&server.url, &server.invite());
    server.admin(["checkpoint", "--out", file.to_str().unwrap()]).ok();
    let signed_text = |note: &str| note.split_once("\n\n").unwrap().0.to_owned();
    let served = get(&server.url, "/v1/log/checkpoint").ok().text();
    assert_eq!(signed_text(&fs::read_to_string(file).unwrap()), signed_text(&served));
}

#[test]
fn a_wrong_folder_is_not_taken_for_an_empty_server() {
    let operator = Sandbox::empty();
    operator
        .tacita(["server", "admin", "accounts", "--data", "typo"])
        .exits(2)
        .says("same `--data`");
    assert!(!operator.path("typo").exists());
    operator.tacita(["server", "admin", "invite", "--data", "new"]).ok().says("new database");
    operator.tacita(["server", "--data", "new", "admin", "invitations"]).ok().says("VALID UNTIL");
}
