//! Neighbours, speakers and questions.

use tacita_recall::{Document, Query};

use crate::{Cards, assert_first, query};

const QUESTION: &str = "user: Which database should the shop use?";
const REPLY: &str = "assistant: Postgres, with one replica.";

#[test]
fn a_reply_is_found_by_its_question_and_ranks_below_it() {
    let cards = Cards::together(&[
        "user: The shop opens at nine.",
        "assistant: Noted.",
        QUESTION,
        REPLY,
        "user: Thanks.",
    ]);
    assert_eq!(cards.recall("shop database")[..2], [QUESTION, REPLY]);
}

#[test]
fn a_note_is_not_found_by_its_neighbours_words() {
    let cards = Cards::together(&["Buy milk", "The cron job runs at 3", "Ravi is vegetarian"]);
    assert_eq!(cards.recall("cron job"), ["The cron job runs at 3"]);
}

#[test]
fn what_may_be_a_reply_comes_after_every_card_that_matches() {
    let cards = Cards::together(&[
        "Is the backup server full?",
        "Buy milk",
        "Call Ann",
        "Call Bob",
        "Order a server",
    ]);
    assert_eq!(
        cards.recall("backup server full"),
        ["Is the backup server full?", "Order a server", "Buy milk"]
    );
}

#[test]
fn borrowing_does_not_beat_the_best_match() {
    assert_first(
        "Ravi allergy",
        "The allergy that Ravi has is to peanuts",
        &["Ravi is vegetarian", "Ravi cycles", "Buy milk"],
    );
    assert_first(
        "nginx config",
        "The config of nginx is in git",
        &["Nginx was installed", "Config is hard", "Vim config"],
    );
}

#[test]
fn a_card_gains_from_the_words_of_its_neighbours() {
    let cards = Cards::dated(&[
        ("2025-01-01", "We are planning the Lisbon trip"),
        ("2025-01-01", "The hotel costs 90"),
        ("2025-02-01", "The hotel costs 70"),
    ]);
    assert_eq!(cards.recall("Lisbon hotel")[1..], ["The hotel costs 90", "The hotel costs 70"]);
}

#[test]
fn neighbours_share_a_thread_and_a_sitting_and_are_ordered_by_time() {
    let replies = |created_at, thread| {
        let mut cards = Cards::default();
        cards.insert(Document { text: REPLY, created_at, thread, ..Document::default() });
        cards.insert(Document { text: QUESTION, ..Document::default() });
        cards.recall("database").contains(&REPLY)
    };
    assert!(replies(60, 0));
    assert!(!replies(-60, 0));
    assert!(!replies(3 * 3600, 0));
    assert!(!replies(60, 1));
}

#[test]
fn a_card_that_is_not_allowed_lends_nothing() {
    let cards = Cards::together(&[QUESTION, REPLY, "user: The replica is slow."]);
    let search = |text| cards.index.search(&Query { allowed: &|slot| slot != 0, ..query(text) });
    assert!(search("shop database").is_empty());
    assert_eq!(search("shop database replica"), search("replica"));
}

#[test]
fn allowed_cards_are_found_behind_any_number_of_better_ones() {
    let mut texts = vec!["backup backup"; 500];
    texts[250] = "One long note that mentions a backup in passing";
    let cards = Cards::together(&texts);
    let hits = cards.index.search(&Query { allowed: &|slot| slot == 250, ..query("backup") });
    assert_eq!(cards.texts_of(hits), [texts[250]]);
}

#[test]
fn a_named_speaker_is_favoured() {
    assert_first(
        "What does Ann play?",
        "Ann: I play the old cello now",
        &["Bob: Ann, I play chess"],
    );
}

#[test]
fn when_favours_a_card_that_names_a_time() {
    assert_first(
        "When did we move the office?",
        "We moved the office last week, in the rain",
        &["We moved the office"],
    );
}
