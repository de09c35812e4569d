//! Values as real tools print them.

use crate::support::{
    awkward, detecting, pem, pipe, python, scrub, scrub_every_way, scrubber, text, token,
};

const BEFORE: &str = "Some ordinary words come first, then it says: ";

/// Checks that the pipeline's rendering of `value` alone becomes `expected`.
fn assert_becomes(value: &str, pipeline: &str, expected: &str) {
    let output = scrub_every_way(&scrubber(&[("KEY", value)]), &pipe(pipeline, value));
    assert_eq!(String::from_utf8_lossy(output.text.as_bytes()), expected, "{pipeline}");
}

/// Prints a value and a decoy of the same shape among other text. The bytes that differ are those that carry the value:
/// all but `tolerated` of them must be masked, and every mask must cover some or lie close to them.
fn assert_hidden(make: fn(u64) -> String, pipeline: &str, shift: usize, tolerated: usize) {
    let print = |seed| {
        pipe(pipeline, format!("{}{}\nand more words follow it.\n", &BEFORE[shift..], make(seed)))
    };
    let (printed, decoy) = (print(1), print(2));
    assert_eq!(printed.len(), decoy.len(), "{pipeline}");
    let secret: Vec<_> =
        (0..printed.len()).filter(|&at| printed[at] != decoy[at]).map(|at| at as u64).collect();

    let scrubbed = scrub_every_way(&scrubber(&[("KEY", &make(1))]), &printed);
    let shown = String::from_utf8_lossy(scrubbed.text.as_bytes());
    let left = secret
        .iter()
        .filter(|at| !scrubbed.findings.iter().any(|found| found.span.contains(at)))
        .count();
    assert!(left <= tolerated, "`{pipeline}` shifted by {shift} leaves {left} bytes:\n{shown}");
    if !make(1).starts_with("-----") {
        let near = secret[0] - 8..secret[secret.len() - 1] + 8;
        let is_near =
            |span: &std::ops::Range<u64>| near.contains(&span.start) && near.contains(&span.end);
        assert!(
            scrubbed.findings.iter().all(|found| is_near(&found.span)),
            "`{pipeline}` masks too much:\n{shown}"
        );
    }
}

fn key(seed: u64) -> String {
    token(seed, 40)
}

fn password(seed: u64) -> String {
    token(seed, 9)
}

#[test]
fn base64_is_found_at_every_alignment() {
    for make in [key, password, awkward] {
        for shift in 0..3 {
            assert_hidden(make, "base64 | tr -d '\\n'", shift, 0);
            assert_hidden(make, "base64 | tr -d '\\n=' | tr '+/' '-_'", shift, 0);
        }
    }
}

#[test]
fn base64_of_a_value_alone_becomes_one_placeholder() {
    for len in 39..42 {
        assert_becomes(&token(1, len), "base64 | tr -d '\\n'", "{{SECRET:KEY|base64}}");
        assert_becomes(&token(1, len), "base64 | tr -d '\\n='", "{{SECRET:KEY|base64}}");
    }
    let quoted = format!("base64 | tr -d '\\n' | {}", python("quote(s, safe=\"\")"));
    assert_becomes(&awkward(1), &quoted, "{{SECRET:KEY|base64}}");
    assert_becomes(&pem(1), "base64 | sed 's/$/\\r/'", "{{SECRET:KEY|base64}}\r\n");
}

#[test]
fn basic_auth_keeps_its_header() {
    let login = pipe("base64 | tr -d '\\n'", format!("deploy:{}", key(1)));
    let header = [b"> Authorization: Basic ", login.as_slice(), b"\r\n"].concat();
    let expected = "> Authorization: Basic ZGVwbG95O{{SECRET:KEY|base64}}\r\n";
    assert_eq!(scrub(&scrubber(&[("KEY", &key(1))]), &header), expected);
    assert_eq!(scrub(&detecting(&[("KEY", &key(1))]), &header), expected);
}

