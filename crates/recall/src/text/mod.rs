//! From text in any script to the terms that are matched.

pub(crate) mod english;
mod fold;
mod tokens;

use std::ops::Range;

pub(crate) use fold::Folded;
pub(crate) use tokens::{Token, tokenise};

/// The longest name that can label a turn of a dialogue, in bytes and in words.
const LABEL_BYTES: usize = 40;
const LABEL_WORDS: usize = 3;

/// Whether a text is labelled with its speaker, as in `Ann: hello`.
pub(crate) fn is_turn(text: &Folded) -> bool {
    text.bytes().take(LABEL_BYTES).position(|byte| byte == b':').is_some_and(|colon| {
        let (label, rest) = (&text[..colon], &text[colon + 1..]);
        label.starts_with(char::is_alphabetic)
            && label.split(' ').count() <= LABEL_WORDS
            && rest.starts_with(|next: char| !next.is_ascii_graphic())
    })
}

/// Where the sentences that end in a question mark are, in order.
pub(crate) fn questions(text: &Folded) -> Vec<Range<usize>> {
    let mut questions = Vec::new();
    if !text.contains('?') {
        return questions;
    }
    let mut start = 0;
    for (at, mark) in text.match_indices(['.', '!', '?', '\n', '。']) {
        let end = at + mark.len();
        // Not the marks inside a URL or a version.
        if mark == "\n" || !text[end..].starts_with(|next: char| next.is_ascii_alphanumeric()) {
            questions.extend((mark == "?").then_some(start..end));
            start = end;
        }
    }
    questions
}
