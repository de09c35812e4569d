//! Hermes's own masks, which run inside its tools and cannot be turned back.
//!
//! They stay in force. Where Tacita knows what one of them hides, the model gets the placeholder
//! instead; where it does not, the mask stands, and is never written over the value.

use std::collections::HashSet;
use std::ops::Range;

use tacita_scrub::Placeholder;

pub(super) const PRIVATE_KEY: &str = "[REDACTED PRIVATE KEY]";
pub(super) const CUT: &str = "... [truncated]";
const HIDDEN: &str = "«redacted-secret»";

/// Masks that mean nothing else, by how they begin.
const UNMISTAKABLE: [&str; 2] = ["«redacted", "{{SECR..."];
/// How much of the text before a mask has to match the file.
const CONTEXT: usize = 24;
/// Bounds the work that is quadratic in a line's length.
const MAX_LINE: usize = 4096;

/// Joins two views of the same text: Tacita's placeholders, and of the rest only the words that
/// Hermes's view has too.
pub(super) fn combine(scrubbed: &str, shown: &str) -> String {
    let is_armour = |word: &str| {
        shown.contains(PRIVATE_KEY)
            && word.len() < 16
            && word.bytes().all(|byte| byte == b'-' || byte.is_ascii_uppercase())
    };
    let mut combined = String::with_capacity(scrubbed.len());
    let add_words = |combined: &mut String, text: &str| {
        for piece in text.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            combined.push_str(if shown.contains(word) || is_armour(word) { word } else { HIDDEN });
            combined.push_str(&piece[word.len()..]);
        }
    };
    let mut copied = 0;
    for (span, _) in Placeholder::find_all(scrubbed.as_bytes()) {
        add_words(&mut combined, &scrubbed[copied..span.start]);
        combined.push_str(&scrubbed[span.clone()]);
        copied = span.end;
    }
    add_words(&mut combined, &scrubbed[copied..]);
    combined
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '"' | '\'' | ',')
}

/// Hermes takes a placeholder after `Authorization:` or `TOKEN=` for a secret. Puts those back
/// into a command's output, given the output as it was before Hermes masked it.
pub(super) fn mend_output(scrubbed: &str, shown: &str) -> Option<String> {
    let count = |text: &str| Placeholder::find_all(text.as_bytes()).count();
    let scrubbed = scrubbed.trim();
    if count(shown) >= count(scrubbed) || shown.split('\n').count() != scrubbed.split('\n').count()
    {
        return None;
    }
    let lines = scrubbed.split('\n').zip(shown.split('\n')).map(|(ours, theirs)| {
        let mendable =
            count(theirs) < count(ours) && ours.len() <= MAX_LINE && !ours.contains('\x1b');
        if mendable { combine(ours, theirs) } else { theirs.to_owned() }
    });
    Some(lines.collect::<Vec<_>>().join("\n"))
}

/// Whether `text` could hold a mask at all.
pub(super) fn may_hold_one(text: &str) -> bool {
    UNMISTAKABLE.iter().chain(&[PRIVATE_KEY, CUT]).any(|mask| text.contains(mask))
        || text.lines().any(|line| ambiguous(line).next().is_some())
}

/// The number of the first line of `edited` that has a mask where `original` has the real text.
pub(super) fn first_over_a_value(original: &str, edited: &str) -> Option<usize> {
    if original.is_empty() {
        return None;
    }
    let mut seen: HashSet<&str> = original.lines().map(str::trim).collect();
    let key_mask = original.contains("PRIVATE KEY-----").then_some(PRIVATE_KEY);
    let fatal: Vec<&str> =
        UNMISTAKABLE.into_iter().filter(|mask| !original.contains(mask)).chain(key_mask).collect();
    let is_damaged = |line: &str| {
        fatal.iter().any(|mask| line.contains(mask))
            || line.strip_suffix(CUT).is_some_and(|kept| original.contains(last(kept, CONTEXT)))
            || ambiguous(line).any(|mask| hides_text(original, line, mask))
    };
    edited
        .lines()
        .map(str::trim)
        .position(|line| seen.insert(line) && is_damaged(line))
        .map(|index| index + 1)
}