#[test]
fn a_dump_in_colour_leaves_no_run_of_a_value() {
    let green =
        "sed -E 's/ ([0-9a-f]{2})([0-9a-f]{2})/ \\o033[32m\\1\\o033[0m\\o033[32m\\2\\o033[0m/g'";
    assert_hidden(|seed| token(seed, 42), &format!("xxd | {green}"), 8, 1);
}

#[test]
fn wrapped_base64_is_found_behind_any_prefix() {
    for decorate in [
        "cat",
        "sed 's/^/    /'",
        "sed 's/$/\\r/'",
        "cat -n",
        "sed 's/^/+/'",
        "sed 's/^/web-1  | /'",
    ] {
        for shift in [0, 7, 14] {
            assert_hidden(
                |seed| token(seed, 120),
                &format!("base64 | tr -d '\\n' | fold -w 64 | {decorate}"),
                shift,
                6,
            );
        }
    }
}

#[test]
fn base64_over_another_encoding_is_found() {
    assert_hidden(|seed| token(seed, 48), "base64 | tr -d '\\n' | base64 | tr -d '\\n'", 1, 0);
    assert_becomes(
        &awkward(1),
        &format!("{} | base64 | tr -d '\\n'", python("quote(s, safe=\"\")")),
        "{{SECRET:KEY|base64}}",
    );
}

#[test]
fn hex_is_found_in_either_case_and_with_separators() {
    for style in ["cat", "tr a-f A-F", "sed 's/../& /g; s/ $//'", "sed 's/../&:/g; s/:$//'"] {
        assert_becomes(
            &awkward(1),
            &format!("xxd -p | tr -d '\\n' | {style} | tr -d '\\n'"),
            "{{SECRET:KEY|hex}}",
        );
    }
    assert_becomes(
        &key(1),
        "xxd -p | tr -d '\\n' | sed 's/../\\\\x&/g' | tr -d '\\n'",
        "{{SECRET:KEY|json}}",
    );
    assert_hidden(key, "xxd -p", 0, 5);
    assert_hidden(key, "od -An -tx1", 0, 5);
}

#[test]
fn dumps_lose_their_cells_and_their_text_column() {
    for dump in [
        "xxd",
        "xxd -u -g1",
        "xxd -c 8",
        "hexdump -C",
        "od -tx1",
        "od -Ax -tx1",
        "od -c",
        "od -x",
        "xxd | cat -n",
    ] {
        for (make, shift) in [(key as fn(u64) -> String, 0), (key, 13), (password, 2), (awkward, 5)]
        {
            let print =
                |seed| pipe(dump, format!("{}{}\nand more.\n", &BEFORE[shift..], make(seed)));
            let (printed, decoy) = (print(1), print(2));
            let scrubbed = scrub_every_way(&scrubber(&[("KEY", &make(1))]), &printed);
            let shown = String::from_utf8_lossy(scrubbed.text.as_bytes());
            let is_masked =
                |at: usize| scrubbed.findings.iter().any(|found| found.span.contains(&(at as u64)));
            assert!(
                (0..printed.len()).all(|at| printed[at] == decoy[at] || is_masked(at)),
                "{dump}:\n{shown}"
            );
            let printed = String::from_utf8_lossy(&printed);
            assert_eq!(shown.lines().count(), printed.lines().count(), "{dump}:\n{shown}");
            assert!(
                shown.lines().zip(printed.lines()).all(|(a, b)| a[..6] == b[..6]),
                "{dump} lost an offset:\n{shown}"
            );
        }
    }
}

#[test]
fn dumps_are_found_inside_json_and_around_other_encodings() {
    for dump in ["xxd", "hexdump -C", "od -c"] {
        assert_hidden(key, &format!("{dump} | {}", python("json.dumps({\"output\": s})")), 3, 0);
    }
    assert_hidden(key, "base64 | tr -d '\\n' | xxd", 0, 0);
    assert_hidden(key, "iconv -f UTF-8 -t UTF-16LE | hexdump -C", 0, 0);
}

