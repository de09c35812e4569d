//! Sets of ASCII characters.

#[derive(Clone, Copy)]
pub(super) struct Alphabet([bool; 256]);

pub(super) const DIGITS: Alphabet = Alphabet([false; 256]).and("0123456789");
pub(super) const HEX: Alphabet = DIGITS.and("abcdef");
pub(super) const LOWER: Alphabet = DIGITS.and("abcdefghijklmnopqrstuvwxyz");
pub(super) const UPPER: Alphabet = DIGITS.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
/// Letters of both cases, and digits.
pub(super) const LETTERS: Alphabet = LOWER.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub(super) const URL: Alphabet = LETTERS.and("-_");
pub(super) const BASE32: Alphabet = UPPER.without("0189");
pub(super) const BASE58: Alphabet = LETTERS.without("0OIl");
pub(super) const BASE64: Alphabet = LETTERS.and("+/");
/// Both alphabets of base64.
pub(super) const ANY_BASE64: Alphabet = BASE64.and("-_");

impl Alphabet {
    pub(super) const fn and(self, characters: &str) -> Self {
        self.set(characters.as_bytes(), true)
    }

    pub(super) const fn without(self, characters: &str) -> Self {
        self.set(characters.as_bytes(), false)
    }

    pub(super) const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize]
    }

    pub(super) fn spells(&self, text: &[u8]) -> bool {
        text.iter().all(|&byte| self.has(byte))
    }

    pub(super) fn characters(&self) -> Vec<char> {
        (0..=u8::MAX).filter(|&byte| self.has(byte)).map(char::from).collect()
    }

    const fn set(mut self, mut characters: &[u8], is_member: bool) -> Self {
        while let [first, rest @ ..] = characters {
            self.0[*first as usize] = is_member;
            characters = rest;
        }
        self
    }
}
