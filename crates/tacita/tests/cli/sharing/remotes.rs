//! The same through a server and through a bucket.

use super::{approve, fetch, json, owner, run, save, share, sync, text};
use crate::server::Server;
use crate::services::Minio;
use crate::support::{Ran, Sandbox, TACITA, finish};

/// `with_access` runs a command that needs the remote's credentials.
fn walk(alice: &Sandbox, bob: &Sandbox, with_access: impl Fn(&Sandbox, &str) -> Ran) {
    alice.store("shop/KEY");
    save(alice, "Plans/a.txt", "one").ok();
    run(alice, "memory add nine").ok();
    // Three codes are open at once.
    let offers = ["project share shop --write", "drive share Plans --write", "pair"];
    for offered in offers.map(|offer| json(alice, &format!("{offer} --with bob"))) {
        let accept = format!("share accept {} --wait 0 --json", text(&offered["code"]));
        approve(alice, &offered, &with_access(bob, &accept).ok().json());
    }
    sync(&[bob]);
    assert_eq!(fetch(bob, "Shared/Plans/a.txt"), "one");
    run(bob, "memory list").ok().says("nine");
    let value = bob.store("shop/KEY");
    save(bob, "Shared/Plans/a.txt", "two").ok();
    sync(&[bob, alice]);
    assert_eq!(
        (alice.value_of("{{SECRET:shop/KEY}}"), fetch(alice, "Plans/a.txt")),
        (value.clone(), "two".into())
    );

    let receive =
        format!("memory receive {} --yes", text(&json(alice, "memory send --all")["link"]));
    with_access(bob, &receive).ok().says("Added 1 card");
    with_access(bob, &receive).exits(3).says("has been used");

    run(alice, "project unshare shop --yes").ok().says("rotate them: shop/KEY");
    let later = alice.store("shop/KEY");
    sync(&[alice]);
    run(bob, "sync").ok().says("has ended the share shop").says("share Shared/Plans is in step");
    assert_eq!(bob.scrub(&format!("{value} {later}")), format!("{{{{SECRET:shop/KEY}}}} {later}"));
}

#[test]
fn a_guest_needs_no_account_on_the_server() {
    let (mut server, alice, bob) = (Server::start(), owner(), owner());
    server.login(&alice);
    walk(&alice, &bob, run);
    let link = json(&alice, "memory send --all");
    assert!(text(&link["link"]).starts_with(&format!("{}/#/receive/", server.url)));

    // The owner's other remotes serve a guest too.
    run(&alice, "remote add usb remote").ok();
    share(&alice, "project share shop --remote usb", &bob, "");
    server.stop();
    let folder = alice.path("remote");
    run(&bob, &format!("share remote Shared/Plans {}", folder.display())).ok();
    run(&bob, "secret list").ok().says("{{SECRET:shop/KEY}}");
}

#[test]
#[ignore = "needs MinIO"]
fn a_guest_reaches_a_bucket_with_credentials_of_its_own() {
    let (minio, alice, bob) = (Minio::start(), owner(), owner());
    let with_access = |home: &Sandbox, line: &str| {
        finish(home.command(TACITA).envs(minio.variables()).args(line.split(' ')), "")
    };
    with_access(&alice, "remote add s3 s3://tacita/shared").ok();
    walk(&alice, &bob, with_access);
}
