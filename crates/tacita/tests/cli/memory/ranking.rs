//! The ranking as a user meets it. `crates/recall` tests each rule.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn imported_notes_are_found_in_any_script_and_bring_no_neighbour_along() {
    let notes = [
        "每天早上用cron备份数据库",
        "Zoë lives in Besançon",
        "nas-01 holds the photos",
        "Backups go to nas-02",
        "We rebooted the nas, 02 May",
    ];
    let sandbox = Sandbox::new();
    sandbox.import_texts(notes);
    for (query, found) in [("cron", 0), ("备份", 0), ("库", 0), ("BESANCON", 1), ("zoe\u{308}", 1)]
    {
        assert_eq!(sandbox.card_texts(&["recall", query]), [notes[found]], "{query}");
    }
    assert_eq!(sandbox.card_texts(&["recall", "nas-02"]), [notes[3], notes[4], notes[2]]);
    assert!(sandbox.cards(&["recall", "where is the zebra?"]).is_empty());
}

#[test]
fn an_imported_dialogue_keeps_its_order_and_dates() {
    let turns = [
        ("2024-03-25T10:00:00Z", "user: Which database should the shop use?"),
        ("2024-03-25T10:00:00Z", "assistant: Postgres."),
        ("2024-08-01T10:00:00Z", "user: The blog is slow."),
    ];
    let sandbox = Sandbox::new();
    let lines =
        turns.map(|(time, text)| format!("{}\n", json!({"text": text, "created_at": time})));
    sandbox.import("chat.jsonl", lines.concat()).ok();
    assert_eq!(sandbox.card_texts(&["recall", "shop database"]), [turns[0].1, turns[1].1]);
    assert_eq!(sandbox.card_texts(&["recall", "what happened on 1 August 2024?"]), [turns[2].1]);
}
