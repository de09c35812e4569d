//! A pin is one line that says one thing on which a program may rely. Pins are added, and never taken away.

use std::collections::BTreeSet;
use std::{env, fs};

use serde_json::Value;

use crate::script::beside;

/// Fields that hold one of a few words, on which programs branch.
const WORDS: [&str; 14] = [
    "change",
    "decision",
    "event",
    "hookEventName",
    "key",
    "keystore",
    "kind",
    "outcome",
    "permissionDecision",
    "role",
    "state",
    "trust",
    "type",
    "visibility",
];

/// `cargo xtask pin` is running.
pub(crate) fn is_pinning() -> bool {
    env::var_os("TACITA_PIN").is_some()
}

/// What this build does.
#[derive(Default)]
pub(crate) struct Facts(BTreeSet<String>);

impl Facts {
    pub(crate) fn add(&mut self, subject: &str, fact: &str) {
        self.0.insert(format!("{subject}: {fact}"));
    }

    /// Each field of an answer, with its type.
    pub(crate) fn add_shape(&mut self, subject: &str, answer: &Value) {
        self.add_fields(subject, "", answer);
    }

    fn add_fields(&mut self, subject: &str, path: &str, value: &Value) {
        let is_word = path.rsplit_once('.').is_some_and(|(_, field)| WORDS.contains(&field));
        let kind = match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    let key = if path.ends_with(".masked") { "LABEL" } else { key };
                    self.add_fields(subject, &format!("{path}.{key}"), field);
                }
                "object"
            }
            Value::Array(items) => {
                items.iter().for_each(|item| self.add_fields(subject, &format!("{path}[]"), item));
                "array"
            }
            // A `key` is a setting's name, or a fingerprint.
            Value::String(word) if is_word && word.len() < 64 => &value.to_string(),
            Value::String(_) => "string",
            Value::Number(_) => "number",
            Value::Bool(_) => "boolean",
            Value::Null => "null",
        };
        self.add(subject, &format!("{} {kind}", if path.is_empty() { "." } else { path }));
    }

    /// Compares them with `pins/NAME.txt`, to which `cargo xtask pin` adds the new ones.
    pub(crate) fn hold_to(self, name: &str) {
        let path = beside("pins").join(name).with_extension("txt");
        let pinned = fs::read_to_string(&path).unwrap();
        match self.compare(&pinned) {
            Verdict::Same => {}
            Verdict::Grown(_) if is_pinning() => fs::write(path, lines("", self.0.iter())).unwrap(),
            Verdict::Grown(new) => {
                panic!("This is new. To promise it from now on, run `cargo xtask pin`.\n{new}")
            }
            Verdict::Broken(difference) => panic!(
                "This breaks programs that were written against a release. Keep what pins/{name}.txt \
                 promises (-), and add beside it. See docs/compatibility.md.\n{difference}"
            ),
        }
    }

    fn compare(&self, pinned: &str) -> Verdict {
        let pinned: BTreeSet<String> = pinned.lines().map(str::to_owned).collect();
        let (lost, new) =
            (lines("- ", pinned.difference(&self.0)), lines("+ ", self.0.difference(&pinned)));
        match (lost.is_empty(), new.is_empty()) {
            (true, true) => Verdict::Same,
            (true, false) => Verdict::Grown(new),
            (false, _) => Verdict::Broken(lost + &new),
        }
    }
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Same,
    Grown(String),
    Broken(String),
}

fn lines<'a>(mark: &str, facts: impl Iterator<Item = &'a String>) -> String {
    facts.flat_map(|fact| [mark, fact, "\n"]).collect()
}

#[test]
fn a_new_field_is_growth_and_any_other_change_is_a_break() {
    let facts = |json: &str| {
        let mut facts = Facts::default();
        facts.add_shape("list", &serde_json::from_str(json).unwrap());
        facts
    };
    let pinned = lines("", facts(r#"{"rows": [{"n": 1, "state": "ok"}]}"#).0.iter());
    let verdict = |json| facts(json).compare(&pinned);
    assert_eq!(verdict(r#"{"rows": [{"state": "ok", "n": 2}]}"#), Verdict::Same);
    assert_eq!(
        verdict(r#"{"rows": [{"n": 1, "state": "ok"}], "more": true}"#),
        Verdict::Grown("+ list: .more boolean\n".to_owned())
    );
    for changed in [
        r#"{"rows": [{"state": "ok"}]}"#,
        r#"{"rows": [{"n": "1", "state": "ok"}]}"#,
        r#"{"rows": [{"n": 1, "state": "fine"}]}"#,
        r#"{"rows": {"n": 1, "state": "ok"}}"#,
    ] {
        assert!(matches!(verdict(changed), Verdict::Broken(_)), "{changed}");
    }
}
