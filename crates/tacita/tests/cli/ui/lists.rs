//! Long lists, and what is summed from them.

use serde_json::{Value, json};

use super::{Ui, json};
use crate::support::{Sandbox, letters};

/// Every part of a list, joined.
fn all(ui: &Ui, call: &str, wanted: Value) -> Vec<Value> {
    let (mut items, mut from) = (Vec::new(), Value::Null);
    loop {
        let mut part = ui.call(call, json!({ "wanted": wanted, "from": from }));
        items.append(part["items"].as_array_mut().unwrap());
        from = part["next"].take();
        if from.is_null() {
            return items;
        }
    }
}

#[test]
fn cards_come_newest_first_with_where_they_stand() {
    let sandbox = Sandbox::new();
    let line = |number: usize| {
        let (tag, time) =
            (["even", "odd"][number % 2], format!("{}-01-01T00:00:00Z", 1990 + number / 10));
        json!({ "text": format!("Crate {number} is Blue."), "tags": [tag], "created_at": time })
            .to_string()
            + "\n"
    };
    sandbox.write("cards.jsonl", String::from_iter((0..250).map(line)));
    sandbox.tacita(["memory", "import", "cards.jsonl"]).ok();
    sandbox.tacita(["remote", "add", "usb", sandbox.path("usb").to_str().unwrap()]).ok();
    sandbox.tacita(["sync"]).ok();
    sandbox.tacita(["config", "set", "sync_minutes", "off"]).ok();
    let word = letters(9).to_lowercase();
    sandbox.tacita(["memory", "add", &format!("The door opens to {word}")]).ok();
    let ui = Ui::entered(&sandbox);

    let cards = all(&ui, "browse_cards", json!({}));
    let texts = Vec::from_iter(cards[1..].iter().map(|card| card["text"].as_str().unwrap()));
    assert_eq!(texts, Vec::from_iter((0..250).rev().map(|it| format!("Crate {it} is Blue."))));
    assert_eq!((&cards[0]["synced"], &cards[1]["synced"]), (&json!(false), &json!(true)));
    let total = |wanted| ui.call("browse_cards", json!({ "wanted": wanted }))["total"].take();
    assert_eq!(total(json!({ "text": " bLUE", "tag": "Odd" })), 125);
    assert_eq!(total(json!({ "trust": "operator" })), 1);
    assert_eq!(total(json!({ "flagged": true })), 0);

    // Once the word is a secret, the filter must not spell it out.
    assert_eq!(total(json!({ "text": &word[..6] })), 1);
    sandbox.pipe(["secret", "set", "DOOR"], &word).ok();
    assert_eq!(total(json!({ "text": &word[..6] })), 0);
}

#[test]
fn receipts_are_paged_filtered_and_summed() {
    let sandbox = Sandbox::new();
    let (value, ui) = (sandbox.store("KEY"), Ui::entered(&sandbox));
    let masked = || {
        ui.call("tally_receipts", json!(7))
            .as_array()
            .unwrap()
            .iter()
            .map(|day| day["masked"].as_u64().unwrap())
            .sum::<u64>()
    };
    let last_used = || ui.call("browse_secrets", Value::Null)[0]["last_used"].take();
    let output = sandbox.scrub(&format!("{value}\n{value}\n"));
    assert_eq!((masked(), last_used()), (2, Value::Null));
    sandbox.tacita(["run", "--shell", "echo {{SECRET:KEY}}"]).ok();
    assert_eq!(masked(), 3);
    assert!(last_used().is_string());

    for number in 0..110 {
        ui.call(
            "set_secret",
            json!({ "label": format!("p/K{number}"), "value": letters(20), "hosts": [] }),
        );
    }
    let count = ui.call("verify_audit", Value::Null)["entries"].as_u64().unwrap();
    let receipts = all(&ui, "browse_receipts", json!({}));
    assert!(receipts.iter().map(|it| it["index"].as_u64().unwrap()).eq((0..count).rev()));
    let found = |wanted| all(&ui, "browse_receipts", wanted).len();
    assert_eq!(found(json!({ "masked": true })), 2);
    assert_eq!(found(json!({ "text": "P/k10", "events": ["secret_set"] })), 11);
    assert_eq!(found(json!({ "since": "2999-01-01T00:00:00Z" })), 0);

    let check = |pasted: &str| json(&ui.send("POST /api/calls/check_pasted", &[], pasted));
    for pasted in [&output, output.trim_end(), &output.replace('\n', "\r\n")] {
        assert_eq!(check(pasted)["output"]["bytes"], output.len());
    }
    assert_eq!(check(&output[1..]), Value::Null);
}
