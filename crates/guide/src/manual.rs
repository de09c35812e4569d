//! The README and the pages under `docs/`, as cards.

use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use jiff::Timestamp;
use regex::Regex;
use tacita_memory::{Card, Section, Trust, Visibility};

use crate::{Entry, pages};

include!(concat!(env!("OUT_DIR"), "/manual.rs"));

/// These are for those who work on Tacita or write another client, and use every word of the other pages.
const REFERENCE: [&str; 3] = ["docs/api.md", "docs/architecture.md", "docs/format.md"];
const REFERENCE_WEIGHT: f32 = 0.6;
/// These say how something works, and not how to do it.
const BACKGROUND: [&str; 4] =
    ["docs/browser.md", "docs/guide.md", "docs/key-log.md", "docs/recall.md"];
const BACKGROUND_WEIGHT: f32 = 0.85;
/// A page opens with what it is for, and the commands to begin with.
const OPENING_WEIGHT: f32 = 1.35;
/// What a long section leaves over has all of its headings, and little to say.
const SCRAP: usize = 200;
const SCRAP_WEIGHT: f32 = 0.7;
/// The table of contents names every subject, and answers nothing.
const CONTENTS: &str = "README.md#manual";

static PICTURE: LazyLock<Regex> = LazyLock::new(|| pattern(r"!\[[^\]]*\]\([^)]*\)|<img [^>]*>"));
static LINK_WITHIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]]+)\]\([\w./#-]+\)"));

pub(crate) fn entries() -> io::Result<Vec<Entry>> {
    let Some(top) = FOLDER.map(Path::new) else {
        return Ok(EMBEDDED.iter().flat_map(|(name, page)| cut(name, page)).collect());
    };
    let mut entries = Vec::new();
    for name in pages::names(top)? {
        entries.extend(cut(&name, &fs::read_to_string(top.join(&name))?));
    }
    Ok(entries)
}

fn cut(name: &str, page: &str) -> Vec<Entry> {
    let page = PICTURE.replace_all(page, "");
    let sections = Section::all_of(&LINK_WITHIN.replace_all(&page, "$1"));
    let entry = |(position, Section { headings, text }): (usize, Section)| {
        let place = match headings.as_slice() {
            [_, .., innermost] => format!("{name}#{}", anchor(innermost)),
            _ => name.to_owned(),
        };
        let weight = match position {
            _ if REFERENCE.contains(&name) || place == CONTENTS => REFERENCE_WEIGHT,
            _ if text.len() < SCRAP => SCRAP_WEIGHT,
            _ if BACKGROUND.contains(&name) => BACKGROUND_WEIGHT,
            0 => OPENING_WEIGHT,
            _ => 1.0,
        };
        let card = Card {
            title: headings.join(" › "),
            tags: vec!["manual".to_owned()],
            visibility: Visibility::Public,
            // A date would make two builds of one source differ.
            created_at: Timestamp::UNIX_EPOCH,
            source: Some(name.to_owned()),
            refs: vec![place],
            ..Card::new(text, Trust::Operator)
        };
        let heading = headings.last().cloned().unwrap_or_default();
        let page = name.trim_start_matches("docs/").trim_end_matches(".md");
        let context = format!("{page} {}", card.title);
        Entry { card, heading, context, weight }
    };
    sections.into_iter().enumerate().map(entry).collect()
}

/// As GitHub names a heading.
fn anchor(heading: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
    heading.to_lowercase().chars().filter(kept).collect::<String>().replace(' ', "-")
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
