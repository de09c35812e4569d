//! Large values, many values, and input made to be hard.

use crate::support::{in_pieces, scrub, scrubber, token};

#[test]
fn a_value_of_a_mebibyte_is_found_whole_and_in_fragments() {
    let value = token(1, 1 << 20);
    let scrubber = scrubber(&[("BIG", &value)]);
    assert_eq!(
        in_pieces(&scrubber, format!("<{value}>").as_bytes(), || 50_000),
        b"<{{SECRET:BIG}}>"
    );
    assert!(
        (500_000..500_016)
            .all(|start| scrub(&scrubber, &value[start..start + 16]) == "{{SECRET:BIG|part}}")
    );
}

#[test]
fn values_that_share_a_long_start_are_told_apart() {
    let shared = token(0, 60);
    let values: Vec<_> =
        (0..300).map(|number| (format!("K{number}"), format!("{shared}{number:03}"))).collect();
    let scrubber =
        scrubber(&values.iter().map(|(label, value)| (&**label, &**value)).collect::<Vec<_>>());
    for (label, value) in values.iter().step_by(23) {
        assert_eq!(scrub(&scrubber, value), format!("{{{{SECRET:{label}}}}}"));
    }
}

#[test]
fn hostile_input_is_not_held_without_end() {
    let value = token(1, 40);
    let scrubber = scrubber(&[
        ("KEY", &value),
        ("LOOP", &"ab".repeat(20)),
        ("NEAR", &format!("{}y", "x".repeat(3000))),
    ]);
    for filler in [
        " ",
        "\n",
        "\0",
        "\\",
        "%25",
        "&amp;",
        "\x1b[0m",
        "\x1b[",
        "{{SECRET:",
        "0",
        "0000000 00\n",
        "ab",
        "x",
    ] {
        let mut stream = scrubber.stream();
        stream.push(&value.as_bytes()[..20]);
        let input = filler.repeat(12_000 / filler.len());
        let scrubbed = stream.push(input.as_bytes());
        let masked =
            scrubbed.findings.iter().map(|found| found.span.end - found.span.start).sum::<u64>()
                as usize;
        assert!(scrubbed.text.as_bytes().len() + masked > input.len() / 2, "{filler:?}");
    }
}
