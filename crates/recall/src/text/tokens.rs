//! Cutting text into words, identifiers and, where a script has no spaces, runs of characters.

use unicode_normalization::char::is_combining_mark;

use super::Folded;

/// A piece of text that is matched.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Token<'a> {
    /// Letters and digits, to be stemmed.
    Word(&'a str),
    /// A symbol, or up to three characters of a script that has no spaces.
    Gram(&'a str),
    /// Adjacent words of an identifier, so that `nas-02` is found in `/mnt/nas-02/etc`.
    Link(&'a str, &'a str),
    /// An identifier, version or path, as written. It follows its words and links.
    Whole(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    /// Chinese, Japanese and Korean, where one character can be a word.
    Syllable,
    /// Thai and its like, where one character says nothing.
    Unspaced,
    Emoji,
    Other,
}

/// Gives each token of the text in order, with the offset of the word or run that it is part of.
pub(crate) fn tokenise<'a>(text: &'a Folded, mut each: impl FnMut(usize, Token<'a>)) {
    let mut rest: &str = text;
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let mut each = |token| each(offset, token);
        let length = match class(first) {
            Class::Letter => compound(rest, &mut each),
            Class::Syllable => grams(run(rest, Class::Syllable), 1, &mut each),
            Class::Unspaced => grams(run(rest, Class::Unspaced), 2, &mut each),
            Class::Emoji => grams(&rest[..first.len_utf8()], 1, &mut each),
            Class::Other => first.len_utf8(),
        };
        rest = &rest[length..];
    }
}

/// Reads the word that starts the text, with any that are joined to it. Returns their length.
fn compound<'a>(text: &'a str, each: &mut impl FnMut(Token<'a>)) -> usize {
    let start = usize::from(is_prefixed_version(text));
    let first = run(&text[start..], Class::Letter);
    let mut end = start + first.len();
    if let Some(clitic) = text[end..].strip_prefix('\'').map(|rest| run(rest, Class::Letter)) {
        match clitic {
            // What precedes is no word, or the wrong one: "don't", "won't".
            "t" => each(Token::Word("not")),
            "s" | "d" | "m" | "ll" | "re" | "ve" => each(Token::Word(first)),
            _ => {
                each(Token::Word(first));
                // "O'Brien" is also typed "obrien".
                if first.len() == 1 && !clitic.is_empty() {
                    each(Token::Link(first, clitic));
                }
                return end;
            }
        }
        return end + 1 + clitic.len();
    }

    each(Token::Word(first));
    let mut previous = first;
    while let Some((joiner, word)) = joined(&text[end..]) {
        each(Token::Word(word));
        each(Token::Link(previous, word));
        previous = word;
        end += joiner + word.len();
    }
    // As in C++ and C#.
    end += ["++", "#"]
        .iter()
        .find(|sign| text[end..].starts_with(**sign))
        .map_or(0, |sign| sign.len());
    if end > start + first.len() {
        each(Token::Whole(&text[start..end]));
    }
    end
}

/// `v1.2` is `1.2`.
fn is_prefixed_version(text: &str) -> bool {
    text.strip_prefix('v').is_some_and(|number| {
        let after_major = number.trim_start_matches(|c: char| c.is_ascii_digit());
        after_major.len() < number.len()
            && matches!(after_major.as_bytes(), [b'.', b'0'..=b'9', ..])
    })
}

/// The length of the joiner that starts the text, and the word after it.
fn joined(text: &str) -> Option<(usize, &str)> {
    let joiner = match text.as_bytes() {
        [b':', b':', ..] | [b'/', b'.', ..] | [b'_', b'_', ..] => 2,
        [b'-' | b'_' | b'.' | b'/' | b'\\' | b':' | b'@', ..] => 1,
        _ => return None,
    };
    let word = run(&text[joiner..], Class::Letter);
    (!word.is_empty()).then_some((joiner, word))
}

/// Gives every stretch of `shortest` characters and of one more, or all of a shorter run. Returns
/// the run's length.
fn grams<'a>(run: &'a str, shortest: usize, each: &mut impl FnMut(Token<'a>)) -> usize {
    if run.chars().nth(shortest - 1).is_none() {
        each(Token::Gram(run));
    }
    for (start, _) in run.char_indices() {
        for (offset, last) in run[start..].char_indices().skip(shortest - 1).take(2) {
            each(Token::Gram(&run[start..start + offset + last.len_utf8()]));
        }
    }
    run.len()
}

/// The characters of one class that start the text.
#[inline]
fn run(text: &str, of: Class) -> &str {
    // Bytes are quicker to read than characters.
    let is_plain = |byte: &u8| of == Class::Letter && matches!(byte, b'a'..=b'z' | b'0'..=b'9');
    let plain = text.bytes().take_while(is_plain).count();
    &text[..text[plain..].find(|c| class(c) != of).map_or(text.len(), |end| plain + end)]
}

#[inline]
fn class(c: char) -> Class {
    match c {
        'a'..='z' | '0'..='9' => Class::Letter,
        '\0'..='\x7F' => Class::Other,
        _ => class_beyond_ascii(c),
    }
}

fn class_beyond_ascii(c: char) -> Class {
    match c {
        // Ideographs, kana, bopomofo, Yi and Hangul
        '\u{3400}'..='\u{4DBF}'
        | '\u{4E00}'..='\u{9FFF}'
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{3FFFF}'
        | '\u{3005}'..='\u{3007}'
        | '\u{3041}'..='\u{30FA}'
        | '\u{30FC}'..='\u{312F}'
        | '\u{A000}'..='\u{A48F}'
        | '\u{AC00}'..='\u{D7A3}' => Class::Syllable,
        // Thai, Lao, Tibetan, Myanmar, Khmer, the Tai scripts, Balinese and Javanese
        '\u{E00}'..='\u{109F}'
        | '\u{1780}'..='\u{17FF}'
        | '\u{1950}'..='\u{1AAF}'
        | '\u{1B00}'..='\u{1B7F}'
        | '\u{A980}'..='\u{A9FF}'
            if is_letter(c) =>
        {
            Class::Unspaced
        }
        '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1F3FA}' | '\u{1F400}'..='\u{1FAFF}' => {
            Class::Emoji
        }
        _ if is_letter(c) => Class::Letter,
        _ => Class::Other,
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}
