//! Which parts of a value count, and what happens where values meet.

use std::sync::Arc;

use tacita_scrub::{Form, Placeholder, Scrubber, Values, is_weak};

use crate::support::{awkward, detecting, pem, scrub, scrub_every_way, scrubber, text, token};

fn assert_scrubs(scrubber: &Scrubber, input: &str, expected: &str) {
    assert_eq!(text(scrub_every_way(scrubber, input.as_bytes())), expected);
}

fn assert_unchanged(scrubber: &Scrubber, input: &str) {
    assert_scrubs(scrubber, input, input);
}

#[test]
fn a_plain_value_is_replaced_and_nothing_else() {
    for value in
        [token(1, 8), format!("n41{}", token(1, 37)), awkward(1), pem(1), "$$$$\"\"::  ".to_owned()]
    {
        let scrubber = scrubber(&[("KEY", &value)]);
        for (before, after) in [
            ("", ""),
            ("-H \"Authorization: Bearer ", "\""),
            ("C:\\", "\\x"),
            ("9%", "%41"),
            ("\x1b[", "m"),
        ] {
            assert_scrubs(
                &scrubber,
                &format!("{before}{value}{after}"),
                &format!("{before}{{{{SECRET:KEY}}}}{after}"),
            );
        }
    }
}

#[test]
fn a_short_value_is_masked_only_as_a_whole_word() {
    assert_unchanged(&scrubber(&[("MODE", "e")]), "release ready");
    let scrubber = scrubber(&[("PIN", "ab 12"), ("WORD", "caf")]);
    assert_unchanged(&scrubber, "café decaf caf_1 crab 12 ab 123");
    assert_scrubs(
        &scrubber,
        "caf, “caf”\\ncaf",
        "{{SECRET:WORD}}, “{{SECRET:WORD}}”\\n{{SECRET:WORD}}",
    );
    assert_scrubs(
        &scrubber,
        "\x1b[1mcaf\x1b[m ?p=ab%2012",
        "\x1b[1m{{SECRET:WORD}}\x1b[m ?p={{SECRET:PIN|url}}",
    );
}

#[test]
fn a_weak_value_is_not_seen_in_other_words() {
    assert_unchanged(
        &scrubber(&[("A", "passwords"), ("B", "my_secret$")]),
        "pass words, pass:words, my/secret my_secret",
    );
}

#[test]
fn any_sixteen_bytes_are_a_fragment() {
    for value in [token(1, 40), awkward(1).replace(['é', '😀'], "x")] {
        let scrubber = scrubber(&[("KEY", &value)]);
        for start in 0..=value.len() - 16 {
            let output = scrub(&scrubber, format!("({})", &value[start..start + 16]));
            assert!(
                output.contains("{{SECRET:KEY|part}}") && output.len() <= 25,
                "at {start}: {output}"
            );
        }
        assert_unchanged(&scrubber, &value[1..12]);
    }
}

#[test]
fn a_fragment_does_not_take_a_letter_of_the_next_word() {
    let value = token(1, 40);
    let input = format!("{} {}\n{}…", &value[3..4], &value[4..24], &value[24..25]);
    let expected = format!("{} {{{{SECRET:KEY|part}}}}\n{}…", &value[3..4], &value[24..25]);
    assert_scrubs(&scrubber(&[("KEY", &value)]), &input, &expected);
}

#[test]
fn guessable_parts_are_no_fragments() {
    let prefixed = format!("sk-ant-api03-{}", token(1, 60));
    let url = format!("https://hooks.internal.example.com/services/notifications/{}", token(2, 24));
    let phrase = "correct horse battery staple orange window";
    let scrubber = scrubber(&[("A", &prefixed), ("B", &url), ("C", phrase), ("D", &pem(1))]);
    for public in [&prefixed[..20], &url[..58], &phrase[..30], &pem(2)] {
        assert_unchanged(&scrubber, &format!("see {public} here\n"));
    }
    assert_scrubs(
        &scrubber,
        &format!("{phrase}, {}", &url[40..]),
        "{{SECRET:C}}, ces/notifications/{{SECRET:B|part}}",
    );
}

