//! The scrubber, on text with stored values and detectable tokens in it, whole and in part, plain and encoded.

use std::collections::HashSet;

use fastrand::Rng;
use tacita_scrub::{Detector, Placeholder, Restorer, Scrubbed, Scrubber};

use crate::input::{Input, field};
use crate::stored;

pub(crate) fn check(bytes: &[u8]) {
    let mut input = Input(bytes);
    let (detects, mut rng) = (input.below(2) == 1, Rng::with_seed(input.byte().into()));
    let own = input.field();
    let (scrubber, text) = (stored::scrubber(own, detects), stored::expand(input.0, own));

    let scrubbed = scrubber.scrub(&text);
    let output = scrubbed.text.as_bytes();
    same(output, &spliced(&text, &scrubbed), "the findings describe the output");
    let split = streamed(&scrubber, &text, &mut rng, false);
    if !repeats_itself(own) {
        same(output, &split, "splitting changes nothing");
    }
    if str::from_utf8(&text).is_ok() && str::from_utf8(own).is_ok() {
        assert!(str::from_utf8(output).is_ok(), "UTF-8 stays valid");
    }
    stored::assert_absent(output);
    stored::assert_absent(split);
    stored::assert_absent(streamed(&scrubber, &text, &mut rng, true));
    // A value that is a piece of a placeholder, such as `}}`, cannot be both masked and left alone.
    // A token that is glued to a masked value only then gets an edge to be known by.
    if own.is_empty() && !(detects && touches_a_word(&text, &scrubbed)) {
        same(output, scrubber.scrub(output).text.as_bytes(), "scrubbing twice changes nothing");
    }
    let restorer = Restorer::new(&scrubber, &text);
    let restored = restorer.restore(output, |it| Err::<_, Placeholder>(it.clone()));
    same(&text, &restored.expect("an unedited text is restored"), "restoring undoes scrubbing");
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut rng = Rng::with_seed(2);
    let samples = Detector::samples(|bound| rng.usize(..bound));
    let detectable = samples.iter().map(|(_, sample)| [&[1, 0, 0], sample.as_bytes()].concat());
    let stored = (0..8).flat_map(|value| {
        (0..9).map(move |form| {
            let own = field(if value == 7 { "open sesame, 4711 times" } else { "" });
            let text = "key = §\x1b[31m \\u00e9 %25 &amp; {{SECRET:LONG|hex}}\r\n";
            [vec![0, form], own, stored::template(text, value, form)].concat()
        })
    });
    detectable.chain(stored).collect()
}

/// Such a value has more fragments at one place than the scrubber follows.
fn repeats_itself(value: &[u8]) -> bool {
    let letters = Vec::from_iter(value.iter().filter(|&&byte| byte > b' '));
    let mut seen = HashSet::new();
    !letters.windows(4).all(|gram| seen.insert(gram))
}

fn touches_a_word(text: &[u8], scrubbed: &Scrubbed) -> bool {
    let spans = scrubbed.findings.iter().map(|finding| &finding.span);
    let neighbours = spans.flat_map(|span| [span.start.wrapping_sub(1), span.end]);
    neighbours.filter_map(|at| text.get(at as usize)).any(|byte| !byte.is_ascii_whitespace())
}

fn spliced(text: &[u8], scrubbed: &Scrubbed) -> Vec<u8> {
    let (mut output, mut copied) = (Vec::new(), 0);
    for finding in &scrubbed.findings {
        output.extend(&text[copied..finding.span.start as usize]);
        output.extend(finding.placeholder.to_string().bytes());
        copied = finding.span.end as usize;
    }
    [&output, &text[copied..]].concat()
}

fn streamed(scrubber: &Scrubber, text: &[u8], rng: &mut Rng, pauses: bool) -> Vec<u8> {
    let (mut stream, mut output, mut rest) = (scrubber.stream(), Vec::new(), Input(text));
    let largest = 1 << rng.usize(..8);
    while !rest.is_empty() {
        // At most a few dozen pieces, since each costs as much as a short text.
        let size = rng.usize(1..=largest).max(text.len() / 64);
        output.extend(stream.push(rest.take(size)).text.into_bytes());
        if pauses && rng.bool() {
            output.extend(stream.idle().text.into_bytes());
        }
    }
    output.extend(stream.finish().text.into_bytes());
    output
}

#[track_caller]
fn same(left: &[u8], right: &[u8], claim: &str) {
    assert!(left == right, "{claim}:\n{}\n{}", left.escape_ascii(), right.escape_ascii());
}
