//! JSON Lines in and out, and files that cannot be imported.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Sandbox, TACITA};

#[test]
fn lines_keep_their_order_refs_and_dates_however_they_were_saved() {
    let lines = [
        r#"{"id":"b","text":"Zoë: Thanks!","created_at":"2023-05-08T15:56:00+02:00"}"#,
        "",
        r#"  {"id":7,"Text":"Ravi: 每天备份","createdAt":"2023-05-08 13:56:01","tags":"A, b,c,d"}"#,
        r#"{"id":"a","text":"Zoë: Thanks!","created_at":1683554162,"title":null}"#,
    ];
    let text = lines.join("\r\n");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let array = format!("[\n{},\n{},\n{}\n]", lines[0], lines[2], lines[3]);
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.import("talk.txt", utf16).ok().json(),
        json!({"added": 2, "known": 1, "forgotten": 0, "lost_tags": 1})
    );
    assert_eq!(sandbox.import("talk.json", array).ok().json()["added"], 0);
    let piped = sandbox.pipe(["memory", "import", "-", "--json"], format!("\u{feff}{text}"));
    assert_eq!(piped.ok().json()["known"], 3);
    sandbox.import("more.jsonl", r#"{"id":"c","text":"Zoë: Thanks!"}"#).ok();

    let cards = sandbox.cards(&["list"]);
    let fields =
        |card: &Value| json!([card["ref"], card["refs"], card["created_at"], card["tags"]]);
    assert_eq!(cards.len(), 2);
    assert_eq!(fields(&cards[0]), json!(["b", ["b", "a", "c"], "2023-05-08T13:56:00Z", []]));
    assert_eq!(fields(&cards[1]), json!(["7", null, "2023-05-08T13:56:01Z", ["a", "b", "c"]]));
}

#[test]
fn an_export_becomes_the_same_cards_in_another_home() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    old.import(
        "talk.jsonl",
        r#"{"id":"D1:1","text":"Line one\n\"two\"","created_at":"2020-01-02"}"#,
    )
    .ok();
    old.add(&["Ravi is vegetarian", "--title", "Diet", "--tag", "food", "--public"]);
    old.add(&["Ann is leaving", "--scope", "person:chat:ann", "--agent", "hermes"]);
    old.memory(&["export", "--out", "all.jsonl"]).ok();
    new.import("all.jsonl", old.read("all.jsonl")).ok();

    let without_ids = |sandbox: &Sandbox| {
        let mut cards = sandbox.cards(&["list"]);
        cards.iter_mut().for_each(|card| card["id"] = Value::Null);
        cards.sort_by_key(Value::to_string);
        cards
    };
    assert_eq!(without_ids(&new), without_ids(&old));
}

#[test]
fn a_faulty_file_names_its_line_or_limit_and_imports_nothing() {
    let sandbox = Sandbox::new();
    let third = |line: &str| {
        format!("{{\"text\":\"one\"}}\n\n{line}\n{{\"text\":\"four\"}}\n").into_bytes()
    };
    let cases = [
        ("a.jsonl", third(r#"{"text":"cut sho"#), "line 3: not a valid JSON"),
        ("b.jsonl", third(r#"["text"]"#), "line 3: not a valid JSON"),
        ("c.jsonl", third(r#"{"body":"x"}"#), "line 3: `text`"),
        ("d.jsonl", third(r#"{"text":" "}"#), "line 3: the card has no text"),
        ("e.jsonl", third(r#"{"text":"x","created_at":"01/02/2024"}"#), "line 3: `created_at`"),
        (
            "f.jsonl",
            third(&json!({"text": "x".repeat(1501)}).to_string()),
            "line 3: the card has 1501",
        ),
        ("g.md", b"# Notes\n\nBesan\xe7on\n".to_vec(), "line 3: the text is not UTF-8"),
        ("h.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec(), "binary"),
        ("i.html", b"<script>run()</script>".to_vec(), "no text"),
        ("j.md", vec![b'a'; (32 << 20) + 1], "32 MiB"),
    ];
    for (name, content, message) in cases {
        sandbox.import(name, content).exits(2).says(message);
    }
    sandbox.memory(&["import", "absent.md"]).exits(2).says("absent.md");
    sandbox.memory(&["import", "."]).exits(2).says("not a folder");
    assert!(sandbox.cards(&["list"]).is_empty());
}

#[test]
fn a_batch_answers_each_line_as_it_comes_and_stays_in_step() {
    let sandbox = Sandbox::new();
    sandbox.add(&["Ravi is vegetarian"]);
    let mut command = sandbox.command(TACITA);
    command.args(["memory", "recall", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut answer = || serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap();

    questions.write_all("\u{feff}{\"query\":\"ravi\"}\r\n".as_bytes()).unwrap();
    assert_eq!(answer()["cards"][0]["text"], "Ravi is vegetarian");
    sandbox.add(&["Zoë keeps bees"]);
    questions.write_all(b"\n{\"query\":\n{\"query\":\"\"}\n{\"query\":\"bees\"}").unwrap();
    drop(questions);
    assert_eq!(answer()["error"]["message"], "line 3: not a JSON object with a `query`");
    assert_eq!(answer()["error"]["message"], "line 4: the query is empty");
    assert_eq!(answer()["cards"][0]["text"], "Zoë keeps bees");
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn a_list_of_several_pages_is_whole_and_in_order() {
    let sandbox = Sandbox::new();
    let facts: Vec<_> = (0..2_001).map(|number| format!("fact {number}")).collect();
    sandbox.import_texts(&facts);
    assert_eq!(sandbox.card_texts(&["list"]), facts);
}

#[test]
fn a_line_that_was_edited_in_an_export_is_imported() {
    let sandbox = Sandbox::new();
    sandbox.add(&["Lunch is at noon"]);
    sandbox.memory(&["export", "--out", "all.jsonl"]).ok();
    sandbox.import("edited.jsonl", sandbox.read("all.jsonl").replace("noon", "one")).ok();
    assert_eq!(sandbox.card_texts(&["list"]), ["Lunch is at noon", "Lunch is at one"]);
}

#[test]
fn a_scope_does_not_bring_a_forgotten_card_back() {
    let (sandbox, text) = (Sandbox::new(), "Ravi lives at 4 Elm Street");
    sandbox.memory(&["forget", &sandbox.add(&[text])]).ok();
    sandbox.write("ravi.txt", text);
    let imported = sandbox.memory(&["import", "ravi.txt", "--scope", "project:shop"]).ok().json();
    assert_eq!(imported["forgotten"], 1);
    sandbox.memory(&["add", text, "--scope", "project:shop", "--agent", "bot"]).exits(1);
    assert!(sandbox.cards(&["list"]).is_empty());
}
