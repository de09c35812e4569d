use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{LETTERS_AND_DIGITS, assignments, random};
use crate::import::{Format, ImportError, LineFault, MAX_FILE, dotenv, read};

/// A file, and the value that it gives `K`.
const FORMS: &[(&str, &str)] = &[
    ("export K=one", "one"),
    ("  K = one two  ", "one two"),
    ("'K'=one", "one"),
    (r#"K=" one ""#, " one "),
    ("K=' one '", " one "),
    ("K=one # note", "one"),
    ("K=one\t# note", "one"),
    (r#"K="one" # note"#, "one"),
    ("K= # note", ""),
    ("K=a#b", "a#b"),
    ("K=#b", "#b"),
    (r#"K="a # b""#, "a # b"),
    ("K=a$b", "a$b"),
    (r#"K="a$b""#, "a$b"),
    ("K='red$fox$9'", "red$fox$9"),
    ("K=${A}x", "${A}x"),
    ("K=$(date)", "$(date)"),
    ("K=`date`", "`date`"),
    (r#"K="a\$b""#, r"a\$b"),
    (r#"K="\n\r\t\a\b\f\v\\\"\'""#, "\n\r\t\x07\x08\x0c\x0b\\\"'"),
    (r#"K="\q\u00e9\x41""#, r"\q\u00e9\x41"),
    (r"K='a\nb\'c\\d'", r"a\nb'c\d"),
    (r"K=C:\new", r"C:\new"),
    (r#"K="a\\""#, r"a\"),
    ("K=it's", "it's"),
    (r#"K={"a": 1}"#, r#"{"a": 1}"#),
    ("K=a=b==;", "a=b==;"),
    ("K=\"one\n# two\nX=three\"", "one\n# two\nX=three"),
    ("K='one\n# two\nX=three'", "one\n# two\nX=three"),
    ("K=one\nK=two", "two"),
    ("K=", ""),
    (r#"K="""#, ""),
    ("K=one\nK\nOTHER # note", "one"),
    ("\n# note\n\t\nK=café", "café"),
];

#[test]
fn each_form_gives_its_value_however_the_file_was_saved() {
    for (written, value) in FORMS {
        let windows = format!("{written}\n").replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        for file in [
            written.as_bytes().to_vec(),
            written.replace('\n', "\r").into_bytes(),
            windows.clone().into_bytes(),
            marked.clone().into_bytes(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            assert_eq!(
                assignments(file, Format::Auto),
                Ok(vec![format!("K={value}")]),
                "{written}"
            );
        }
    }
}

#[test]
fn bytes_that_are_not_utf8_are_latin1() {
    assert_eq!(assignments(b"K=caf\xe9\x80", Format::Dotenv).unwrap(), ["K=café\u{80}"]);
}

#[test]
fn an_empty_value_does_not_stop_the_import() {
    assert_eq!(assignments("A=\nB=two\n", Format::Dotenv).unwrap(), ["A=", "B=two"]);
}

#[test]
fn a_quoted_pem_keeps_every_line_and_later_lines_are_counted() {
    let mut rng = fastrand::Rng::with_seed(1);
    let body = [(); 3].map(|()| random(&mut rng, LETTERS_AND_DIGITS, 64)).join("\n");
    let pem = format!("-----BEGIN THING-----\n{body}\n-----END THING-----");

    let variables = dotenv(format!("\nPEM=\"{pem}\"\nNEXT=1\n").as_bytes()).unwrap();

    assert_eq!(*variables[0].value, pem.as_bytes());
    assert_eq!([variables[0].line, variables[1].line], [2, 7]);
    assert!(!format!("{variables:?}").contains("value"));
}

#[test]
fn a_broken_line_is_named_by_its_number_and_never_quoted() {
    let value = random(&mut fastrand::Rng::with_seed(2), LETTERS_AND_DIGITS, 24);
    for (line, fault) in [
        (format!("K=\"{value}"), LineFault::UnclosedQuote),
        (format!("K='{value}\\'"), LineFault::UnclosedQuote),
        (format!("K=\"{value}\"b"), LineFault::TextAfterQuote),
        (format!("K=\"{value}\nB=\"two\""), LineFault::TextAfterQuote),
        (format!("K: {value}"), LineFault::NotAssignment),
        (format!("stray {value}"), LineFault::NotAssignment),
        (format!("{value}+/"), LineFault::NotAssignment),
        (format!("={value}"), LineFault::BadName),
        (format!("1K={value}"), LineFault::BadName),
        (format!("{value}/K=one"), LineFault::BadName),
    ] {
        let error = dotenv(format!("A=1\r\n\r\n{line}\r\n").as_bytes()).unwrap_err();
        assert_eq!(error, fault.at(3), "{line}");
        assert!(!format!("{error} {}", error.next_step()).contains(&value));
    }
}

#[test]
fn what_is_not_text_is_refused() {
    for file in [&b"K\0=\0o\0n\0e\0"[..], b"\xff\xfe\0\0K\0\0\0", b"\xff\xfeK\0=\0\x00\xd8"] {
        assert_eq!(dotenv(file).unwrap_err(), ImportError::NotText);
    }
}

#[test]
fn the_limit_is_sixteen_mebibytes() {
    let mut file = b"K=".to_vec();
    file.resize(MAX_FILE as usize + 1, b'a');
    assert_eq!(dotenv(&file).unwrap_err(), ImportError::TooLarge);
    file.pop();
    assert_eq!(dotenv(&file).unwrap()[0].value.len(), (16 << 20) - 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn quoted_values_come_back_unchanged(
        variables in prop::collection::btree_map("[A-Za-z_][A-Za-z0-9_.-]{0,8}", "[ -~\n\t\\\\'\"#é]{0,30}", 0..6),
        quote in "['\"]",
    ) {
        let escape = |value: &str| value.replace('\\', r"\\").replace(&quote, &format!(r"\{quote}"));
        let file: String = variables
            .iter()
            .map(|(name, value)| format!("{name} = {quote}{}{quote} # note\n", escape(value)))
            .collect();
        let expected = variables.iter().map(|(name, value)| format!("{name}={value}")).collect();
        prop_assert_eq!(assignments(file, Format::Dotenv), Ok(expected));
    }

    #[test]
    fn any_text_is_read_or_refused_at_a_line_that_it_has(file in r#"[Kx1é=:,;#'"\\ \n{}\[\]]{0,40}"#) {
        let lines = 1..=file.matches('\n').count() + 1;
        match read(file.as_bytes(), Format::Auto) {
            Ok(variables) => prop_assert!(variables.iter().all(|v| lines.contains(&v.line))),
            Err(ImportError::Line { line, .. }) => prop_assert!(lines.contains(&line)),
            Err(_) => prop_assert!(file.contains(['[', '{']), "only JSON and AWS files fail whole"),
        }
    }
}