/// Stars or dots that stand where Hermes puts them: `key: ***`, `abcdef...wxyz`, `+141****0123`.
fn ambiguous(line: &str) -> impl Iterator<Item = Range<usize>> {
    let runs = |run: &'static str| line.match_indices(run).map(move |(at, _)| at..at + run.len());
    let inside_word = move |mask: &Range<usize>, head: usize, tail: usize| {
        let is_word = |byte: &&u8| byte.is_ascii_graphic() && !b"\"',.".contains(byte);
        let (before, after) = (&line.as_bytes()[..mask.start], &line.as_bytes()[mask.end..]);
        before.iter().rev().take(head).take_while(is_word).count() == head
            && after.iter().take(tail).take_while(is_word).count() == tail
    };
    let whole_value = move |mask: &Range<usize>| {
        let before = line[..mask.start].trim_end_matches([' ', '\t', '"', '\'']);
        let opens = before.ends_with([':', '=', '/'])
            || before.ends_with("Bearer")
            || before.ends_with("Basic");
        opens
            && line[mask.end..]
                .chars()
                .next()
                .is_none_or(|next| is_separator(next) || "@&;".contains(next))
    };
    runs("***")
        .filter(whole_value)
        .chain(runs("...").filter(move |mask| inside_word(mask, 4, 4)))
        .chain(runs("****").filter(move |mask| inside_word(mask, 2, 2)))
}

/// Whether `original` has some other word in the place that `mask` has in `line`.
fn hides_text(original: &str, line: &str, mask: Range<usize>) -> bool {
    // The name in front may have been edited, so a head and a tail are enough on their own.
    let stars = &line[mask.clone()];
    let before = last(&line[..mask.start], if stars == "***" { CONTEXT } else { 4 });
    let after = first_word(&line[mask.end..], 4);
    original.match_indices(before).any(|(at, _)| {
        let word = first_word(&original[at + before.len()..], MAX_LINE);
        !word.starts_with(stars) && word.get(1..).is_some_and(|rest| rest.contains(after))
    })
}

fn last(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

fn first_word(text: &str, bytes: usize) -> &str {
    text[..text.floor_char_boundary(bytes)].split(is_separator).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_come_back_and_hermes_masks_stay() {
        let ours = "db: \"postgres://app:{{SECRET:DB}}@host\", phone: +14155550123";
        let theirs = "db: \"postgres://app:***@host\", phone: +141****0123";
        assert_eq!(
            combine(ours, theirs),
            "db: \"postgres://app:{{SECRET:DB}}@host\", phone: «redacted-secret»"
        );
    }

    #[test]
    fn a_mangled_placeholder_is_mended_on_its_own_line() {
        let ours = "A_TOKEN={{SECRET:A_TOKEN}}\nB_TOKEN={{SECRET:B_TOKEN}}\nC_TOKEN=short\n";
        let theirs = "A_TOKEN={{SECR...EN}}\nB_TOKEN={{SECR...EN}}\nC_TOKEN=***";
        let expected = "A_TOKEN={{SECRET:A_TOKEN}}\nB_TOKEN={{SECRET:B_TOKEN}}\nC_TOKEN=***";
        assert_eq!(mend_output(ours, theirs).as_deref(), Some(expected));
    }

    #[test]
    fn each_kind_of_mask_is_caught_over_its_value() {
        for (original, edited) in [
            ("key = abcdefghijklmnopqrstuvwxyz", "renamed = abcdef...wxyz"),
            ("key = abcdefghijklmnopqrstuvwxyz", "key = «redacted:abc…»"),
            ("url: redis://app:hunter@host/1", "url: redis://app:***@host/2"),
            ("  password: \"hunter\"", "password: \"***\""),
            ("Authorization: Bearer abc", "Authorization: Bearer ***"),
            ("call +14155550123", "ring +141****0123"),
            ("a long line", "a lo... [truncated]"),
            ("-----END PRIVATE KEY-----", PRIVATE_KEY),
        ] {
            let edited = format!("# new\n{edited}\n");
            assert!(may_hold_one(&edited), "{edited}");
            assert_eq!(first_over_a_value(original, &edited), Some(2), "{edited}");
        }
    }

    #[test]
    fn ordinary_stars_and_dots_are_written() {
        let original = "# Notes\npassword: ***\nsee: below\ngit diff main\n";
        for edited in [
            "***",
            "see: ***bold***",
            "password: *** # kept",
            "git diff main...topic",
            "token: ***",
            "é...é",
            "suffix = ... [truncated]",
            PRIVATE_KEY,
        ] {
            assert_eq!(first_over_a_value(original, edited), None, "{edited}");
        }
        assert_eq!(first_over_a_value("", "«redacted-secret»"), None);
    }
}
