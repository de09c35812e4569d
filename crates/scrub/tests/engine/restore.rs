//! Reading a file scrubbed, editing it, and writing it back.

use tacita_scrub::{RestoreError, Restorer, Scrubber};
use zeroize::Zeroizing;

use crate::support::{detecting, pem, pipe, scrub, token};

/// Three versions of one secret, so that one placeholder has three meanings.
fn versions() -> ([String; 3], Scrubber) {
    let [a, b, c] = [1, 2, 3].map(|seed| token(seed, 24));
    let scrubber = detecting(&[("KEY", &a), ("KEY", &b), ("KEY", &c), ("PEM", &pem(1))]);
    ([a, b, c], scrubber)
}

fn write_back(
    original: &str,
    edit: impl Fn(&str) -> String,
) -> Result<String, RestoreError<&'static str>> {
    let (_, scrubber) = versions();
    let edited = edit(&scrub(&scrubber, original));
    let resolve = |placeholder: &tacita_scrub::Placeholder| match placeholder.label() {
        "NEW" => Ok(Zeroizing::new(b"resolved".to_vec())),
        _ => Err("unknown"),
    };
    let restored =
        Restorer::new(&scrubber, original.as_bytes()).restore(edited.as_bytes(), resolve)?;
    Ok(String::from_utf8(restored.to_vec()).expect("the file is text"))
}

/// The same edit must give the same file whether or not the editor saw the secrets.
fn assert_survives(original: &str, edit: impl Fn(&str) -> String) {
    assert_eq!(write_back(original, &edit).expect("the edit is clear"), edit(original));
}

fn pick_lines(order: &'static [usize]) -> impl Fn(&str) -> String {
    move |text| {
        order
            .iter()
            .map(|&line| format!("{}\n", text.lines().nth(line).expect("the line exists")))
            .collect()
    }
}

#[test]
fn every_secret_keeps_its_encoding() {
    let ([a, ..], _) = versions();
    let base64 = String::from_utf8(pipe("base64", format!("x{a}\n"))).unwrap();
    let original =
        format!("A={a}\r\nB={base64}C={}\nD=ghp_{}\nport=1\n", hex::encode_upper(&a), token(9, 36));
    assert_survives(&original, |text| text.replace("port=1", "port=2\nhost=db"));
}

#[test]
fn former_values_follow_their_lines() {
    let ([a, b, c], _) = versions();
    let original = format!("NOW={a}\n# before\nOLD={b}\nOLDER={c}\n");
    for order in [&[3, 1, 0, 2][..], &[2], &[0, 0, 3]] {
        assert_survives(&original, pick_lines(order));
    }
    assert_survives(&original, |text| text.replace('\n', " # checked\n"));
    assert_survives(&original, |text| text.replace('\n', "\r\n  "));
}

#[test]
fn equal_lines_follow_their_headings() {
    let ([a, b, c], _) = versions();
    let original = format!("[a]\nuser=x\nkey={a}\n[b]\nuser=x\nkey={b}\n[c]\nuser=x\nkey={c}\n");
    for order in [&[3, 4, 5, 0, 1, 2, 6, 7, 8][..], &[3, 4, 5, 6, 7, 8], &[6, 8]] {
        assert_survives(&original, pick_lines(order));
    }
    assert_survives(&original, |text| {
        text.replace("[b]", "[renamed]").replace("user=x", "user=y\nnew=1")
    });
}

#[test]
fn parts_keep_their_order() {
    let original: String = pem(1).lines().map(|line| format!("# {line}\n")).collect();
    assert_survives(&format!("title\n{original}"), |text| text.replace("title", "new\nlines"));
}

#[test]
fn what_is_truly_ambiguous_is_refused() {
    let ([a, b, _], _) = versions();
    let refused = |original: &str, edit: &dyn Fn(&str) -> String| match write_back(original, edit) {
        Err(RestoreError::Ambiguous { placeholder, line }) => {
            (placeholder.label().to_owned(), line)
        }
        other => panic!("{:?}", other.map(|_| "restored")),
    };
    assert_eq!(
        refused(&format!("keys:\n- {a}\n- {b}\n"), &pick_lines(&[0, 1])),
        ("KEY".to_owned(), 2)
    );
    assert_eq!(
        refused(&format!("A={a}\nB={b}\n"), &|text| format!("{text}C={{{{SECRET:KEY}}}}\n")).1,
        3
    );
    let sections = format!("[a]\nkey={a}\n[b]\nkey={b}\n");
    assert_eq!(
        refused(&sections, &|text| pick_lines(&[2, 3])(text) + "[new]\nkey={{SECRET:KEY}}\n").1,
        2
    );
}

#[test]
fn text_that_looked_like_a_placeholder_stays_text() {
    let ([a, ..], _) = versions();
    assert_survives(
        &format!("# write {{{{SECRET:KEY}}}} or {{{{SECRET:NEW}}}}\nkey={a}\n"),
        pick_lines(&[1, 0]),
    );
}

#[test]
fn other_placeholders_are_resolved_or_stop_the_write() {
    assert_eq!(
        write_back("a\n", |text| format!("{text}{{{{SECRET:NEW}}}}")).unwrap(),
        "a\nresolved"
    );
    assert!(matches!(
        write_back("a\n", |_| "{{SECRET:GONE}}".to_owned()),
        Err(RestoreError::Unresolved("unknown"))
    ));
}