#[test]
fn a_password_inside_a_value_is_a_value() {
    let password = format!("{}@{}", token(1, 5), token(2, 5));
    let written = password.replace('@', "%40");
    let url = format!("postgres://app:{written}@db.example.com:5432/orders");
    let scrubber = scrubber(&[("DB", &url), ("DEV", "postgres://postgres:postgres@localhost/dev")]);
    assert_scrubs(&scrubber, &format!("{url} {password}"), "{{SECRET:DB}} {{SECRET:DB|password}}");
    assert_scrubs(
        &scrubber,
        &url.replace("db.", "replica."),
        "postgres://app:{{SECRET:DB|password}}@replica.example.com:5432/orders",
    );
    assert_unchanged(&scrubber, "postgres at db.example.com:5432/orders");
    assert_eq!(Form::Password.encode(url.as_bytes()).as_deref(), Some(&written.into_bytes()));

    for settings in [
        format!("Server=db;User Id=sa;Password={password};"),
        format!("host=db password='{password}' port=1"),
    ] {
        assert_scrubs(
            &crate::support::scrubber(&[("DB", &settings)]),
            &password,
            "{{SECRET:DB|password}}",
        );
    }
}

#[test]
fn long_fields_of_json_are_masked_but_not_its_syntax() {
    let (id, key) = (token(1, 14), pem(1));
    let escaped = key.replace('\n', "\\n");
    let json = format!(
        "{{\n  \"type\": \"service_account\",\n  \"id\": \"{id}\",\n  \"private_key\": \"{escaped}\\n\"\n}}"
    );
    let scrubber = scrubber(&[("SA", &json)]);
    assert_scrubs(&scrubber, &json, "{{SECRET:SA}}");
    assert_unchanged(&scrubber, "{\n  \"type\": \"service_account\",\n  \"id\": \"other\"\n}\n");
    assert_scrubs(
        &scrubber,
        &format!("{{\"id\": \"{id}\"}}\n{key}"),
        "{\"id\": \"{{SECRET:SA|part}}\"}\n{{SECRET:SA|part}}",
    );
}

#[test]
fn another_tools_abbreviation_is_masked() {
    let value = token(1, 40);
    assert_scrubs(
        &scrubber(&[("KEY", &value)]),
        &format!("key={}...{}\n", &value[..6], &value[36..]),
        "key={{SECRET:KEY|part}}\n",
    );
}

#[test]
fn without_abbreviations_a_guess_at_both_ends_is_not_confirmed() {
    let value = token(1, 40);
    let guess = format!("{}...{}", &value[..6], &value[36..]);
    assert_scrubs(
        &scrubber(&[("KEY", &value)]).without_abbreviations(),
        &format!("{guess} {value}"),
        &format!("{guess} {{{{SECRET:KEY}}}}"),
    );
}

#[test]
fn scrubbers_find_the_same_only_if_made_of_the_same_parts() {
    let stored = scrubber(&[("KEY", &token(1, 40))]);
    let detecting = || stored.clone().detecting(Default::default(), [7; 32]);
    assert!(stored.finds_the_same_as(&stored.clone()));
    assert!(!detecting().finds_the_same_as(&detecting()));
    let other_values = scrubber(&[("KEY", &token(2, 40))]);
    for other in [other_values, detecting(), stored.clone().without_abbreviations()] {
        assert!(!stored.finds_the_same_as(&other));
    }
}

#[test]
fn nested_and_overlapping_values_leave_nothing() {
    let all = token(1, 60);
    let (inner, left, right) = (&all[10..30], &all[..40], &all[25..]);
    for values in
        [[("IN", inner), ("L", left), ("R", right)], [("R", right), ("L", left), ("IN", inner)]]
    {
        let scrubber = scrubber(&values);
        assert_scrubs(&scrubber, &format!("{left} {inner}"), "{{SECRET:L}} {{SECRET:IN}}");
        assert_scrubs(&scrubber, &all, "{{SECRET:L}}{{SECRET:R|part}}");
        assert_scrubs(
            &scrubber,
            &all[9..31],
            &format!("{}{{{{SECRET:IN}}}}{}", &all[9..10], &all[30..31]),
        );
    }
}

#[test]
fn the_earlier_of_equal_values_names_them() {
    let value = token(1, 20);
    let layer = |labels: [&str; 2]| {
        Arc::new(Values::compile(labels.map(|label| (label, value.as_bytes()))))
    };
    assert_scrubs(
        &Scrubber::new(vec![layer(["B", "A"]), layer(["C", "D"])]),
        &value,
        "{{SECRET:B}}",
    );
}

