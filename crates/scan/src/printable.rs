//! Text from outside, made fit for a terminal or an approval prompt.

/// Escapes what could end a line, command a terminal, or reorder what is shown.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The same, but line ends stay.
pub fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(printable)).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_and_not_obeyed() {
        assert_eq!(printable("é\n\u{202e}a"), "é\\n\\u{202e}a");
        assert_eq!(printable_lines("a\r\x1b[2Kb\nc"), "a\\r\\u{1b}[2Kb\nc");
    }
}
