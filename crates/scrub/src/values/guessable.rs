//! Tells the parts of a value that anybody could write from those that only its holder knows.
//!
//! The rules lean towards "unguessable": a mistake that way masks too much, and the other way leaks.

use std::ops::Range;

use memchr::memmem;

use super::openssh;

/// This many unguessable bytes do not occur by chance, and cannot be found by trying.
pub(crate) const STRONG: usize = 12;

/// Whether a value is so short or so ordinary that it could be guessed, or occur in text by chance.
pub fn is_weak(value: &[u8]) -> bool {
    // People end a word with a year or a `!` to satisfy a password rule.
    let stem = value.iter().rposition(u8::is_ascii_alphabetic).map_or(0, |last| last + 1);
    let decorated_word = value.len() - stem <= 6 && is_word(&value[..stem]);
    let unguessable: usize = unguessable(value).iter().map(Range::len).sum();
    let distinct = (0..=u8::MAX).filter(|byte| value.contains(byte)).count();
    decorated_word || distinct < 6 || unguessable + (value.len() - unguessable) / 3 < STRONG
}

/// The stretches of `value` outside every guessable one, in order.
pub(super) fn unguessable(value: &[u8]) -> Vec<Range<usize>> {
    let mut guessable: Vec<_> = vendor_prefix(value).into_iter().chain(repeats(value)).collect();
    if is_word(value) || !value.iter().all(u8::is_ascii_alphanumeric) {
        guessable.extend(armour(value).chain(url_origins(value)));
        guessable.extend(word_runs(value));
        guessable.extend(openssh::public_parts(value).into_iter().flatten());
    }
    guessable.sort_unstable_by_key(|range| range.start);

    let (mut rest, mut at) = (Vec::with_capacity(1), 0);
    for range in guessable.into_iter().chain(std::iter::once(value.len()..value.len())) {
        if at < range.start {
            rest.push(at..range.start);
        }
        at = at.max(range.end);
    }
    rest
}

/// Such as `sk-ant-api03-`, `github_pat_`, or the header of a JWT.
fn vendor_prefix(value: &[u8]) -> Option<Range<usize>> {
    if value.starts_with(b"eyJ") {
        return memchr::memchr(b'.', value).map(|dot| 0..dot + 1);
    }
    let is_tag = |segment: &&[u8]| {
        let letters = segment.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        matches!(&segment[letters..], [digits @ .., b'-' | b'_' | b'.']
            if (1..=8).contains(&letters) && digits.len() <= 2 && digits.iter().all(u8::is_ascii_digit))
    };
    let segments = value.split_inclusive(|byte| b"-_.".contains(byte));
    let len = segments.take(3).take_while(is_tag).map(<[u8]>::len).sum();
    // Short groups all the way are a password in groups, not a prefix and a token.
    let token =
        value[len..].iter().take(STRONG).filter(|byte| byte.is_ascii_alphanumeric()).count();
    (len > 2 && token >= 8).then_some(0..len)
}

fn repeats(value: &[u8]) -> impl Iterator<Item = Range<usize>> {
    // Most values have no three equal bytes in a row, which is quicker to see.
    let suspect = if value.array_windows().any(|[a, b, c]| a == b && b == c) { value } else { &[] };
    spans(suspect.chunk_by(|a, b| a == b)).filter(|span| span.len() >= STRONG)
}

/// `-----BEGIN PRIVATE KEY-----` and its like.
fn armour(value: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const DASHES: &[u8] = b"-----";
    memmem::find_iter(value, DASHES).filter_map(|start| {
        let title = &value[start + DASHES.len()..];
        let len = title
            .iter()
            .take(64)
            .take_while(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b' '))
            .count();
        (len > 0 && title[len..].starts_with(DASHES)).then(|| start..start + len + 2 * DASHES.len())
    })
}

/// The scheme and the host of each URL.
fn url_origins(value: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(value, b"://").flat_map(|colon| {
        let scheme = value[..colon]
            .iter()
            .rev()
            .take_while(|&&byte| byte.is_ascii_lowercase() || byte == b'+')
            .count();
        let start = colon + 3;
        let len = value[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_graphic() && !b"/?#\"".contains(byte))
            .count();
        let user = memchr::memrchr(b'@', &value[start..start + len]).unwrap_or(0);
        [colon - scheme..start, start + user..start + len]
    })
}

/// Words with one separator between each, if there is enough of them to rule out chance.
fn word_runs(value: &[u8]) -> Vec<Range<usize>> {
    let in_token = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let tokens = spans(value.chunk_by(|&a, &b| in_token(a) == in_token(b)));
    let mut runs: Vec<Range<usize>> = Vec::new();
    for word in tokens.filter(|token| is_word(&value[token.clone()])) {
        match runs.last_mut() {
            Some(run) if is_separator(&value[run.end..word.start]) => run.end = word.end,
            _ => runs.push(word),
        }
    }
    runs.retain(|run| run.len() >= 8);
    runs
}

fn is_separator(gap: &[u8]) -> bool {
    matches!(gap, [b'-' | b'_' | b'.' | b'/' | b'@' | b'=' | b':'])
        || matches!(gap.trim_ascii_end(), [] | [b',' | b'.' | b':'])
}

/// Letters that could be said aloud, in lower case, upper case or with a capital.
pub(super) fn is_word(token: &[u8]) -> bool {
    let Ok(word) = str::from_utf8(token) else { return false };
    let rest = || word.chars().skip(1);
    let is_vowel =
        |letter: char| !letter.is_ascii() || "aeiouy".contains(letter.to_ascii_lowercase());
    (1..=14).contains(&word.chars().take(15).count())
        && word.chars().all(char::is_alphabetic)
        && (rest().all(char::is_lowercase) || word.chars().all(char::is_uppercase))
        && word.split(is_vowel).all(|consonants| consonants.len() <= 4)
        && (word.len() <= 3 || word.contains(is_vowel))
}

/// Where each of a string's consecutive `chunks` lies in it.
fn spans<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> impl Iterator<Item = Range<usize>> {
    chunks.scan(0, |end, chunk| {
        *end += chunk.len();
        Some(*end - chunk.len()..*end)
    })
}