#[test]
fn placeholders_are_inert_but_no_hiding_place() {
    let (value, lower) = (token(1, 20), token(2, 20).to_lowercase());
    let values = [
        ("KEY", &*value),
        ("L", &lower),
        ("A", "SECRET"),
        ("B", "base64"),
        ("C", "password"),
        ("D", "ab_12345678"),
    ];
    let scrubber = detecting(&values);
    assert_unchanged(&scrubber, "{{SECRET:KEY|base64}} {{SECRET:password_0123abcd}}");
    let scrubber = crate::support::scrubber(&[values[0], values[1], values[5]]);
    assert_scrubs(&scrubber, &format!("{{{{SECRET:{value}}}}}"), "{{SECRET:{{SECRET:KEY}}}}");
    assert_scrubs(
        &scrubber,
        &format!("{{{{SECRET:{lower}_0123abcd}}}}"),
        "{{SECRET:{{SECRET:L}}_0123abcd}}",
    );
    assert_scrubs(&scrubber, "{{SECRET:ab_12345678}}", "{{SECRET:{{SECRET:D}}}}");
}

#[test]
fn masking_makes_no_new_match() {
    let value = token(1, 20);
    let scrubber = scrubber(&[("KEY", &value), ("PIN", "4711"), ("ODD", "}}, then")]);
    assert_scrubs(
        &scrubber,
        &format!("4711{value}4711 {value}, then"),
        "4711{{SECRET:KEY}}4711 {{SECRET:KEY}}, then",
    );
}

#[test]
fn a_fragment_never_parts_a_character() {
    let value = format!("é{}é{}", token(1, 20), token(2, 9));
    assert_scrubs(
        &scrubber(&[("KEY", &value)]),
        &format!("©{}è", token(1, 20)),
        "©{{SECRET:KEY|part}}è",
    );
}

#[test]
fn a_stored_value_wins_over_detection() {
    let (stored, other) = (format!("ghp_{}", token(1, 36)), format!("ghp_{}", token(2, 36)));
    let scrubbed =
        scrub_every_way(&detecting(&[("GH", &stored)]), format!("{stored} {other}\n").as_bytes());
    let [first, second] = &scrubbed.findings[..] else { panic!("{scrubbed:?}") };
    assert_eq!((&first.placeholder, &first.span), (&Placeholder::new("GH", Form::Plain), &(0..40)));
    let detected = second.detected.as_ref().unwrap();
    assert_eq!(*detected.value, other.as_bytes());
    assert_eq!(
        second.placeholder.label(),
        format!("{}_{}", detected.kind, hex::encode(&detected.digest[..4]))
    );
}

#[test]
fn a_detected_secret_around_a_stored_one_is_masked_too() {
    let other = format!("ghp_{}", token(2, 36));
    let scrubbed = scrub_every_way(&detecting(&[("IN", &other[..20])]), other.as_bytes());
    assert_eq!(
        scrubbed.findings.iter().map(|found| found.span.clone()).collect::<Vec<_>>(),
        [0..20, 20..40]
    );
}

#[test]
fn a_colliding_hash_is_lengthened() {
    let input = format!("ghp_{}", token(2, 36));
    let label = |scrubber: &Scrubber| {
        scrub_every_way(scrubber, input.as_bytes()).findings[0].placeholder.label().to_owned()
    };
    let usual = label(&detecting(&[]));
    let taken = usual.clone();
    let longer = label(&detecting(&[]).avoiding(Arc::new(move |label, _| label == taken)));
    assert!(longer.starts_with(&usual) && longer.len() == usual.len() + 4);
}

#[test]
fn debug_output_holds_no_value() {
    let (value, other) = (token(1, 40), format!("ghp_{}", token(2, 36)));
    let scrubber = detecting(&[("KEY", &value)]);
    let mut stream = scrubber.stream();
    stream.push(&value.as_bytes()[..20]);
    let debug = format!("{scrubber:?} {stream:?} {:?}", scrubber.scrub(other.as_bytes()).findings);
    for secret in [&value[..8], &other[4..12]] {
        let as_numbers = format!("{:?}", secret.as_bytes());
        assert!(
            !debug.contains(secret) && !debug.contains(as_numbers.trim_matches(['[', ']'])),
            "{debug}"
        );
    }
}

#[test]
fn weak_values_are_told_from_strong_ones() {
    for weak in ["hunter2", "Password2024!", "aaaaaaaaaaaaaaaaaaaa", "my-secret-password"] {
        assert!(is_weak(weak.as_bytes()), "{weak}");
    }
    assert!((0..200).all(|seed| !is_weak(token(seed, 16).as_bytes())));
}
