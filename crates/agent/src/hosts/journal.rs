//! What `connect` changed, and how to take it back.
//!
//! The journal holds Tacita's own settings and the URLs that they replaced. It never holds a copy of a file, which
//! would go stale and might hold keys.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::settings::{Document, Format};
use crate::Failure;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Journal {
    pub(super) files: Vec<Changed>,
    /// The folders that were made, deepest first.
    pub(super) folders: Vec<PathBuf>,
    pub(super) binary: PathBuf,
    pub(super) home: PathBuf,
    /// The base URLs that lead to the proxy, each with its upstream.
    pub(super) routes: BTreeMap<String, String>,
}

/// What was done to one file.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Changed {
    pub(super) path: PathBuf,
    pub(super) format: Format,
    origin: Origin,
    done: Vec<Done>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Missing,
    /// It held this white space or empty object.
    Blank(String),
    InUse,
}

/// One thing that a file should hold.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Edit {
    pub(super) keys: Vec<String>,
    pub(super) value: Value,
    /// The keys lead to a list, and the value is one of its items.
    pub(super) is_item: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Done {
    edit: Edit,
    /// How many of its keys led to something before.
    present: usize,
    former: Option<String>,
}

impl Changed {
    pub(super) fn apply(document: &mut Document, edits: &[Edit]) -> Result<Self, Failure> {
        let origin = match document.content() {
            None => Origin::Missing,
            Some(content) if document.is_blank() => Origin::Blank(content.to_owned()),
            Some(_) => Origin::InUse,
        };
        let done = edits.iter().map(|edit| edit.apply(document)).collect::<Result<_, _>>()?;
        Ok(Self { path: document.path.clone(), format: document.format, origin, done })
    }

    pub(super) fn undo(&self, document: &mut Document) -> Result<(), Failure> {
        if document.content().is_none() {
            return Ok(());
        }
        self.done.iter().rev().try_for_each(|done| done.undo(document))?;
        match &self.origin {
            Origin::Missing if document.is_blank() => document.adopt(None),
            Origin::Blank(content) if document.is_blank() => document.adopt(Some(content.clone())),
            _ => Ok(()),
        }
    }

    pub(super) fn is_of(&self, edits: &[Edit]) -> bool {
        self.done.iter().map(|done| &done.edit).eq(edits)
    }

    /// The keys of the edits that the file no longer holds.
    pub(super) fn lost(&self, document: &Document) -> Vec<String> {
        let lost = self.done.iter().filter(|done| done.edit.find(document).is_none());
        lost.map(|done| done.edit.keys.join(".")).collect()
    }
}

impl Edit {
    fn apply(&self, document: &mut Document) -> Result<Done, Failure> {
        let present = document.present(&self.keys);
        let former = match document.get(&self.keys) {
            _ if self.find(document).is_some() => None,
            _ if !self.is_item => document.set(&self.keys, &self.value)?,
            None => document.set(&self.keys, &json!([self.value]))?,
            Some(Value::Array(items)) => {
                document.set(&below(&self.keys, items.len()), &self.value)?
            }
            Some(_) => return Err(document.misshapen(&self.keys)),
        };
        let former = former.filter(|_| document.format != Format::Whole);
        Ok(Done { edit: self.clone(), present, former })
    }

    /// Where the value is now. The user may have tuned a server's entry or a hook, and it is still Tacita's.
    fn find(&self, document: &Document) -> Option<Vec<String>> {
        let found = document.get(&self.keys)?;
        let is_ours = |found: &Value, ours: &Value| {
            found == ours || ours.get("command").is_some_and(|it| *it == found["command"])
        };
        if !self.is_item {
            return is_ours(found, &self.value).then(|| self.keys.clone());
        }
        found.as_array()?.iter().enumerate().find_map(|(index, item)| {
            let keys = below(&self.keys, index);
            let Some(hooks) = item["hooks"].as_array() else {
                return (*item == self.value).then_some(keys);
            };
            let ours = hooks.iter().position(|hook| is_ours(hook, &self.value["hooks"][0]))?;
            Some(if hooks.len() == 1 { keys } else { below(&below(&keys, "hooks"), ours) })
        })
    }
}

impl Done {
    fn undo(&self, document: &mut Document) -> Result<(), Failure> {
        match (self.edit.find(document), &self.former) {
            (Some(keys), Some(former)) => document.respell(&keys, former).map(drop)?,
            (Some(keys), None) => document.remove(&keys)?,
            (None, _) => {} // the user has put something else there, which stays
        }
        for length in (self.present + 1..=self.edit.keys.len()).rev() {
            let keys = &self.edit.keys[..length];
            if document.get(keys).is_some_and(|it| *it == json!({}) || *it == json!([])) {
                document.remove(keys)?;
            }
        }
        Ok(())
    }
}

fn below(keys: &[String], key: impl ToString) -> Vec<String> {
    [keys, &[key.to_string()]].concat()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn edit(keys: &str, value: Value, is_item: bool) -> Edit {
        Edit { keys: keys.split('.').map(str::to_owned).collect(), value, is_item }
    }

    /// Applies the edits to each text as it is, with CRLF and with a BOM, and takes them back.
    fn round_trips(format: Format, edits: &[Edit], texts: &[&str]) {
        let file = tempfile::NamedTempFile::new().unwrap();
        for text in texts {
            for text in [text.to_string(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
                fs::write(&file, &text).unwrap();
                let mut document = Document::open(file.path(), format).unwrap();
                let changed = Changed::apply(&mut document, edits).unwrap();
                assert!(changed.lost(&document).is_empty(), "{text:?}");
                changed.undo(&mut document).unwrap();
                assert_eq!(document.content(), Some(text.as_str()));
            }
        }
    }

    #[test]
    fn json_comes_back_byte_for_byte() {
        let edits = [
            edit("env.URL", json!("new"), false),
            edit("hooks.Before", json!({"hooks": [{"command": "ours"}]}), true),
            edit("hooks.After", json!({"hooks": [{"command": "ours"}]}), true),
        ];
        let texts = [
            "",
            " \n",
            "{}",
            "{ }\n",
            "{\n}\n",
            "{ // nothing yet\n}",
            r#"{"a":1.50,"env":{"URL":"o\u006cd"},"hooks":{"Before":[]}}"#,
            "{\n\t\"é\": 1, // why\n\t/* last */\n}\n",
            "{\n    \"hooks\": {\n        \"Before\": [\n            {\"hooks\": []} // mine\n        ]\n    }\n}",
            "{env: {URL: 'old',}, hooks: {},}",
            "{\"env\": {}, \"env\": {\n}}",
        ];
        round_trips(Format::Json5, &edits, &texts);
    }

    #[test]
    fn toml_comes_back_byte_for_byte() {
        let server = json!({"command": "it's \"x\"", "args": ["a"], "env": {"A": "é"}});
        let edits = [edit("url", json!("new"), false), edit("servers.ours", server, false)];
        let texts = [
            "",
            "\n\n",
            "a = 1",
            "# top\nurl = 'old' # why\n\n[servers.theirs]\ncommand = \"x\"\n\n",
            "[servers]\n# last",
        ];
        round_trips(Format::Toml, &edits, &texts);
    }

    #[test]
    fn a_dotenv_comes_back_byte_for_byte() {
        let texts = ["", "A=1", "# URL=x\nA=1\n\n", "export URL = \"old\" # why\nB=2", "URL=\n"];
        round_trips(Format::Dotenv, &[edit("URL", json!("new"), false)], &texts);
    }
}
