//! The copy of a script that the grammar is shown.
//!
//! Whatever the grammar would misread is overwritten with characters that keep the script's
//! structure. The copy has the same length, so every span in the tree is a span of the script.

use tacita_scrub::Placeholder;

use super::quoting::ends_in_dollar;

pub(super) fn mask(script: &str) -> Vec<u8> {
    let mut text = script.as_bytes().to_vec();
    mask_escapes(&mut text);
    mask_dollars(&mut text);
    mask_placeholders(script, &mut text);
    mask_operators(&mut text);
    text
}

/// `\'` stays, because between single quotes that quote closes them.
fn mask_escapes(text: &mut [u8]) {
    for index in 1..text.len() {
        if text[index - 1] == b'\\' && text[index].is_ascii() && !b"'\n".contains(&text[index]) {
            text[index - 1..=index].fill(b'.');
        }
    }
}

fn mask_placeholders(script: &str, text: &mut [u8]) {
    for (span, _) in Placeholder::find_all(script.as_bytes()) {
        let before = &script[..span.start];
        text[span.start - usize::from(ends_in_dollar(before))..span.end].fill(b'_');
        // The placeholder is no part of the name in `$name{{SECRET:…}}`.
        let name = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if name.len() < before.len() && name.ends_with('$') {
            text[span.start] = b'.';
        }
    }
}

/// Hides a `$` that starts nothing, and the inside of an expansion that holds nothing of interest.
fn mask_dollars(text: &mut [u8]) {
    let mut index = 0;
    while index < text.len() {
        match &mut text[index..] {
            [b'$', b'$', ..] => index += 1,
            [b'$', b'{', rest @ ..] => {
                let length = plain_length(rest);
                if rest.get(length) == Some(&b'}') {
                    rest[..length].fill(b'x');
                }
            }
            [b'$', b'(', b'(', rest @ ..] => {
                if let Some(length) = arithmetic_length(&rest[..plain_length(rest)]) {
                    rest[..length].fill(b'x');
                }
            }
            [dollar @ b'$', next, ..] if b" \t\n|&;<>)/\\.,:=%^+]}".contains(next) => {
                *dollar = b'.'
            }
            _ => {}
        }
        index += 1;
    }
}

/// How far `text` goes without a quote, a substitution, a brace or a line end.
fn plain_length(text: &[u8]) -> usize {
    let plain = |&index: &usize| {
        !b"'\"`{}\n".contains(&text[index])
            && !matches!(text[index..], [b'$' | b'<' | b'>', b'(', ..])
    };
    (0..text.len()).take_while(plain).count()
}

/// Where the `))` is that closes the arithmetic which `text` is the rest of.
fn arithmetic_length(text: &[u8]) -> Option<usize> {
    let mut open = 0;
    let end = text.iter().position(|&byte| {
        open += isize::from(byte == b'(') - isize::from(byte == b')');
        open < 0
    })?;
    text[end..].starts_with(b"))").then_some(end)
}

fn mask_operators(text: &mut [u8]) {
    for index in 0..text.len() {
        let starts_word = index == 0 || b" \t\n;&|(`".contains(&text[index - 1]);
        let replacement: &[u8] = match text[index..] {
            // The grammar takes these in fewer places than it takes `<`.
            [b'<', b'<', b'<', ..] => b"<  ",
            [b'<', b'>', ..] => b"< ",
            // It reads what follows these as an expression, even among a command's arguments.
            [b'[', b' ', ..] if starts_word => b"_",
            [b'=', b'='] | [b'=', b'=', b' ' | b'\n' | b';', ..] if starts_word => b"!",
            _ => continue,
        };
        text[index..][..replacement.len()].copy_from_slice(replacement);
    }
}
