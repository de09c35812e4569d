//! Adding, correcting, finding and forgetting.

use serde_json::json;

use super::{holds, id_of};
use crate::support::Sandbox;

#[test]
fn a_card_comes_back_whole_after_a_restart_and_leaves_no_word_on_disk() {
    let sandbox = Sandbox::new();
    let text = "The zeppelin hangar opens at 06:30";
    let id =
        sandbox.add(&[text, "--title", "## Quokka  hours", "--tag", "#Wombat Care", "--public"]);
    sandbox.add(&["Ravi is vegetarian"]);
    sandbox.tacita(["daemon", "stop"]).ok();

    let cards = sandbox.cards(&["recall", "when does the hangar open, aardvark?"]);
    let [card] = cards.as_slice() else { panic!("{cards:?}") };
    let expected = json!({
        "id": id, "ref": null, "title": "Quokka hours", "text": text, "tags": ["wombat-care"],
        "trust": "operator", "flagged": false, "created_at": card["created_at"], "score": card["score"],
        "visibility": "public",
    });
    assert_eq!(*card, expected);
    assert!(card["score"].as_f64().unwrap() > 0.0);
    assert_eq!(sandbox.cards(&["list"])[1]["title"], "Ravi is vegetarian");
    sandbox.tacita(["memory", "recall", "quokka"]).ok().says(text).says(&id);
    for word in ["zeppelin", "Quokka", "wombat", "aardvark", &id] {
        assert!(!holds(&sandbox.home(), word.as_bytes()), "{word}");
    }
}

#[test]
fn copies_collapse_and_facts_that_differ_at_all_do_not() {
    let sandbox = Sandbox::new();
    let id = sandbox.add(&["Zo\u{eb} is vegetarian"]);
    for copy in
        ["Zo\u{eb} is vegetarian", " Zo\u{eb} is vegetarian\r\n", "Zoe\u{308} is vegetarian"]
    {
        assert_eq!(sandbox.add(&[copy]), id);
    }
    assert_eq!(sandbox.add(&["Zo\u{eb} is vegetarian", "--tag", "food"]), id);
    assert_eq!(sandbox.cards(&["list"])[0]["tags"], json!(["food"]));

    let near = [
        "Zoe is vegetarian",
        "zo\u{eb} is vegetarian",
        "Zo\u{eb} is vegetarian?",
        "Dose 1.5",
        "Dose 15",
    ];
    sandbox.import_texts(near.iter().cycle().take(50));
    sandbox.import_texts(near);
    assert_eq!(sandbox.card_texts(&["list"])[1..], near);
    assert_ne!(Sandbox::new().add(&["Zo\u{eb} is vegetarian"]), id, "ids are keyed");
}

#[test]
fn a_correction_replaces_its_card_and_can_be_taken_back() {
    let sandbox = Sandbox::new();
    let nine = sandbox.add(&["Stand-up is at 9", "--tag", "team"]);
    let ten = sandbox.add(&["Stand-up is at 10", "--replaces", &nine[..8]]);
    sandbox.import_texts(["Stand-up is at 9"]);
    assert_eq!(sandbox.card_texts(&["recall", "stand-up", "--tag", "team"]), ["Stand-up is at 10"]);
    sandbox.memory(&["add", "Stand-up is at 8", "--replaces", &nine]).exits(2).says("no card");

    assert_eq!(id_of(&sandbox.memory(&["edit", &ten, "--title", "Daily"]).ok().json()), ten);
    let eleven = id_of(&sandbox.memory(&["edit", &ten, "Stand-up is at 11"]).ok().json());
    assert_eq!(sandbox.cards(&["list"])[0]["title"], "Daily");
    assert_eq!(sandbox.cards(&["list", "--withdrawn"])[1]["replaced_by"], eleven);

    assert_eq!(sandbox.add(&["Stand-up is at 9", "--replaces", &eleven]), nine);
    sandbox.memory(&["restore", &ten]).ok();
    sandbox.tacita(["daemon", "stop"]).ok();
    assert_eq!(sandbox.card_texts(&["list"]), ["Stand-up is at 9", "Stand-up is at 10"]);
}

