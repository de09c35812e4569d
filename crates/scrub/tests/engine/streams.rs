//! What a stream releases, and when.

use crate::support::{detecting, pem, pipe, scrubber, text, token};

#[test]
fn finished_lines_flow_at_once() {
    let values: Vec<_> = (0..100).map(|seed| token(seed, 40)).collect();
    let mut stream =
        scrubber(&values.iter().map(|value| ("KEY", value.as_str())).collect::<Vec<_>>()).stream();
    for line in include_str!("streams.rs").split_inclusive('\n') {
        assert_eq!(text(stream.push(line.as_bytes())), line);
    }
    assert_eq!(
        text(stream.push(format!("it is {}\n", values[7]).as_bytes())),
        "it is {{SECRET:KEY}}\n"
    );
}

#[test]
fn a_prompt_shows_when_the_stream_is_idle() {
    let url = format!("postgres://app:{}@db/app", token(2, 20));
    let scrubber = detecting(&[("KEY", &token(1, 40)), ("DB", &url), ("PEM", &pem(1))]);
    for prompt in [
        "Password: ",
        "Password for user postgres: ",
        "Continue? [y/N]",
        "50%",
        "{",
        "000123 ",
        "user\npostgres\n",
    ] {
        let mut stream = scrubber.stream();
        assert_eq!(text(stream.push(prompt.as_bytes())) + &text(stream.idle()), prompt);
    }
}

#[test]
fn half_a_value_stays_held_and_gives_one_placeholder() {
    let value = token(1, 40);
    let base64 = String::from_utf8(pipe("base64 | tr -d '\\n'", &value)).unwrap();
    for (written, placeholder) in [(&value, "{{SECRET:KEY}}"), (&base64, "{{SECRET:KEY|base64}}")] {
        for cut in 8..written.len() {
            let mut stream = scrubber(&[("KEY", &value)]).stream();
            let shown = text(stream.push(format!("it is {}", &written[..cut]).as_bytes()))
                + &text(stream.idle());
            assert_eq!(shown + &text(stream.idle()), "it is ");
            assert_eq!(
                text(stream.push(&written.as_bytes()[cut..])) + &text(stream.idle()),
                placeholder
            );
        }
    }
}

#[test]
fn a_slow_value_gives_up_five_bytes_at_most() {
    let value = token(1, 40);
    for written in [&value[..], &value[9..31]] {
        let mut stream = detecting(&[("KEY", &value)]).stream();
        let shown: String =
            written.bytes().map(|byte| text(stream.push(&[byte])) + &text(stream.idle())).collect();
        assert_eq!(
            shown + &text(stream.finish()),
            format!("{}{{{{SECRET:KEY|part}}}}", &written[..5])
        );
    }
}

#[test]
fn a_line_that_ends_as_a_value_starts_waits_only_for_a_pause() {
    let value = token(1, 40);
    let mut stream = scrubber(&[("KEY", &value)]).stream();
    assert_eq!(text(stream.push(format!("one\n{}\n", &value[..4]).as_bytes())), "one\n");
    assert_eq!(text(stream.idle()), format!("{}\n", &value[..4]));
}

#[test]
fn a_pause_does_not_release_six_bytes_that_are_fewer_symbols() {
    let (head, tail) = ("q7\"$Z:", token(1, 20));
    let mut stream = scrubber(&[("KEY", &format!("{head}{tail}"))]).stream();
    let shown = text(stream.push(format!("it is\n{head}\n").as_bytes())) + &text(stream.idle());
    assert_eq!(shown, "it is\n");
    let rest = text(stream.push(tail.as_bytes())) + &text(stream.finish());
    assert_eq!(rest, "{{SECRET:KEY|wrapped}}");
}

#[test]
fn a_whole_short_value_is_not_released_by_a_pause() {
    let mut stream = scrubber(&[("PIN", "4711")]).stream();
    assert_eq!(text(stream.push(b"pin 4711")) + &text(stream.idle()), "pin ");
    assert_eq!(text(stream.push(b"\n")), "{{SECRET:PIN}}\n");
}

#[test]
fn a_near_miss_is_released_unchanged() {
    let value = token(1, 40);
    let mut stream = scrubber(&[("KEY", &value)]).stream();
    let line = format!("{} is not it\n", &value[..10]);
    assert_eq!(text(stream.push(line.as_bytes())), line);
    assert_eq!(text(stream.push(&value.as_bytes()[..10])) + &text(stream.finish()), value[..10]);
}

#[test]
fn a_new_scrubber_sees_what_was_held() {
    let (old, new) = (token(1, 40), token(2, 40));
    let mut stream = scrubber(&[("OLD", &old)]).stream();
    let mut shown = text(stream.push(format!("{old}\n{}", &new[..20]).as_bytes()));
    stream.switch_to(detecting(&[("OLD", &old), ("NEW", &new)]));
    let scrubbed = stream.push(format!("{} ok\n", &new[20..]).as_bytes());
    assert_eq!(scrubbed.findings[0].span, 41..81);
    shown += &(text(scrubbed) + &text(stream.finish()));
    assert_eq!(shown, "{{SECRET:OLD}}\n{{SECRET:NEW}} ok\n");
}
