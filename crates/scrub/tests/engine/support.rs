use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

use fastrand::Rng;
use tacita_scrub::{Detector, Scrubbed, Scrubber, Values};

pub(crate) fn scrubber(values: &[(&str, &str)]) -> Scrubber {
    Scrubber::new(vec![Arc::new(Values::compile(
        values.iter().map(|(label, value)| (*label, value.as_bytes())),
    ))])
}

pub(crate) fn detecting(values: &[(&str, &str)]) -> Scrubber {
    scrubber(values).detecting(Arc::new(Detector::default()), [7; 32])
}

pub(crate) fn scrub(scrubber: &Scrubber, input: impl AsRef<[u8]>) -> String {
    text(scrubber.scrub(input.as_ref()))
}

pub(crate) fn text(scrubbed: Scrubbed) -> String {
    String::from_utf8(scrubbed.text.into_bytes()).expect("scrubbing keeps UTF-8 valid")
}

/// Random letters and digits, the same for each seed.
pub(crate) fn token(seed: u64, len: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| rng.alphanumeric()).collect()
}

/// A random value with every character that some encoder escapes. Only its letters and digits depend on the seed.
pub(crate) fn awkward(seed: u64) -> String {
    let specials = " \"'\\/<>&+=%$!é😀\t#?";
    let letters = token(seed, 64);
    let body: String = specials
        .chars()
        .enumerate()
        .map(|(at, special)| format!("{}{special}z", &letters[at * 2..][..2]))
        .collect();
    body + &letters[60..]
}

/// The shape of a PEM key whose last line is short.
pub(crate) fn pem(seed: u64) -> String {
    let body = (0..4)
        .map(|line| token(seed * 10 + line, if line < 3 { 64 } else { 8 }) + "\n")
        .collect::<String>();
    format!("-----BEGIN {kind}-----\n{body}-----END {kind}-----", kind = "PRIVATE KEY")
}

/// What a shell pipeline prints for `input`.
pub(crate) fn pipe(pipeline: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let mut command = Command::new("bash");
    command.args(["-o", "pipefail", "-c", pipeline]).env("LC_ALL", "C").env("PYTHONUTF8", "1");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("bash starts");
    child
        .stdin
        .take()
        .expect("stdin is piped")
        .write_all(input.as_ref())
        .expect("the pipeline reads its input");
    let output = child.wait_with_output().expect("bash ends");
    assert!(output.status.success(), "`{pipeline}` failed; are its programs installed?");
    output.stdout
}

/// A pipeline that prints a Python expression of its input `s`.
pub(crate) fn python(expression: &str) -> String {
    let imports = "import html, json, shlex, sys; from urllib.parse import quote, quote_plus";
    format!("python3 -S -c '{imports}; s = sys.stdin.read(); print({expression}, end=\"\")'")
}

/// Scrubs `input` in pieces of the sizes that `size` gives.
pub(crate) fn in_pieces(
    scrubber: &Scrubber,
    mut input: &[u8],
    mut size: impl FnMut() -> usize,
) -> Vec<u8> {
    let (mut stream, mut out) = (scrubber.stream(), Vec::new());
    while !input.is_empty() {
        let piece;
        (piece, input) = input.split_at(size().min(input.len()));
        out.extend(stream.push(piece).text.into_bytes());
    }
    out.extend(stream.finish().text.into_bytes());
    out
}

/// Checks that neither splitting `input` nor scrubbing it twice changes the output, which it returns.
pub(crate) fn scrub_every_way(scrubber: &Scrubber, input: &[u8]) -> Scrubbed {
    let whole = scrubber.scrub(input);
    let expected = whole.text.as_bytes().escape_ascii().to_string();
    let mut rng = Rng::with_seed(input.len() as u64);
    for largest in [1, 9, 200] {
        let split = in_pieces(scrubber, input, || rng.usize(1..=largest));
        assert_eq!(
            split.escape_ascii().to_string(),
            expected,
            "in pieces of up to {largest}: {}",
            input.escape_ascii()
        );
    }
    let again = scrubber.scrub(whole.text.as_bytes());
    assert_eq!(
        again.text.as_bytes().escape_ascii().to_string(),
        expected,
        "scrubbed twice: {}",
        input.escape_ascii()
    );
    whole
}