#[test]
fn forgetting_takes_every_version_and_outlasts_imports_but_not_the_owner() {
    let sandbox = Sandbox::new();
    sandbox.import("notes.md", "The cabin is at Lake Orta.").ok();
    let first = id_of(&sandbox.cards(&["list"])[0]);
    sandbox.add(&["Ravi is vegetarian"]);
    sandbox.memory(&["export", "--out", "older.jsonl"]).ok();
    let second = sandbox.add(&["The cabin is at Lake Iseo.", "--replaces", &first]);
    sandbox.memory(&["export", "--out", "old.jsonl"]).ok();
    sandbox.memory(&["export", "--out", "old.jsonl"]).exits(2);

    for _ in 0..2 {
        sandbox.memory(&["forget", &second]).ok();
        for file in ["old.jsonl", "older.jsonl", "notes.md"] {
            let imported = sandbox.memory(&["import", file]).ok().json();
            assert_eq!(
                (&imported["added"], &imported["forgotten"]),
                (&json!(0), &json!(1)),
                "{file}"
            );
        }
        assert_eq!(sandbox.card_texts(&["list"]), ["Ravi is vegetarian"]);
        assert!(sandbox.cards(&["recall", "cabin"]).is_empty());
        assert!(sandbox.cards(&["list", "--withdrawn"]).is_empty());
        sandbox.memory(&["restore", &first]).exits(2);
        sandbox.tacita(["daemon", "stop"]).ok();
    }
    sandbox
        .memory(&["add", "The cabin is at Lake Iseo.", "--agent", "helper"])
        .exits(1)
        .says("forgotten");
    assert_eq!(sandbox.add(&["The cabin is at Lake Iseo."]), second);
    assert_eq!(sandbox.card_texts(&["recall", "cabin"]), ["The cabin is at Lake Iseo."]);
    sandbox.memory(&["forget", &"0".repeat(24)]).exits(2).says("no card");
}

#[test]
fn filters_narrow_by_tag_trust_and_date() {
    let sandbox = Sandbox::new();
    let lines = [
        json!({"text": "backup A", "tags": ["ops", "nas"], "created_at": "2024-03-01T10:00:00Z"}),
        json!({"text": "backup B", "tags": ["ops"], "created_at": "2024-03-14T23:59:00Z", "trust": "agent"}),
        json!({"text": "backup C", "created_at": "2024-03-15T00:00:00Z", "trust": "operator"}),
    ];
    sandbox.import("cards.jsonl", lines.map(|line| line.to_string()).join("\n")).ok();
    let cases: [(&[&str], &str); 6] = [
        (&["--tag", "OPS"], "AB"),
        (&["--tag", "ops", "--tag", "nas"], "A"),
        (&["--trust", "external"], "A"),
        (&["--trust", "agent,operator"], "BC"),
        (&["--until", "2024-03-14"], "AB"),
        (&["--since", "14 March 2024", "--tag", "ops"], "B"),
    ];
    for (flags, expected) in cases {
        let mut found = sandbox.card_texts(&[&["recall", "backup"], flags].concat());
        found.sort();
        assert_eq!(found.concat().replace("backup ", ""), expected, "{flags:?}");
    }
    assert_eq!(sandbox.card_texts(&["list", "--since", "2024-03-15"]), ["backup C"]);
    assert_eq!(sandbox.cards(&["recall", "backup", "-k", "2"]).len(), 2);
    sandbox.memory(&["list", "--since", "01/02/2024"]).exits(2).says("year first");
}

#[test]
fn limits_are_named() {
    let sandbox = Sandbox::new();
    sandbox.add(&[&"é".repeat(1500)]);
    sandbox.memory(&["add", &"é".repeat(1501)]).exits(2).says("1500");
    sandbox.memory(&["add", " \u{200b}\n"]).exits(2).says("no text");
    sandbox
        .memory(&["add", "x", "--tag=a", "--tag=b", "--tag=c", "--tag=d"])
        .exits(2)
        .says("3 tags");
    sandbox.memory(&["recall", "  "]).exits(2).says("query is empty");
    sandbox.memory(&["recall", &"word ".repeat(2001)]).exits(2).says("10000");
    assert!(sandbox.cards(&["recall", "-\"(*"]).is_empty());
    assert_eq!(sandbox.cards(&["list"]).len(), 1);
}
