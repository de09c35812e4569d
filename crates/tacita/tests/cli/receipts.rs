//! `tacita audit`

use serde_json::json;

use crate::support::{Sandbox, letters};

#[test]
fn check_confirms_exactly_what_left_the_scrubber() {
    let sandbox = Sandbox::new();
    let value = sandbox.store("KEY");
    let raw = format!("the key is {value}\n");
    let scrubbed = sandbox.scrub(&raw);
    let ran = sandbox
        .tacita(["run", "--shell", "echo out {{SECRET:KEY}}; echo err $KEY >&2; exit 4"])
        .exits(4);

    for passed in [&scrubbed, &ran.stdout, &ran.stderr] {
        sandbox.pipe(["audit", "check", "-"], passed).ok();
    }
    for other in [&raw, scrubbed.trim_end(), &format!("{}{}", ran.stdout, ran.stderr)] {
        sandbox.pipe(["audit", "check", "-"], other).exits(1);
    }
    let receipts = sandbox.receipts();
    assert_eq!(
        (&receipts[1]["event"], &receipts[1]["masked"]),
        (&json!("scrub"), &json!({ "KEY": 1 }))
    );
    let command = receipts.last().unwrap();
    assert_eq!(
        (&command["event"], &command["exit"], &command["secrets"]),
        (&json!("command"), &json!(4), &json!(["KEY"]))
    );
    sandbox.tacita(["audit", "show"]).ok().hides(&value).hides("the key is");
}

#[test]
fn an_export_verifies_without_a_home_and_only_untouched() {
    let sandbox = Sandbox::new();
    for _ in 0..4 {
        sandbox.scrub(&letters(10));
    }
    let owner =
        sandbox.tacita(["audit", "export", "--out", "log.jsonl", "--json"]).ok().json()["owner"]
            .clone();
    let (owner, export) = (owner.as_str().unwrap(), sandbox.read("log.jsonl"));
    sandbox.tacita(["audit", "verify"]).ok().says("4 receipts");
    sandbox.tacita(["audit", "verify", "log.jsonl"]).ok();
    sandbox.tacita(["audit", "export", "--out", "log.jsonl"]).exits(2).says("--yes");

    let stranger = Sandbox::empty();
    let verify = |text: &str| stranger.pipe(["audit", "verify", "-", "--key", owner], text);
    verify(&export).ok();
    verify(&format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"))).ok();
    stranger.pipe(["audit", "verify", "-"], &export).exits(2).says("--key");
    Sandbox::new().pipe(["audit", "verify", "-"], &export).exits(1);

    let lines: Vec<_> = export.lines().collect();
    let orders: [&[usize]; 6] = [
        &[0, 2, 3, 4],
        &[1, 0, 2, 3, 4],
        &[0, 1, 1, 2, 3, 4],
        &[0, 1, 2, 4],
        &[0, 1, 2, 3],
        &[0, 1, 2, 3, 4, 3],
    ];
    for order in orders {
        verify(&order.iter().map(|index| format!("{}\n", lines[*index])).collect::<String>())
            .exits(1);
    }
    verify(&export.replacen("\"bytes\":10", "\"bytes\":11", 1)).exits(1);
}
