//! One memory on several devices.

use super::{holds, id_of};
use crate::support::Sandbox;

fn sync(sandboxes: &[&Sandbox]) {
    for sandbox in sandboxes {
        sandbox.tacita(["sync"]).ok();
    }
}

fn restored_from(first: &Sandbox) -> Sandbox {
    let (next, [kit, remote]) = (Sandbox::empty(), ["kit.txt", "remote"].map(|it| first.path(it)));
    let (kit, remote) = (kit.to_str().unwrap(), remote.to_str().unwrap());
    next.tacita(["recovery", "restore", "--kit", kit, "--remote", remote, "--keystore", "file"])
        .ok();
    next
}

fn sorted(sandbox: &Sandbox) -> Vec<String> {
    let mut texts = sandbox.card_texts(&["list"]);
    texts.sort();
    texts
}

#[test]
fn devices_agree_on_ids_corrections_and_what_is_forgotten() {
    let first = Sandbox::new();
    first.tacita(["recovery", "kit", "--out", "kit.txt"]).ok();
    first.tacita(["remote", "add", "origin", first.path("remote").to_str().unwrap()]).ok();
    sync(&[&first]);
    let second = restored_from(&first);

    // Each makes a space of its own before it hears of the other's.
    let nine = first.add(&["Stand-up is at 9"]);
    assert_eq!(second.add(&["Stand-up is at 9"]), nine);
    let cabin = first.add(&["The cabin is at Lake Orta"]);
    first.memory(&["export", "--out", "old.jsonl"]).ok();
    first.memory(&["forget", &cabin]).ok();
    second.import("old.jsonl", first.read("old.jsonl")).ok();
    sync(&[&first, &second, &first]);
    assert_eq!([sorted(&first), sorted(&second)], [["Stand-up is at 9"]; 2]);

    let ten = first.add(&["Stand-up is at 10", "--replaces", &nine]);
    let eleven = second.add(&["Stand-up is at 11", "--replaces", &nine]);
    sync(&[&first, &second, &first]);
    let cards = first.cards(&["recall", "stand-up at 10"]);
    assert_eq!(
        (cards.len(), id_of(&cards[0]), &cards[0]["conflicts"][0]),
        (2, ten.clone(), &eleven.into())
    );

    second.memory(&["forget", &ten]).ok();
    sync(&[&second]);
    let third = restored_from(&first);
    third.import("old.jsonl", first.read("old.jsonl")).ok();
    assert_eq!(sorted(&third), ["Stand-up is at 11"]);
    assert!(!holds(&first.path("remote"), b"Stand-up"));
}
