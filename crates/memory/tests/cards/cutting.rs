use tacita_memory::import::{self, Format};
use tacita_memory::{Actor, Card, MemoryError, Trust};
use tacita_store::Progress;

use crate::{Device, screen};

const MARKUP: [&str; 30] = [
    " ",
    " ",
    " ",
    ". ",
    ", ",
    "。",
    "\n",
    "\n\n",
    "\n# ",
    "\n### ",
    "\n- ",
    "\n  - ",
    "\n1. ",
    "\n> ",
    "\n    ",
    "\n```\n",
    "\n---\n",
    "\n| a | b |\n| - | - |\n| ",
    " | ",
    "\t",
    "é",
    "\u{301}",
    "<p>",
    "</p>",
    "<li>",
    "<table><tr><td>",
    "</table>",
    "<pre>",
    "<h2>",
    "</h2>",
];

/// Numbered words among random markup, in runs so that some blocks are long.
fn document(random: &mut fastrand::Rng, first_word: usize, words: usize) -> String {
    let (mut text, mut kinds) = (String::new(), 3);
    for word in first_word..first_word + words {
        if random.usize(..150) == 0 {
            kinds = random.usize(1..=MARKUP.len());
        }
        text += &format!(" w{word}w {}", MARKUP[random.usize(..kinds)]);
    }
    text
}

#[test]
fn no_document_loses_a_word_or_makes_a_card_over_the_limit() {
    let (mut device, mut random, words) = (Device::new(), fastrand::Rng::with_seed(6), 1_000);
    let formats = [Format::Markdown, Format::Text, Format::Html].repeat(12);
    for (round, &format) in formats.iter().enumerate() {
        let text = document(&mut random, round * words, words);
        let template = Card::new("", Trust::External);
        let cards =
            import::read(text.as_bytes(), format, &template, &screen(), &Progress::default());
        let cards = cards.unwrap_or_else(|error: MemoryError| panic!("{error} in {text:?}"));
        device.memory.import(&device.store, &Actor::owner(), cards).unwrap();
    }
    let kept = device.texts().join(" ");
    let kept: std::collections::HashSet<usize> =
        kept.split('w').filter_map(|it| it.parse().ok()).collect();
    let lost: Vec<_> = (0..formats.len() * words).filter(|word| !kept.contains(word)).collect();
    assert!(lost.is_empty(), "{lost:?}");
}

#[test]
fn text_with_no_seam_is_cut_at_every_length_around_the_limit() {
    for length in 1490..1510 {
        let (text, template) = ("x".repeat(length), Card::new("", Trust::External));
        let cards =
            import::read(text.as_bytes(), Format::Text, &template, &screen(), &Progress::default());
        assert_eq!(
            String::from_iter(cards.unwrap().iter().map(|it| it.card().text.as_str())),
            text
        );
    }
}
