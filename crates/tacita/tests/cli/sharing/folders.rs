//! `drive share`

use super::{fetch, files, json, owner, owner_with_remote, run, save, share, sync, text};
use crate::recovery::{lose_home, restore};
use crate::support::letters;

#[test]
fn a_folder_is_read_then_written_restored_with_its_guest_and_closed_again() {
    let (alice, bob) = (owner_with_remote(), owner_with_remote());
    for (path, content) in
        [("Work/Plans/a.txt", "draft"), ("Work/Plans/a.txt", "one"), ("Work/pay.txt", "private")]
    {
        save(&alice, path, content).ok();
    }
    run(&alice, "drive share Work/pay.txt").exits(2).says("is no folder");
    run(&alice, "--agent bot drive share Work/Plans").exits(3);
    share(&alice, "drive share Work/Plans --with bob", &bob, "");
    run(&alice, "drive share Work").exits(2).says("the shared folder Work/Plans");
    run(&alice, "drive rm Work --recursive").exits(2).says("the shared folder Work/Plans");

    assert_eq!(files(&bob), ["Shared/Plans/a.txt"]);
    assert_eq!(fetch(&bob, "Shared/Plans/a.txt"), "one");
    let versions = |home, path| json(home, &format!("drive versions {path}"))["versions"].clone();
    assert_eq!(versions(&bob, "Shared/Plans/a.txt").as_array().unwrap().len(), 1);
    let first = versions(&alice, "Work/Plans/a.txt").as_array().unwrap().last().unwrap().clone();
    assert_eq!(
        fetch(&alice, &format!("Work/Plans/a.txt --version {}", text(&first["version"]))),
        "draft"
    );
    save(&bob, "Shared/Plans/b.txt", "mine").exits(3).says("can only be read");
    run(&bob, "--agent bot drive list").ok().hides("Plans");

    // A second share of the folder takes the place of the first.
    run(&bob, "drive mv Shared/Plans Team").ok();
    share(&alice, "drive share Work/Plans --with bob --write", &bob, "");
    let large = letters(600_000);
    save(&bob, "notes.txt", &large).ok();
    run(&bob, "drive mv notes.txt Team").ok();
    save(&bob, "Team/a.txt", "two").ok();
    run(&bob, "drive rm Team/a.txt --purge --yes").exits(3);
    run(&alice, "drive mv Work/Plans Plans").ok();
    sync(&[&bob, &alice]);
    assert_eq!(files(&alice), ["Plans/a.txt", "Plans/notes.txt", "Work/pay.txt"]);
    assert_eq!(
        (fetch(&alice, "Plans/a.txt"), fetch(&alice, "Plans/notes.txt")),
        ("two".into(), large)
    );
    assert_eq!(versions(&alice, "Plans/a.txt")[0]["device"], "bob");

    run(&bob, "recovery kit --out kit").ok();
    sync(&[&bob]);
    lose_home(&bob);
    restore(&bob, "kit", "remote").ok();
    run(&bob, "drive rm Team/notes.txt").ok();
    sync(&[&bob, &alice]);
    assert_eq!(files(&alice), ["Plans/a.txt", "Work/pay.txt"]);
    run(&alice, "drive rm Plans/notes.txt --purge --yes").ok();
    run(&alice, "snapshot prune").ok().says("bob");
    sync(&[&alice, &bob, &alice]);
    run(&alice, "status").hides("waits for");
    run(&alice, "check --remote usb").ok();

    run(&alice, "drive unshare Plans --from bob").exits(2).says("--yes");
    assert_eq!(
        json(&alice, "drive unshare Plans --from bob --yes")["revoked"].as_array().unwrap().len(),
        2
    );
    save(&alice, "Plans/later.txt", "closed").ok();
    sync(&[&alice]);
    run(&bob, "sync").ok().says("has ended the share Team");
    assert_eq!(files(&bob), ["Team/a.txt"]);
    save(&bob, "Team/a.txt", "three").exits(3);
    run(&bob, "check").ok();
    bob.bash(r#"find "$TACITA_HOME"/shares -type f -path '*packs*' -exec truncate -s 99 {} +"#)
        .ok();
    run(&bob, "check").exits(1).says("copy of the share Team");
    run(&bob, "share leave Team --yes").ok();
    assert!(files(&bob).is_empty());
    assert_eq!(bob.home().join("shares").read_dir().unwrap().count(), 0);
}

#[test]
fn what_another_device_saved_unawares_reaches_the_guests() {
    let (alice, laptop, bob) = (owner_with_remote(), crate::support::Sandbox::empty(), owner());
    save(&alice, "Plans/a.txt", "one").ok();
    alice.store("shop/KEY");
    run(&alice, "recovery kit --out kit").ok();
    sync(&[&alice]);
    let path = |name| alice.path(name).to_str().unwrap().to_owned();
    restore(&laptop, &path("kit"), &path("remote")).ok();

    share(&alice, "drive share Plans", &bob, " --as Plans");
    share(&alice, "project share shop", &bob, "");
    save(&laptop, "Plans/b.txt", "two").ok();
    let value = laptop.store("shop/KEY");
    sync(&[&laptop, &alice, &bob]);
    assert_eq!(files(&bob), ["Plans/a.txt", "Plans/b.txt"]);
    assert_eq!(files(&alice), files(&bob));
    assert_eq!(bob.value_of("{{SECRET:shop/KEY}}"), value);
    run(&alice, "secret list").ok().hides("at once");
}