#[test]
fn url_encoders_may_disagree() {
    for encoder in [
        "quote(s)",
        "quote(s, safe=\"\")",
        "quote(quote(s))",
        "quote(s, safe=\"!$&+=\")",
        "quote_plus(s)",
    ] {
        assert_becomes(&awkward(1), &python(encoder), "{{SECRET:KEY|url}}");
    }
    assert_becomes(
        &awkward(1),
        &python("\"\".join(f\"%{b:02x}\" for b in s.encode())"),
        "{{SECRET:KEY|url}}",
    );
}

#[test]
fn json_is_found_as_each_language_escapes_it() {
    let go = "json.dumps(s, ensure_ascii=False).replace(\"<\", r\"\\u003c\").replace(\"&\", r\"\\u0026\")";
    let php = "json.dumps(s).replace(\"/\", r\"\\/\")";
    for encoder in ["json.dumps(s)", go, php] {
        assert_becomes(&awkward(1), &python(encoder), "\"{{SECRET:KEY|json}}\"");
        assert_becomes(&pem(1), &python(encoder), "\"{{SECRET:KEY|json}}\"");
    }
    let thrice = python("json.dumps(json.dumps(json.dumps(s)))");
    assert_becomes(&awkward(1), &thrice, r#""\"\\\"{{SECRET:KEY|json}}\\\"\"""#);
    assert_becomes(&awkward(1), &python("repr(s)"), "'{{SECRET:KEY|json}}'");
    assert_becomes(&awkward(1), &python("repr(s.encode())"), "b'{{SECRET:KEY|json}}'");
}

#[test]
fn escaped_characters_at_a_values_edges_are_masked_with_it() {
    let value = format!("\"{}\\", key(1));
    assert_becomes(&value, &python("json.dumps(s)"), "\"{{SECRET:KEY|json}}\"");
    assert_becomes(&value, &python("quote(s)"), "{{SECRET:KEY|url}}");
}

#[test]
fn shell_quoting_and_entities_are_found() {
    let value = format!("{} it's $5 & (more)!{}", token(1, 4), token(2, 4));
    assert_becomes(&value, "printf %q \"$(cat)\"", "{{SECRET:KEY|shell}}");
    assert_becomes(&value, &python("shlex.quote(s)"), "'{{SECRET:KEY|shell}}'");
    assert_becomes(&awkward(1), "printf %q \"$(cat)\"", "$'{{SECRET:KEY|json}}'");
    assert_becomes(&awkward(1), &python("html.escape(s)"), "{{SECRET:KEY|html}}");
    let numeric =
        python("html.escape(html.escape(s)).encode(\"ascii\", \"xmlcharrefreplace\").decode()");
    assert_becomes(&awkward(1), &numeric, "{{SECRET:KEY|html}}");
}

#[test]
fn encodings_may_be_stacked() {
    for stack in [
        "quote(json.dumps(s))",
        "html.escape(json.dumps(s))",
        "json.dumps(html.escape(s))",
        "quote(html.escape(s))",
    ] {
        assert_hidden(awkward, &python(stack), 0, 0);
    }
    for width in 20..24 {
        assert_hidden(awkward, &format!("{} | fold -w {width}", python("quote(s)")), 0, 5);
    }
}

#[test]
fn colour_codes_do_not_hide_a_value() {
    for value in [key(1), password(1)] {
        let grep = format!("grep --color=always -F {}", &value[3..6]);
        assert_becomes(&value, &grep, "{{SECRET:KEY|wrapped}}\n");
        assert_becomes(
            &value,
            &format!("{grep} | {}", python("json.dumps(s)")),
            "\"{{SECRET:KEY|json}}\\n\"",
        );
    }
}

#[test]
fn utf16_is_found_in_both_orders_and_stays_aligned() {
    for order in ["UTF-16LE", "UTF-16BE"] {
        for (label, value) in [("KEY", key(1)), ("KEYS", awkward(1)), ("PIN", token(1, 5))] {
            let encode = |text: &str| pipe(&format!("iconv -f UTF-8 -t {order}"), text);
            let scrubbed =
                scrub_every_way(&scrubber(&[(label, &value)]), &encode(&format!("a = {value} ok")));
            let output = scrubbed.text.into_bytes();
            assert!(
                output.starts_with(&encode("a = "))
                    && output.ends_with(&encode(" ok"))
                    && output.len().is_multiple_of(2)
            );
            let visible = String::from_utf8_lossy(&output).replace('\0', "");
            assert_eq!(visible, format!("a = {{{{SECRET:{label}|utf16}}}} ok"));
        }
    }
}

#[test]
fn line_wraps_leave_at_most_five_bytes() {
    for width in [1, 7, 20, 47, 50, 51, 52, 60] {
        assert_hidden(key, &format!("fold -w {width}"), 0, 5);
        assert_hidden(key, &format!("fold -w {width} | sed 's/^/   /; s/$/\\r/'"), 0, 5);
    }
    assert_becomes(&key(1), "fold -w 16", "{{SECRET:KEY|wrapped}}");
    assert_hidden(key, "fold -w 56 | cat -n", 0, 0);
}

#[test]
fn od_in_two_formats_loses_both_lines() {
    for pipeline in ["od -tx1 -c", "od -c -tx1"] {
        for shift in [0, 5, 11] {
            assert_hidden(key, pipeline, shift, 0);
            assert_hidden(password, pipeline, shift, 0);
        }
    }
    // The cell `3d` starts like a text column for the `3` before it.
    assert_hidden(|seed| format!("{}3={}", token(seed, 3), token(seed + 9, 6)), "od -tx1 -c", 0, 0);
}

#[test]
fn other_spellings_of_accents_are_found() {
    let value = format!("{}é{}ß{}", token(1, 5), token(2, 5), token(3, 5));
    assert_becomes(&value, &python("ascii(s)"), "'{{SECRET:KEY|part}}'");
    assert_becomes(&value, "od -An -c", "   {{SECRET:KEY|part}}\n");
}

#[test]
fn a_fragment_may_start_or_end_in_an_escaped_character() {
    let value = format!("{0}é{1}€😀{2}ß{3}", token(1, 9), token(2, 9), token(3, 9), token(4, 9));
    let scrubber = scrubber(&[("KEY", &value)]);
    let escapes: [fn(char) -> String; 2] = [
        |char| char.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        |char| format!("&#{};", u32::from(char)),
    ];
    for escape in escapes {
        let spell = |char: char| if char.is_ascii() { char.to_string() } else { escape(char) };
        let characters: Vec<_> = value.chars().map(spell).collect();
        for fragment in characters.windows(18) {
            let output = scrub_every_way(&scrubber, format!("<{}>", fragment.concat()).as_bytes());
            assert_eq!(text(output), "<{{SECRET:KEY|part}}>", "{}", fragment.concat());
        }
    }
}

#[test]
fn every_line_of_a_pem_key_is_found() {
    for pipeline in
        ["cat -n", "grep -n .", "sed 's/^/+/'", "sed 's/^/< /'", "sed -n 3p", "sed -n 5p", "sort"]
    {
        let printed = pipe(pipeline, pem(1));
        let output = scrub_every_way(&scrubber(&[("KEY", &pem(1))]), &printed).text.into_bytes();
        let body = pem(1).lines().filter(|line| !line.starts_with('-')).collect::<String>();
        let leaks = |six: &[u8]| output.windows(6).any(|window| window == six);
        assert!(
            !body.as_bytes().windows(6).any(leaks),
            "{pipeline}:\n{}",
            String::from_utf8_lossy(&output)
        );
    }
    let from_terminal = pem(1).replace('\n', "\r\n") + "\r\n";
    assert_eq!(scrub(&scrubber(&[("KEY", &pem(1))]), from_terminal), "{{SECRET:KEY}}\r\n");
}
