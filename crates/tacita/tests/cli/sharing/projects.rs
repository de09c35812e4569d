//! `project share`, and personal overrides.

use serde_json::json;

use super::{json, owner, owner_with_remote, run, secret, share, sync, text};
use crate::support::{Sandbox, letters};

const KEY: &str = "{{SECRET:shop/KEY}}";

#[test]
fn a_project_is_used_changed_overridden_and_lists_what_to_rotate() {
    let (alice, bob, carol) = (owner_with_remote(), owner(), owner());
    let (former, other) = (alice.store("shop/KEY"), alice.store("bank/KEY"));
    alice.store("shop/GONE");
    run(&alice, "secret rm shop/GONE").ok();
    let value = letters(40);
    alice.write("value", &value);
    let from_file = format!("cat {}", alice.path("value").display());
    alice
        .tacita([
            "secret",
            "set",
            "shop/KEY",
            "--host",
            "api.example.com",
            "--from-command",
            &from_file,
        ])
        .ok();
    alice
        .pipe(["secret", "import", "-", "--project", "shop"], "NODE_OPTIONS=--inspect\nPORT=80")
        .ok();
    let carols = carol.store("shop/KEY");
    run(&alice, "project share nothing").exits(2).says("has no secrets");
    run(&alice, "project share shop --with bob --write").ok().says("not shared: shop/NODE_OPTIONS");
    share(&alice, "project share shop --with bob --write", &bob, "");
    share(&alice, "project share shop --with carol", &carol, "");

    run(&bob, "project link shop").ok();
    let seen = bob.tacita(["run", "--shell", "echo $KEY $PORT $NODE_OPTIONS"]).ok();
    assert_eq!(seen.stdout, format!("{KEY} 80\n"));
    assert_eq!(bob.scrub(&format!("{value} {former} {other}")), format!("{KEY} {former} {other}"));
    run(&bob, "secret list").ok().says("api.example.com").hides("bank");
    run(&bob, "secret history GONE").exits(2);
    run(&bob, "secret refresh").hides("KEY");
    assert_eq!((carol.value_of(KEY), carol.value_of("{{SECRET:shop-2/KEY}}")), (carols, value));
    carol.pipe(["secret", "set", "shop-2/KEY"], letters(40)).exits(3).says("--personal");
    run(&carol, "project share shop-2").exits(2).says("no remote");

    let refreshed = letters(40);
    alice.write("value", &refreshed);
    run(&alice, "secret refresh shop/KEY").ok();
    sync(&[&alice, &bob]);
    assert_eq!(bob.value_of(KEY), refreshed);
    run(&bob, "secret set KEY --keep-value --host other.example.com")
        .exits(3)
        .says("only the owner");
    bob.pipe(["secret", "set", "LD_PRELOAD"], "/tmp/library.so").exits(3);
    let (rotated, added) = (bob.store("KEY"), bob.store("TOKEN"));
    sync(&[&bob]);
    run(&alice, "sync").ok().says("changed: shop/KEY").says("new: shop/TOKEN");
    assert_eq!(
        (alice.value_of(KEY), alice.value_of("{{SECRET:shop/TOKEN}}")),
        (rotated.clone(), added)
    );
    assert_eq!(secret(&alice, "shop/KEY")["hosts"], json!(["api.example.com"]));
    run(&alice, "secret history shop/KEY").ok().says("by bob").hides("conflict");

    let [bobs, alices] = [&bob, &alice].map(|home| {
        home.pipe(["secret", "set", "shop/KEY", "--personal"], letters(40)).ok();
        // With an override in place, a forgotten flag shares nothing.
        home.store("shop/KEY")
    });
    sync(&[&bob, &alice, &bob]);
    assert_eq!((bob.value_of(KEY), alice.value_of(KEY)), (bobs.clone(), alices.clone()));
    assert_eq!(alice.scrub(&format!("{bobs} {rotated}")), format!("{bobs} {KEY}"));
    assert_eq!(bob.scrub(&format!("{alices} {rotated}")), format!("{alices} {KEY}"));
    run(&alice, "secret rm shop/KEY").ok();
    assert_eq!(alice.value_of(KEY), rotated);
    run(&alice, "secret set shop/KEY --keep-value --host other.example.com").ok();
    run(&alice, "secret rm shop/TOKEN").ok();
    sync(&[&alice]);
    run(&bob, "sync").ok().says("now bound to other.example.com: shop/KEY");
    assert_eq!(secret(&bob, "KEY")["hosts"], json!(["api.example.com"]));

    assert_eq!(
        json(&alice, "member revoke bob --yes")["rotate"],
        json!(["shop/KEY", "shop/TOKEN"])
    );
    let later = alice.store("shop/KEY");
    sync(&[&alice, &bob, &carol]);
    assert_eq!(carol.value_of("{{SECRET:shop-2/KEY}}"), later);
    assert_eq!(bob.scrub(&format!("{later} {rotated}")), format!("{later} {KEY}"));
    assert_eq!(bob.value_of(KEY), bobs);
    run(&bob, "secret placeholder PORT").exits(2);
    run(&alice, "project unshare shop --yes").ok().says("rotate them: shop/KEY, shop/TOKEN");
}

#[test]
fn an_enrolled_agent_goes_on_with_what_a_guest_has_rotated() {
    let (alice, bob, agent) = (owner_with_remote(), owner(), Sandbox::empty());
    alice.store("shop/KEY");
    let code = json(&alice, "member add scout --project shop")["code"].clone();
    run(&agent, &format!("enrol {} --keystore file --wait 0", text(&code))).exits(3);
    run(&alice, "member approve scout --yes").ok();
    run(&agent, "enrol").ok();
    share(&alice, "project share shop --write", &bob, "");
    let rotated = bob.store("shop/KEY");
    sync(&[&bob, &agent]);
    assert_eq!(agent.value_of(KEY), rotated);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs user namespaces and curl"]
fn another_owners_hosts_open_a_sandbox_only_in_a_linked_folder() {
    use std::io::{BufRead, BufReader, Write};

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (host, value) = (listener.local_addr().unwrap(), letters(40));
    let (alice, bob) = (owner_with_remote(), owner());
    alice.pipe(["secret", "set", "shop/KEY", "--host", &host.to_string()], &value).ok();
    share(&alice, "project share shop", &bob, "");
    let serving = std::thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        let lines = BufReader::new(&client).lines().map(Result::unwrap);
        let head: String = lines.take_while(|line| !line.is_empty()).collect();
        client.write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        head
    });
    let script =
        format!("curl -s -o /dev/null -w '%{{http_code}}' -H 'X-Key: {KEY}' http://{host}/");
    let status = || bob.tacita(["wrap", "--", "sh", "-c", &script]).ok().stdout;
    assert_eq!(status(), "403");
    run(&bob, "project link shop").ok();
    assert_eq!(status(), "204");
    assert!(serving.join().unwrap().contains(&value));
}
