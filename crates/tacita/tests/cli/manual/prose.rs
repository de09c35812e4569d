//! What the manual's text names must exist: commands, flags, settings and other pages.

use std::collections::BTreeMap;
use std::path::Path;

use super::page::Page;
use crate::support::Sandbox;

/// What stands between backticks, outside the examples.
fn spans(page: &Page) -> impl Iterator<Item = &str> {
    page.text.split("```").step_by(2).flat_map(|text| text.split('`').skip(1).step_by(2))
}

#[test]
fn commands_and_flags_exist() {
    let sandbox = Sandbox::empty();
    let mut helps = BTreeMap::new();
    let mut help_of = |path: &[&str]| -> String {
        let ask = || sandbox.tacita([path, &["--help"]].concat()).ok().stdout;
        helps.entry(path.join(" ")).or_insert_with(ask).clone()
    };
    for page in Page::all() {
        // The contexts of key derivation start alike.
        let is_command =
            |span: &&str| span.starts_with("tacita ") && !span.starts_with("tacita v1 ");
        for span in spans(&page).filter(is_command) {
            let words = span.split_whitespace().skip(1);
            let (mut path, mut help) = (Vec::new(), help_of(&[]));
            for word in words.take_while(|word| !["--", "|", "&&"].contains(word)) {
                let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
                if is_plain && word.starts_with("--") {
                    assert!(help.contains(word), "{}: `{span}` has no {word}", page.name);
                } else if is_plain && help.contains("\nCommands:") {
                    let is_listed = help.contains(&format!("\n  {word} "));
                    assert!(is_listed, "{}: `{span}` has no command {word}", page.name);
                    path.push(word);
                    help = help_of(&path);
                }
            }
        }
    }
}

#[test]
fn every_setting_is_in_the_reference() {
    let page = Page::all().find(|page| page.name == "settings").unwrap();
    for key in tacita_agent::Key::ALL {
        assert!(page.text.contains(&format!("\n| `{}` |", key.name())), "{}", key.name());
    }
}

#[test]
fn links_lead_somewhere() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut broken = Vec::new();
    for page in Page::all() {
        let folder = top.join(if page.name == "README" { "" } else { "docs" });
        let links = page.text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = folder.join(file);
            let has_anchor = || match file {
                "" => has_heading(&page.text, anchor),
                _ => has_heading(&std::fs::read_to_string(&path).unwrap(), anchor),
            };
            if !path.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

fn has_heading(text: &str, anchor: &str) -> bool {
    let anchor_of = |heading: &str| -> String {
        let kept = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        kept.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
    };
    text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}
