//! Where a mask starts and ends, when the text around a value or the value itself could mislead.

use crate::support::{pem, pipe, scrub, scrub_every_way, scrubber, text, token};

#[test]
fn an_early_wrap_leaves_two_symbols_at_most() {
    // Quotes and `$` are no symbols, and `%5C` and `\n` read as one and none.
    let letters = token(1, 24);
    let odd = ["\"':$", "%5C", "\\n", "é"].map(|odd| format!("q{odd}{letters}"));
    for value in odd.into_iter().chain([token(1, 40)]) {
        for (cut, _) in value.char_indices().skip(1) {
            for wrap in ["\n", "\r\n    "] {
                let (head, tail) = value.split_at(cut);
                let input = format!("see {head}{wrap}{tail} here\n");
                let output = text(scrub_every_way(&scrubber(&[("KEY", &value)]), input.as_bytes()));
                let (before, after) = output.split_once("{{SECRET:KEY|").expect(&output);
                let left = before.strip_prefix("see ").expect(&output).trim_end();
                assert!(left.len() <= if value == token(1, 40) { 2 } else { 5 }, "{output}");
                assert!(after.ends_with("}} here\n"), "{output}");
            }
        }
    }
}

#[test]
fn a_stray_escape_character_hides_no_encoded_value() {
    for value in [token(1, 8), token(2, 40), "correct horse battery staple".to_owned()] {
        let scrubber = scrubber(&[("KEY", &value)]);
        for (pipeline, form) in
            [("xxd -p | tr -d '\\n'", "hex"), ("base64 | tr -d '\\n'", "base64")]
        {
            let encoded = String::from_utf8(pipe(pipeline, &value)).unwrap();
            for stray in ["100%", "%4", "C:\\", "\\x", "\\u00"] {
                let input = format!("{stray}{encoded} ok");
                let output = text(scrub_every_way(&scrubber, input.as_bytes()));
                assert_eq!(output, format!("{stray}{{{{SECRET:KEY|{form}}}}} ok"));
            }
        }
    }
}

#[test]
fn a_short_value_is_found_disguised_but_only_as_a_whole_word() {
    let value = token(1, 7);
    let scrubber = scrubber(&[("KEY", &value)]);
    let (head, tail) = value.split_at(3);
    let escaped = value.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    for (shown, form) in [(format!("{head}\x1b[31m{tail}"), "wrapped"), (escaped, "json")] {
        let output = text(scrub_every_way(&scrubber, format!("a {shown} b").as_bytes()));
        assert_eq!(output, format!("a {{{{SECRET:KEY|{form}}}}} b"));
        for glued in [format!("x{shown}"), format!("{shown}x")] {
            assert_eq!(text(scrub_every_way(&scrubber, glued.as_bytes())), glued);
        }
    }
}

#[test]
fn a_fragment_leaves_neighbouring_words_that_agree_by_chance() {
    let (value, pem) = (token(1, 40), pem(1));
    let scrubber = scrubber(&[("KEY", &value), ("KEY", &pem)]);
    // What comes before the fragment, the fragment, and what comes after it.
    for (whole, at) in
        [(&value, [0, 1, 20, 21]), (&value, [19, 20, 39, 40]), (&pem, [91, 93, 157, 159])]
    {
        let [before, fragment, after] = [0, 1, 2].map(|part| whole[at[part]..at[part + 1]].trim());
        let output = scrub(&scrubber, format!("#{before} {fragment} {after}#"));
        assert_eq!(output, format!("#{before} {{{{SECRET:KEY|part}}}} {after}#"));
    }
}

#[test]
fn a_fragment_takes_the_letter_of_an_escape_only_if_it_needs_it() {
    let tail = token(2, 20);
    let scrubber = scrubber(&[("KEY", &format!("{}n{tail}", token(1, 20)))]);
    assert_eq!(scrub(&scrubber, format!("\\n{}", &tail[..15])), "\\{{SECRET:KEY|part}}");
    assert_eq!(scrub(&scrubber, format!("\\n{}", &tail[..16])), "\\n{{SECRET:KEY|part}}");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn an_openssh_key_is_masked_and_its_public_half_is_not() {
    for kind in ["ed25519", "ecdsa", "rsa -b 2048"] {
        let make = format!(
            "cd \"$(mktemp -d)\" && ssh-keygen -q -t {kind} -N '' -f key && cat key.pub key && rm -r \"$PWD\""
        );
        let files = String::from_utf8(pipe(&make, "")).unwrap();
        let (public, private) = files.trim_end().split_once('\n').unwrap();
        let scrubber = scrubber(&[("KEY", private)]);
        assert_eq!(scrub(&scrubber, public), public);
        assert_eq!(scrub(&scrubber, private), "{{SECRET:KEY}}");
        for line in private.lines().filter(|line| line.len() == 70) {
            assert_eq!(scrub(&scrubber, format!("> {line}\n")), "> {{SECRET:KEY|part}}\n");
        }
        // The 32 private bytes of an Ed25519 key start at byte 161.
        if kind == "ed25519" {
            let body = private.lines().skip(1).collect::<String>();
            assert_eq!(scrub(&scrubber, &body[220..236]), "{{SECRET:KEY|part}}");
        }
    }
}
