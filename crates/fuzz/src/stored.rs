//! Values for a scrubber to hold, and texts that have them inside: whole or in part, plain or encoded.

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use tacita_scrub::{Detector, Form, Scrubber, Values};

use crate::input::Input;

/// No UTF-8 has this byte. It starts a value, which the five bytes after it choose, cut and encode.
const VALUE: u8 = 0xff;
const FORMS: [Form; 6] = [Form::Plain, Form::Base64, Form::Hex, Form::Url, Form::Json, Form::Html];
const LABELS: [&str; 7] = ["LONG", "SHORT", "WORD", "AWKWARD", "URL", "PEM", "NUMBER"];

pub(crate) static VALUES: LazyLock<[String; 7]> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(1);
    let mut token = |length| (0..length).map(|_| rng.alphanumeric()).collect::<String>();
    [
        token(40),
        token(9),
        token(4),
        " \"'\\/<>&+=%$!é😀\t#?".chars().map(|special| format!("{}{special}", token(3))).collect(),
        format!("redis://app:{}@cache/0", token(10)),
        format!(
            "-----BEGIN {0}-----\n{1}\n{2}\n-----END {0}-----",
            "PRIVATE KEY",
            token(64),
            token(8)
        ),
        rng.u64(1 << 50..1 << 51).to_string(),
    ]
});

/// Masks [`VALUES`], and `own` unless that is empty.
pub(crate) fn scrubber(own: &[u8], detects: bool) -> Scrubber {
    static LAYER: LazyLock<Arc<Values>> = LazyLock::new(|| {
        Values::compile(LABELS.into_iter().zip(VALUES.iter().map(String::as_bytes))).into()
    });
    static DETECTOR: LazyLock<Arc<Detector>> = LazyLock::new(Arc::default);
    let mut layers = vec![LAYER.clone()];
    layers.extend((!own.is_empty()).then(|| Values::compile([("OWN", own)]).into()));
    let scrubber = Scrubber::new(layers);
    if detects { scrubber.detecting(DETECTOR.clone(), [7; 32]) } else { scrubber }
}

/// Panics if `text` has one of the values that are masked wherever they stand.
#[track_caller]
pub(crate) fn assert_absent(text: impl AsRef<[u8]>) {
    let text = text.as_ref();
    let shows = |value: &String| text.windows(value.len()).any(|it| it == value.as_bytes());
    let shown = VALUES.iter().any(|value| value.len() >= 8 && shows(value));
    assert!(!shown, "a value shows in {}", text.escape_ascii());
}

/// The text that `template` describes. `own` is one more value to choose from.
pub(crate) fn expand(template: &[u8], own: &[u8]) -> Vec<u8> {
    let values: Vec<_> = VALUES.iter().map(String::as_bytes).chain([own]).collect();
    let (mut input, mut text) = (Input(template), Vec::new());
    while !input.is_empty() && text.len() < 1 << 14 {
        match input.byte() {
            VALUE => {
                let value = input.pick(&values);
                let value = &value[input.below(value.len() + 1)..];
                let value = &value[..value.len() - input.below(value.len() + 1)];
                text.extend(encode(&encode(value, input.byte()), input.byte()));
            }
            byte => text.push(byte),
        }
    }
    text
}

/// A template for `text` with the value numbered `value`, in the encoding `form`, at each `§`.
pub(crate) fn template(text: &str, value: u8, form: u8) -> Vec<u8> {
    Vec::from_iter(text.split('§').map(str::as_bytes)).join(&[VALUE, value, 0, 0, form, 0][..])
}

fn encode(value: &[u8], how: u8) -> Vec<u8> {
    let row = |(number, row): (usize, &[u8])| {
        let pairs: Vec<_> = row.iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{:08x}  {}\n", number * 16, pairs.join(" ")).into_bytes()
    };
    match usize::from(how % 9) {
        6 => value.iter().flat_map(|byte| [*byte, 0]).collect(),
        7 => Vec::from_iter(value.chunks(usize::from(how / 9 + 1))).join(&b'\n'),
        8 => value.chunks(16).enumerate().flat_map(row).collect(),
        form => FORMS[form].encode(value).map_or_else(|| value.to_vec(), |bytes| bytes.to_vec()),
    }
}
