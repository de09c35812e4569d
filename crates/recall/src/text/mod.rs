//! From text in any script to the terms that are matched.

pub(crate) mod english;
mod fold;
mod tokens;

pub(crate) use fold::Folded;
pub(crate) use tokens::{Token, tokenise};

/// The longest name that can label a turn of a dialogue, in bytes and in words.
const LABEL_BYTES: usize = 40;
const LABEL_WORDS: usize = 3;

/// The label of a turn such as `Ann: hello`.
pub(crate) fn speaker(text: &Folded) -> Option<&str> {
    let colon = text.bytes().take(LABEL_BYTES).position(|byte| byte == b':')?;
    let (label, rest) = (&text[..colon], &text[colon + 1..]);
    let is_name = label.starts_with(char::is_alphabetic) && label.split(' ').count() <= LABEL_WORDS;
    let is_punctuation = rest.starts_with(|next: char| !next.is_ascii_graphic());
    (is_name && is_punctuation).then_some(label)
}

/// Whether a sentence of the text ends in a question mark. That of a URL does not count.
pub(crate) fn asks(text: &Folded) -> bool {
    let ends_sentence =
        |(at, _)| !text[at + 1..].starts_with(|next: char| next.is_ascii_alphanumeric());
    text.match_indices('?').any(ends_sentence) || (!text.is_ascii() && text.contains('؟'))
}
