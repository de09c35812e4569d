//! Splits one block that is too long for a card.

use std::borrow::Cow;

use unicode_normalization::char::is_combining_mark;

use super::{Block, Kind, SMALL, length};

/// A full stop after one of these does not end a sentence.
const ABBREVIATIONS: [&str; 22] = [
    "mr", "mrs", "ms", "dr", "prof", "st", "no", "vs", "fig", "approx", "inc", "jan", "feb", "mar",
    "apr", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

/// Where a text can be parted, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    Letter,
    /// It may lie inside a name, a number or a date.
    Space,
    Word,
    Clause,
    Sentence,
    Line,
    /// Before a line that follows a blank one, or the end of a sentence.
    Paragraph,
    /// Before a line that is not indented, and so starts an item or a definition.
    Item,
}

/// Prose is split above `usual` characters, and other blocks only above `most`.
pub(super) fn parts(block: &Block, usual: usize, most: usize) -> Vec<Cow<'_, str>> {
    let text = block.text.trim_matches('\n').trim_end();
    if length(text) <= if block.kind == Kind::Prose { usual } else { most } {
        return vec![text.into()];
    }
    let (head, body, foot) = surroundings(block.kind, text);
    let frame = length(head) + length(foot);
    if frame == 0 || frame > usual / 2 {
        return split(text, usual, most, block.kind).into_iter().map(Cow::from).collect();
    }
    let parts = split(body, usual - frame, most - frame, block.kind);
    parts.into_iter().map(|part| [head, part, foot].concat().into()).collect()
}

/// What each part must repeat to stand alone: a table's header, or the fences around code.
fn surroundings(kind: Kind, text: &str) -> (&str, &str, &str) {
    let head = |lines| text.split_inclusive('\n').take(lines).map(str::len).sum();
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    let (start, end) = match (kind, text.rfind('\n')) {
        (Kind::Table, _) => (head(2), text.len()),
        (Kind::Code, Some(last)) if is_fence(text) && is_fence(&text[last..]) => (head(1), last),
        _ => (0, text.len()),
    };
    text.get(start..end).map_or(("", text, ""), |body| (&text[..start], body, &text[end..]))
}

fn split(mut text: &str, usual: usize, most: usize, kind: Kind) -> Vec<&str> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let left = text.chars().take(most + SMALL).count();
        let end = match left {
            _ if left <= usual => text.len(),
            // The last part is not left a scrap.
            _ => best_seam(text, usual.min(left - SMALL), most, kind),
        };
        parts.extend(Some(text[..end].trim_end()).filter(|part| !part.is_empty()));
        text = text[end..].trim_start_matches('\n');
    }
    parts
}

/// The last of the best seams in the first `usual` characters, or a much better one within `most`.
fn best_seam(text: &str, usual: usize, most: usize, kind: Kind) -> usize {
    let good = if kind == Kind::Prose { Seam::Sentence } else { Seam::Line };
    let mut best = (Seam::Letter, 0);
    for (count, (at, next)) in text.char_indices().enumerate().skip(1) {
        if count > most || (count > usual && best.0 >= good) {
            return best.1;
        }
        let seam = seam(&text[..at], next, kind);
        let counts = match count {
            _ if count > usual => seam >= good,
            _ => count >= SMALL / 2,
        };
        if counts && seam >= best.0 && (best.1 == 0 || !is_combining_mark(next)) {
            best = (seam, at);
        }
    }
    if best.0 >= good || length(text) > most { best.1 } else { text.len() }
}

fn seam(before: &str, next: char, kind: Kind) -> Seam {
    let Some(last) = before.chars().next_back() else { return Seam::Letter };
    if last == '\n' && kind != Kind::Prose {
        let is_continued = matches!(next, ' ' | '\t' | '}' | ')' | '\n')
            || (kind == Kind::List && next.is_lowercase());
        return match is_continued {
            true if before.ends_with("\n\n") || before.ends_with(".\n") => Seam::Paragraph,
            true => Seam::Line,
            false => Seam::Item,
        };
    }
    if next.is_whitespace() {
        return Seam::Letter;
    }
    match last {
        '。' | '！' | '？' => return Seam::Sentence,
        '，' | '；' | '、' => return Seam::Clause,
        _ if !last.is_whitespace() => return Seam::Letter,
        _ => {}
    }
    let word = before.trim_end().rsplit(char::is_whitespace).next().unwrap_or_default();
    let bare = word.trim_end_matches(['"', '\'', ')', '*', '”', '’', '»']);
    match bare.chars().next_back() {
        Some('!' | '?' | '।' | '؟') if !next.is_lowercase() => Seam::Sentence,
        Some('.') if !next.is_lowercase() && !is_abbreviation(bare) => Seam::Sentence,
        // Text with a record on each line has no other sign of where one ends.
        _ if last == '\n' && !next.is_lowercase() => Seam::Clause,
        Some(',' | ';') if !next.is_numeric() => Seam::Clause,
        _ if next.is_lowercase() && word.chars().all(char::is_lowercase) => Seam::Word,
        _ => Seam::Space,
    }
}

/// Also an initial, `e.g.`, and the ordinal of `3. Mai`.
fn is_abbreviation(word: &str) -> bool {
    let stem = word.trim_start_matches('(').trim_end_matches('.');
    let is_short = |part: &str| part.chars().count() <= 1;
    stem.split('.').all(is_short)
        || (stem.len() == 2 && stem.bytes().all(|byte| byte.is_ascii_digit()))
        || ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(stem))
}
