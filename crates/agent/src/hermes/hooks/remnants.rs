//! Pieces of secrets, too short to be recognised, that Hermes leaves in a command's output.

use std::ops::Range;

use tacita_scrub::{Finding, Placeholder};
use tacita_vault::Vault;

/// The two ends of the notice that stands for the middle of a long output.
const GAP: (&str, &str) = ("\n\n... [OUTPUT TRUNCATED - ", " total] ...\n\n");
/// The most that is dropped on either side of it.
const MAX_DROPPED: usize = 256;

/// Hermes shortens a token to this many characters on either side of three dots.
const HEAD: usize = 6;
const TAIL: usize = 4;

/// Hermes cuts a long output while it collects it, so the words at the cut may be halves of a secret.
pub(super) fn without_cut_words(output: &str) -> Option<String> {
    let start = output.find(GAP.0)?;
    let end = start + output[start..].find(GAP.1)? + GAP.1.len();
    let in_word = |(_, c): &(usize, char)| !c.is_whitespace();
    let before = output[..start].char_indices().rev().take(MAX_DROPPED).take_while(in_word);
    let after = output[end..].char_indices().take(MAX_DROPPED).take_while(in_word);
    let head = before.last().map_or(start, |(at, _)| at);
    let tail = after.last().map_or(end, |(at, c)| end + at + c.len_utf8());
    Some([&output[..head], &output[start..end], &output[tail..]].concat())
}

/// Replaces each `abcdef...wxyz` that only one stored value fits by that value's placeholder.
pub(super) fn name_shortened(output: &str, vault: &Vault, found: &mut Vec<Finding>) -> String {
    let (mut named, mut copied) = (String::new(), 0);
    for span in shortened(output) {
        if span.start >= copied
            && let Some(placeholder) = only_fit(output[span.clone()].as_bytes(), vault)
        {
            named.push_str(&output[copied..span.start]);
            named.push_str(&placeholder.to_string());
            copied = span.end;
            let span = span.start as u64..span.end as u64;
            found.push(Finding { span, placeholder, detected: None });
        }
    }
    named + &output[copied..]
}

fn only_fit(shortened: &[u8], vault: &Vault) -> Option<Placeholder> {
    let wanted @ (head, _) = ends(shortened)?;
    let mut fitting =
        vault.masked_starting_with(head).filter(|(_, value)| ends(value.expose()) == Some(wanted));
    let (label, value) = fitting.next()?;
    fitting.all(|(_, other)| other == value).then(|| label.placeholder())
}

fn ends(text: &[u8]) -> Option<(&[u8; HEAD], &[u8; TAIL])> {
    let (head, rest) = text.split_first_chunk()?;
    Some((head, rest.last_chunk()?))
}

fn shortened(output: &str) -> impl Iterator<Item = Range<usize>> {
    output.match_indices("...").filter_map(|(at, dots)| {
        let span = at.checked_sub(HEAD)?..at + dots.len() + TAIL;
        output.get(span.clone())?.bytes().all(|byte| byte.is_ascii_graphic()).then_some(span)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_at_the_cut_are_dropped() {
        let gap = format!("{}9 chars omitted out of 99{}", GAP.0, GAP.1);
        let output = format!("one twé{gap}éree four");
        assert_eq!(without_cut_words(&output), Some(format!("one {gap} four")));
        assert_eq!(without_cut_words("one two"), None);
    }
}
