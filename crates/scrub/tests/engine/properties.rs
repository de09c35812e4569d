//! Seeded random inputs, made of values in many forms and of the bytes most likely to confuse a decoder.

use fastrand::Rng;
use tacita_scrub::{Form, Restorer, Scrubber};

use crate::support::{awkward, detecting, pem, scrub_every_way, scrubber, token};

const NOISE: [&str; 32] = [
    " ",
    "\n",
    "\r\n",
    "    ",
    "\\",
    "\\n",
    "\\u00",
    "\\x",
    "%",
    "%2",
    "%25",
    "&",
    "&amp;",
    "&#",
    "\x1b[",
    "\x1b[31m",
    "\0",
    "\"",
    "'",
    "=",
    "é",
    "😀",
    "{{SECRET:",
    "}}",
    "{{SECRET:A}}",
    "00000010: 6162  ab\n",
    "0000020   a",
    "00",
    "word",
    "Two words. ",
    "...",
    "7|",
];

/// `SCRUB_CASES=9000` makes a long run. Beyond that come the dumps that `docs/scrubbing.md` lists under its limits.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SCRUB_CASES")
        .map_or(150, |cases| cases.parse().expect("SCRUB_CASES is a number"))
}

fn values() -> Vec<(&'static str, String)> {
    let url = format!("redis://app:{}@cache/0", token(5, 10));
    let edged = format!("\"{}\\", token(6, 12));
    vec![
        ("A", token(1, 40)),
        ("A", token(2, 9)),
        ("B", awkward(3)),
        ("C", pem(4)),
        ("D", url),
        ("E", edged),
        ("F", token(7, 4)),
    ]
}

fn with_values(make: fn(&[(&str, &str)]) -> Scrubber) -> Scrubber {
    make(&values().iter().map(|(label, value)| (*label, value.as_str())).collect::<Vec<_>>())
}

fn noise(rng: &mut Rng, pieces: usize) -> String {
    (0..pieces).map(|_| NOISE[rng.usize(..NOISE.len())]).collect()
}

fn disguise(rng: &mut Rng, value: &str) -> String {
    let mut text = value.to_owned();
    for _ in 0..rng.usize(..3) {
        let (at, width) = (text.floor_char_boundary(rng.usize(..=text.len())), rng.usize(1..30));
        let forms = [Form::Base64, Form::Hex, Form::Url, Form::Json, Form::Html];
        text = match rng.usize(..11) {
            0 => text[..at].to_owned(),
            1 => text[at..].to_owned(),
            2 => format!("{}{}{}", &text[..at], noise(rng, 2), &text[at..]),
            3 => text.chars().flat_map(|char| [char, '\0']).collect(),
            4 => text
                .chars()
                .collect::<Vec<_>>()
                .chunks(width)
                .map(|line| String::from_iter(line) + "\n")
                .collect(),
            5 => text
                .as_bytes()
                .chunks(16)
                .map(|row| {
                    format!(
                        "00000000: {}\n",
                        hex::encode(&row[..row.len().min(8)])
                            + " "
                            + &hex::encode(&row[row.len().min(8)..])
                    )
                })
                .collect(),
            form => {
                let encoded = forms[form - 6].encode(text.as_bytes()).expect("the form has bytes");
                String::from_utf8_lossy(&encoded).into_owned()
            }
        };
    }
    text
}

fn document(seed: u64) -> String {
    let (mut rng, values) = (Rng::with_seed(seed), values());
    let mut part = || {
        let (value, pieces) = (&values[rng.usize(..values.len())].1, rng.usize(..5));
        disguise(&mut rng, value) + &noise(&mut rng, pieces)
    };
    (0..4).map(|_| part()).collect()
}

#[test]
fn splitting_and_scrubbing_twice_change_nothing() {
    let scrubber = with_values(scrubber);
    for seed in seeds() {
        let output = scrub_every_way(&scrubber, document(seed).as_bytes()).text.into_bytes();
        let output = String::from_utf8(output).expect("scrubbing keeps UTF-8 valid");
        assert!(
            values().iter().all(|(_, value)| value.len() < 8 || !output.contains(value)),
            "seed {seed}"
        );
    }
}

#[test]
fn detection_keeps_those_properties() {
    let scrubber = with_values(detecting);
    for seed in seeds().take(40) {
        scrub_every_way(
            &scrubber,
            format!("{} ghp_{}\n{}", document(seed), token(seed + 99, 36), document(seed + 1))
                .as_bytes(),
        );
    }
}

#[test]
fn clean_text_passes_unchanged_however_it_pauses() {
    let scrubber = with_values(scrubber);
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let mut input = noise(&mut rng, 40).into_bytes();
        input.extend((0..40).map(|_| rng.u8(..)));
        let (mut stream, mut output) = (scrubber.stream(), Vec::new());
        for piece in input.chunks(rng.usize(1..20)) {
            output.extend(stream.push(piece).text.into_bytes());
            output.extend(stream.idle().text.into_bytes());
        }
        output.extend(stream.finish().text.into_bytes());
        assert_eq!(output, input, "seed {seed}");
    }
}

#[test]
fn pauses_and_switches_never_release_a_whole_value() {
    let scrubbers = [with_values(scrubber), with_values(scrubber)];
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let (mut stream, mut output) = (scrubbers[0].stream(), Vec::new());
        for piece in document(seed).as_bytes().chunks(rng.usize(1..20)) {
            output.extend(stream.push(piece).text.into_bytes());
            match rng.usize(..8) {
                choice @ (0 | 1) => stream.switch_to(scrubbers[choice].clone()),
                _ => output.extend(stream.idle().text.into_bytes()),
            }
        }
        output.extend(stream.finish().text.into_bytes());
        let output = String::from_utf8_lossy(&output);
        assert!(
            values().iter().all(|(_, value)| value.len() < 8 || !output.contains(value)),
            "seed {seed}"
        );
    }
}

#[test]
fn restoring_undoes_scrubbing() {
    let scrubber = with_values(scrubber);
    for seed in seeds() {
        let original = document(seed);
        let edited =
            [b"new first line\n", scrubber.scrub(original.as_bytes()).text.as_bytes()].concat();
        let restored = Restorer::new(&scrubber, original.as_bytes())
            .restore(&edited, |_| Err("nothing to resolve"));
        assert_eq!(
            String::from_utf8_lossy(&restored.unwrap()),
            format!("new first line\n{original}"),
            "seed {seed}"
        );
    }
}
