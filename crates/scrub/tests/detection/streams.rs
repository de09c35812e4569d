//! Input that arrives in pieces.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use tacita_scrub::{Detector, Form, Hit};

use crate::{corpus, make, scan};

/// Feeds `text` in pieces of up to `most` bytes, and checks what `push` promises.
fn in_pieces(mut text: &[u8], most: usize, rng: &mut Rng) -> Vec<Hit> {
    let (mut search, mut hits, mut settled) = (Detector::default().search(), Vec::new(), 0);
    while !text.is_empty() {
        let (piece, rest) = text.split_at(rng.usize(1..=most).min(text.len()));
        let known = hits.len();
        let now = search.push(piece, &mut hits);
        assert!(
            now >= settled
                && hits[known..].iter().all(|hit| settled <= hit.span.start && hit.span.end <= now)
        );
        (text, settled) = (rest, now);
    }
    search.finish(&mut hits);
    hits
}

/// What is shown of `text` at once, and after a pause.
fn shown(text: &str) -> (&str, &str) {
    let (mut search, mut hits) = (Detector::default().search(), Vec::new());
    let at_once = search.push(text.as_bytes(), &mut hits);
    (&text[..at_once as usize], &text[..search.idle(&mut hits) as usize])
}

#[test]
fn splitting_changes_nothing() {
    let mut rng = Rng::with_seed(3);
    for (seed, most) in [(0, 3), (1, 40), (2, 700)] {
        for file in corpus::generate(seed) {
            let wide: Vec<_> =
                file.text.encode_utf16().take(150).flat_map(u16::to_le_bytes).collect();
            for text in [
                file.text.as_bytes(),
                &wide,
                STANDARD.encode(&file.text.as_bytes()[..file.text.len().min(150)]).as_bytes(),
            ] {
                assert_eq!(in_pieces(text, most, &mut rng), scan(text), "{}", file.text);
            }
        }
    }
}

#[test]
fn splitting_changes_nothing_in_shuffled_scraps() {
    let mut rng = Rng::with_seed(4);
    let all: Vec<u8> =
        corpus::generate(4).into_iter().flat_map(|file| file.text.into_bytes()).collect();
    for _ in 0..150 {
        let mut text = Vec::new();
        for _ in 0..12 {
            text.extend(all[rng.usize(..all.len())..].iter().take(rng.usize(..120)));
            text.extend(
                rng.choice(["", "", "", "\0", "\\", "%", "\"", "\n", "\x1b[m", "é"])
                    .unwrap_or_default()
                    .bytes(),
            );
        }
        assert_eq!(
            in_pieces(&text, 9, &mut rng),
            scan(&text),
            "{:?}",
            String::from_utf8_lossy(&text)
        );
    }
}

#[test]
fn a_token_is_found_when_a_piece_ends_in_it_just_after_another_secret() {
    let text = format!(r"API_KEY={}\ngldt-{}", make("hex:32"), make("alphanumeric:20"));
    for cut in 0..text.len() {
        let (mut search, mut hits) = (Detector::default().search(), Vec::new());
        for piece in [&text[..cut], &text[cut..], "\n"] {
            search.push(piece.as_bytes(), &mut hits);
        }
        assert_eq!(
            hits.iter().map(|hit| &*hit.kind).collect::<Vec<_>>(),
            ["key", "gitlab"],
            "{cut}"
        );
    }
}

#[test]
fn prompts_and_finished_lines_show_at_once() {
    for text in [
        "Password: ",
        "[sudo] password for ops: ",
        "Bearer ",
        "ready\n",
        "ok\n",
        "token:\n",
        "x = [\n",
        "all done\r\n",
    ] {
        assert_eq!(shown(text).0, text);
    }
}

#[test]
fn an_ordinary_last_word_shows_in_a_pause() {
    for text in
        ["Continue? y", "Loading....", "Enter path", "http://localhost:3000", "[12, 13", "C:\\"]
    {
        assert_eq!(shown(text).1, text);
    }
}

#[test]
fn a_secret_under_way_is_held_through_a_pause() {
    let start = make("alphanumeric:10");
    assert_eq!(shown(&format!("see ghp_{start}")).1, "see ");
    assert_eq!(shown(&format!("password: {start}")).1, "password: ");
    assert_eq!(shown(&format!("amqp://app:{start}")).1, "amqp://app:");
    assert_eq!(shown(&make("pem")[..80]).1, "");
}

#[test]
fn the_rest_of_a_secret_is_caught_after_its_start_was_shown() {
    let token = format!("ghp_{}", make("alphanumeric:36"));
    let (mut search, mut hits) = (Detector::default().search(), Vec::new());
    search.push(&token.as_bytes()[..2], &mut hits);
    assert_eq!(search.idle(&mut hits), 2);
    search.push(&token.as_bytes()[2..], &mut hits);
    search.finish(&mut hits);
    assert_eq!(
        (hits[0].span.clone(), hits[0].form, &hits[0].value[..]),
        (2..40, Form::Part, token.as_bytes())
    );
}

#[test]
fn hostile_text_is_never_held_without_bound() {
    let header = format!("-----BEGIN {} KEY-----\n", "PRIVATE");
    let token = make("token");
    for unit in [
        "a",
        "ghp_",
        "sk-proj-",
        "password=",
        "key:\"",
        "://a:",
        "eyJ",
        "QUJD",
        "zoo ",
        "[1,",
        "\x1b[m",
        &header,
    ] {
        let text = format!("secret={} {token}", unit.repeat(100_000 / unit.len()));
        let (mut search, mut hits) = (Detector::default().search(), Vec::new());
        let settled = search.push(&text.as_bytes()[..90_000], &mut hits);
        assert!(settled > 50_000, "{unit}");
        search.push(&text.as_bytes()[90_000..], &mut hits);
        search.finish(&mut hits);
        assert_eq!(hits.last().map(|hit| &hit.value[..]), Some(token.as_bytes()), "{unit}");
    }
}

#[test]
fn a_finished_search_starts_afresh() {
    let (mut search, mut hits) = (Detector::default().search(), Vec::new());
    let key = make("alphanumeric:32");
    for text in ["password=", &key, &format!("token={key}")] {
        search.push(text.as_bytes(), &mut hits);
        search.finish(&mut hits);
    }
    assert_eq!(crate::spans(&hits), vec![6..38]);
}
