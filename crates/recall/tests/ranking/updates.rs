//! Properties of an index that is changed in place, on arbitrary text.

use fastrand::Rng;
use tacita_recall::Document;

use crate::{Cards, NOW, query, seconds};

const PIECES: &[&str] = &[
    "Ann: ",
    "Bob: ",
    "backup",
    "config",
    "configured",
    "nas",
    "02",
    "v1",
    "2025",
    "31",
    "May",
    "last",
    "week",
    "ago",
    "the",
    "when",
    "-",
    ".",
    "/",
    "'",
    "?",
    ":",
    " ",
    " ",
    " ",
    " ",
    "\n",
    "备",
    "份",
    "年",
    "月",
    "ข้",
    "อ",
    "é",
    "\u{301}",
    "ß",
    "й",
    "ами",
    "ال",
    "كتب",
    "ة",
    "²",
    "Ⅷ",
    "🚀",
    "\u{200D}",
    "\0",
];

fn text(random: &mut Rng, pieces: usize) -> String {
    (0..random.usize(..pieces)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

#[test]
fn after_removals_it_ranks_as_if_those_cards_were_never_there() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let (mut changed, mut fresh) = (Cards::default(), Cards::default());
        let mut doomed = Vec::new();
        for _ in 0..150 {
            let text = text(&mut random, 25);
            let created_at = seconds(NOW) - random.i64(0..9) * 86_400 - random.i64(0..4_000);
            let document = Document {
                text: &text,
                created_at,
                thread: random.u64(..2),
                ..Document::default()
            };
            let slot = changed.insert(document);
            if random.u8(..3) == 0 {
                doomed.push(slot);
            } else {
                fresh.insert(document);
            }
            if random.u8(..10) == 0 {
                doomed.drain(..).for_each(|slot| changed.index.remove(slot));
            }
        }
        doomed.into_iter().for_each(|slot| changed.index.remove(slot));

        for _ in 0..30 {
            let text = text(&mut random, 10);
            let [changed, fresh] = [&changed, &fresh].map(|cards| {
                let hits = cards.index.search(&query(&text));
                assert!(hits.iter().all(|hit| hit.score > 0.0 && hit.score <= 1.0));
                (hits.iter().map(|hit| hit.score).collect::<Vec<_>>(), cards.texts_of(hits))
            });
            assert_eq!(changed, fresh, "seed {seed}, {text:?}");
        }
    }
}

#[test]
fn no_text_or_time_is_too_strange() {
    let mut random = Rng::with_seed(7);
    let mut cards = Cards::default();
    for round in 0..3_000 {
        let first = [0, 0x300, 0x400, 0x600, 0xE00, 0x2000, 0x3000, 0xFB00][round % 8];
        let odd: String =
            (0..8).filter_map(|_| char::from_u32(first + random.u32(..0x100))).collect();
        let text = text(&mut random, 12) + &odd;
        let created_at = [i64::MIN, -1, i64::MAX][round % 3];
        cards.insert(Document { text: &text, title: &odd, created_at, ..Document::default() });
        let hits = cards.index.search(&tacita_recall::Query { now: created_at, ..query(&text) });
        assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
    }
}

#[test]
fn of_equal_cards_the_newer_comes_first() {
    let cards =
        Cards::dated(&[("2025-02-01", "Stand-up is at 10"), ("2025-01-01", "Stand-up is at 9")]);
    assert_eq!(cards.recall("stand-up"), ["Stand-up is at 10", "Stand-up is at 9"]);
}
