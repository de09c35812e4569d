//! Splicing masks into a model request, judged by a real JSON parser.

use serde_json::{Value, json};
use tacita_proxy::model::{Document, Masker, Memo, Outgoing, json_end};

use crate::input::Input;
use crate::stored;

const TYPES: [&str; 4] = [
    "application/json",
    "",
    "application/x-www-form-urlencoded",
    "multipart/form-data; boundary=b",
];

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    let (way, detects) = (input.below(8), input.below(4) == 1);
    let text = stored::expand(input.0, &[]);
    let scrubber = stored::scrubber(&[], detects);
    let original = parse(&text);
    if let Some(end) = json_end(&text) {
        assert!(end <= text.len() && b"]}".contains(&text[end - 1]));
    }

    let (masked, is_json) = if let Some(kind) = [Document::ToolResult, Document::Call].get(way) {
        let Ok(text) = str::from_utf8(&text) else { return };
        let masked = Masker::new(scrubber).json(text, *kind);
        (masked.ok().map(|masked| masked.unwrap_or_else(|| text.into())), true)
    } else {
        // The last two ways are the retry after a provider has refused signed thinking.
        let content_type = TYPES.get(way - 2).unwrap_or(&TYPES[0]);
        let head = json!({
            "path": "/", "query": null, "headers": [["content-type", content_type]],
            "has_stale_thinking": way >= 6,
        });
        let head = serde_json::from_value(head).expect("a head");
        let cleared =
            Outgoing { head, body: text.clone().into() }.clear(scrubber, &Memo::default());
        (cleared.ok().map(|(cleared, _)| cleared.body().to_vec()), *content_type == TYPES[0])
    };
    let Some(original) = original.filter(|_| is_json) else { return };
    let masked = masked.expect("JSON within the limits is not refused");
    let shown = masked.escape_ascii();
    let result = parse(&masked).unwrap_or_else(|| panic!("no longer JSON: {shown}"));

    // Thinking, files and a call's headers are left alone or dropped on purpose, and all have one of these names.
    let spelt = original.to_string();
    let special = ["ignature", "encrypted", "edacted", "reasoning", "data", "result", "extra_"];
    if special.iter().all(|name| !spelt.contains(name)) {
        assert_clean(&result);
        assert!(has_shape_of(&result, &original), "the shape has changed: {shown}");
    }
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let documents = [
        r#"{"messages":[{"role":"user","content":"a \ud83d\ude00 § \n"}],"§":[1e3,null,true]}"#,
        r#"{"input":[{"content":[{"type":"text","text":"a§"},{"type":"text","text":"b"}]}]}"#,
        r#"{"messages":[{"tool_calls":[{"arguments":"{\"password\": \"§\\n\"}"}]}]}"#,
        r#"{"system":"§","messages":[{"content":[{"type":"thinking","thinking":"§","signature":"s"},
            {"type":"redacted_thinking","data":"d"},{"reasoningContent":{}},{"text":"t"}]}]}"#,
        r#"{"contents":[{"parts":[{"inlineData":{"mimeType":"text/plain","data":"§"}}]}]}"#,
        r#"{"input":[{"role":"user","content":"/secret set A §"},{"url":"data:a/b;base64,§"}]}"#,
        "\u{feff}[§]\n{\"body\":{}}",
        "a=§&b=%7B+",
        "--b\r\nContent-Type: application/json\r\n\r\n[\"§\"]\r\n--b--\r\n",
    ];
    let seeds = documents.iter().flat_map(|document| {
        (0..7).flat_map(move |way| {
            [(0, 0), (0, 1), (3, 4), (6, 0)].map(|(value, form)| {
                [vec![way, form], stored::template(document, value, form)].concat()
            })
        })
    });
    seeds.collect()
}

fn parse(text: &[u8]) -> Option<Value> {
    serde_json::from_slice(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)).ok()
}

fn assert_clean(value: &Value) {
    match value {
        Value::String(text) => stored::assert_absent(text),
        Value::Array(items) => items.iter().for_each(assert_clean),
        Value::Object(fields) => {
            fields.keys().for_each(stored::assert_absent);
            fields.values().for_each(assert_clean);
        }
        other => stored::assert_absent(other.to_string()),
    }
}

/// Only a text or a number may differ, and then for a text that says so.
fn has_shape_of(masked: &Value, original: &Value) -> bool {
    let is_masked = |text: &str| text.contains("{{SECRET:") || text.contains("withheld");
    match (masked, original) {
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| has_shape_of(new, old))
        }
        // Two keys may get the same mask, and a parser then keeps one.
        (Value::Object(new), Value::Object(_)) if new.keys().any(|key| is_masked(key)) => true,
        (Value::Object(new), Value::Object(old)) => {
            new.keys().eq(old.keys())
                && new.values().zip(old.values()).all(|(new, old)| has_shape_of(new, old))
        }
        (Value::String(new), Value::String(_) | Value::Number(_)) if is_masked(new) => true,
        _ => masked == original,
    }
}
