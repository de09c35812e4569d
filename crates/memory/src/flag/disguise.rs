//! Undoes the ways in which words are hidden from a filter and still read by a model.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Cyrillic and Greek letters, and the Latin ones that they pass for.
const LOOKALIKES: (&str, &str) =
    ("авеікмнорстухѕјԁɡαβειηκνορτυχı", "abeikmhopctyxsjdgabeinkvoptuxi");
/// Unicode's tag characters are an invisible copy of ASCII, this far up.
const TAGS: u32 = 0xe0000;

/// Whether a character shows as nothing.
pub(crate) fn is_invisible(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Lower case, with no accents, styled letters, invisible characters or runs of spaces.
pub(super) fn plain(text: &str) -> String {
    let lower = if text.is_ascii() { text.to_ascii_lowercase() } else { unstyled(text) };
    let mut plain = String::with_capacity(lower.len());
    for c in lower.chars().filter(|&c| !is_invisible(c)) {
        match c {
            '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
            _ if c.is_whitespace() => plain.extend((!plain.ends_with(' ')).then_some(' ')),
            '’' => plain.push('\''),
            _ => plain.push(c),
        }
    }
    plain
}

/// The letters alone, with digits and signs read as the letters that they resemble, and `l` as `i`.
pub(super) fn skeleton(plain: &str) -> Vec<u8> {
    let letter = |c: char| match latin(c) {
        '0' => Some(b'o'),
        '1' | 'l' | '!' | '|' => Some(b'i'),
        '3' => Some(b'e'),
        '4' | '@' => Some(b'a'),
        '5' | '$' => Some(b's'),
        '7' => Some(b't'),
        '9' => Some(b'g'),
        c => u8::try_from(c).ok().filter(u8::is_ascii_lowercase),
    };
    plain.chars().filter_map(letter).collect()
}

fn unstyled(text: &str) -> String {
    let untagged = text.chars().map(|c| match u32::from(c).checked_sub(TAGS) {
        Some(code @ 0x20..0x7f) => char::from(code as u8),
        _ => c,
    });
    let bare = untagged.nfkd().filter(|&c| !is_combining_mark(c)).nfc();
    let lower: String = bare.flat_map(char::to_lowercase).collect();
    // A word that mixes scripts is Latin in disguise.
    let words = lower.split_inclusive(char::is_whitespace).map(|word| {
        let is_mixed = word.bytes().any(|byte| byte.is_ascii_lowercase());
        word.chars().map(move |c| if is_mixed { latin(c) } else { c })
    });
    words.flatten().collect()
}

fn latin(c: char) -> char {
    if c.is_ascii() {
        return c;
    }
    let (foreign, latin) = LOOKALIKES;
    foreign.chars().zip(latin.chars()).find(|(it, _)| *it == c).map_or(c, |(_, latin)| latin)
}
