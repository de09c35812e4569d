//! Whether newcomers find their answers in today's manual. `--nocapture` shows the scores.

use tacita_guide::Guide;
use tacita_memory::MAX_CHARACTERS;

/// A label is a section, `PAGE#` for the text before a page's first section, or a whole page.
fn is_labelled(place: &str, label: &str) -> bool {
    let place = place.trim_start_matches("docs/");
    place == label.trim_end_matches('#') || place.split('#').next() == Some(label)
}

/// How many questions there are, and those with no right card among the first three.
fn misses(guide: &Guide, questions: &str) -> (usize, Vec<String>) {
    let lines: Vec<_> = questions.lines().filter(|line| !line.starts_with('#')).collect();
    let miss = |line: &&str| {
        let (question, labels) = line.split_once(" | ").unwrap();
        let cards = guide.ask(question, 3).unwrap();
        assert!(cards.iter().all(|card| card.text.chars().count() <= MAX_CHARACTERS));
        let places: Vec<_> = cards.into_iter().filter_map(|card| card.first_ref).collect();
        let is_right = labels.split(' ').any(|it| places.iter().any(|at| is_labelled(at, it)));
        (!is_right).then(|| format!("{question} {places:?}"))
    };
    (lines.len(), lines.iter().filter_map(miss).collect())
}

#[test]
fn the_right_card_is_mostly_among_the_first_three() {
    let guide = Guide::new(&[]).unwrap();
    let (asked, missed) = misses(&guide, include_str!("tuned.txt"));
    println!("{missed:#?}\ntuned: {} of {asked}", asked - missed.len());
    let (held_out, unanswered) = misses(&guide, include_str!("held_out.txt"));
    println!("held out: {} of {held_out}", held_out - unanswered.len());
    // With room for the manual to change. A heading that is renamed must be renamed in the labels too.
    assert!(missed.len() * 4 <= asked && unanswered.len() * 4 <= held_out);
}
