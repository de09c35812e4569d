//! One spelling for text that differs only in case, accents, width or normal form.

use std::ops::Deref;

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

/// Text in lower case and NFKC, without accents or invisible characters.
pub(crate) struct Folded(Zeroizing<String>);

impl Folded {
    pub(crate) fn new(text: &str) -> Self {
        let mut folded = Zeroizing::new(String::with_capacity(text.len()));
        let mut rest = text;
        while !rest.is_empty() {
            let plain = if rest.is_ascii() { None } else { rest.find(|c| !is_plain(c)) };
            let (plain, tail) = rest.split_at(plain.unwrap_or(rest.len()));
            let (other, tail) = tail.split_at(tail.find(is_plain).unwrap_or(tail.len()));
            folded.push_str(plain);
            push_normalised(&mut folded, other);
            rest = tail;
        }
        folded.make_ascii_lowercase();
        Self(without_thousands_commas(folded))
    }
}

impl Deref for Folded {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// `1,200` is `1200`.
fn without_thousands_commas(mut text: Zeroizing<String>) -> Zeroizing<String> {
    let groups_digits = |&at: &usize| {
        let (before, after) = (&text.as_bytes()[..at], &text.as_bytes()[at + 1..]);
        before.last().is_some_and(u8::is_ascii_digit)
            && after.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count() == 3
    };
    let commas: Vec<_> = text.match_indices(',').map(|(at, _)| at).filter(groups_digits).collect();
    for at in commas.into_iter().rev() {
        text.remove(at);
    }
    text
}

/// ASCII and unified ideographs need no Unicode tables, which are slow.
fn is_plain(c: char) -> bool {
    c.is_ascii() || matches!(c, '\u{4E00}'..='\u{9FFF}')
}

fn push_normalised(folded: &mut String, text: &str) {
    let mut previous = ' ';
    let bare = text.nfkd().default_case_fold().nfkd().filter(|&c| {
        // The Cyrillic short i is a letter of its own, and the stemmer needs it.
        let kept = !is_ignored(c) || (previous, c) == ('и', '\u{306}');
        previous = c;
        kept
    });
    for c in bare.nfc() {
        match ascii_spelling(c) {
            Some(spelling) => folded.push_str(spelling),
            None => folded.push(ascii_digit(c).unwrap_or(c)),
        }
    }
}

/// Marks that people leave out when they type. The vowel signs of Indic scripts are not among them.
fn is_ignored(c: char) -> bool {
    matches!(c,
        // Latin, Greek and Cyrillic accents
        '\u{300}'..='\u{36F}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}'
        // Hebrew points
        | '\u{591}'..='\u{5BD}' | '\u{5BF}' | '\u{5C1}' | '\u{5C2}' | '\u{5C7}'
        // Arabic elongation and short vowels
        | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}'
        // Soft hyphen, joiners, direction marks and variation selectors
        | '\u{AD}' | '\u{200C}'..='\u{200F}' | '\u{2060}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}'
    )
}

/// The Arabic, Persian, Devanagari, Bengali and Thai digits.
fn ascii_digit(c: char) -> Option<char> {
    let zeros = [0x660, 0x6F0, 0x966, 0x9E6, 0xE50];
    zeros.iter().find_map(|&zero| char::from_digit(u32::from(c).checked_sub(zero)?, 10))
}

/// What is typed for the letters and signs that Unicode does not decompose.
fn ascii_spelling(c: char) -> Option<&'static str> {
    Some(match c {
        'æ' => "ae",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ł' => "l",
        'ø' => "o",
        'œ' => "oe",
        'þ' => "th",
        '؟' => "?",
        '’' | 'ʼ' => "'",
        '\u{2010}' | '\u{2012}' | '\u{2013}' | '\u{2212}' => "-",
        _ => return None,
    })
}
