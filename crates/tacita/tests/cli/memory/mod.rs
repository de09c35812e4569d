//! `tacita memory`, and the memory tools.

mod agents;
mod cards;
mod devices;
mod documents;
mod files;
mod guide;
mod model;
mod ranking;
mod safety;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

impl Sandbox {
    fn memory(&self, arguments: &[&str]) -> Ran {
        self.tacita(["--json", "memory"].iter().chain(arguments))
    }

    /// Adds a card with these arguments, and returns its id.
    fn add(&self, arguments: &[&str]) -> String {
        id_of(&self.memory(&[&["add"], arguments].concat()).ok().json())
    }

    fn cards(&self, arguments: &[&str]) -> Vec<Value> {
        self.memory(arguments).ok().json()["cards"].as_array().unwrap().clone()
    }

    fn card_texts(&self, arguments: &[&str]) -> Vec<String> {
        texts(&self.cards(arguments))
    }

    fn import(&self, name: &str, content: impl AsRef<[u8]>) -> Ran {
        self.write(name, content);
        self.memory(&["import", name])
    }

    fn import_texts<T: AsRef<str>>(&self, texts: impl IntoIterator<Item = T>) {
        let lines = texts.into_iter().map(|text| format!("{}\n", json!({"text": text.as_ref()})));
        self.import("texts.jsonl", lines.collect::<String>()).ok();
    }
}

fn id_of(card: &Value) -> String {
    card["id"].as_str().unwrap().to_owned()
}

fn texts(cards: &[Value]) -> Vec<String> {
    cards.iter().map(|card| card["text"].as_str().unwrap().to_owned()).collect()
}

/// Whether any file below `folder` holds `bytes`.
fn holds(folder: &Path, bytes: &[u8]) -> bool {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| {
        match path.is_dir() {
            true => holds(&path, bytes),
            false => {
                fs::read(&path).is_ok_and(|file| file.windows(bytes.len()).any(|it| it == bytes))
            }
        }
    })
}
