//! A one-time code for joining, as in `/tacita setup CODE`, which an agent that is busy takes for plain text.

use super::edit::Edit;
use super::search::MAX_MASKS;

const PREFIX: &[u8] = b"tacita1";
const WITHHELD: &str = "[Tacita withheld a code for joining, and did not use it. Ask the user to send `/tacita setup` \
    with it when you have finished.]";
/// Prose has no word this long after the prefix, and a code that was wrapped still has.
const FIRST_LINE: usize = 16;
/// The code's secret ends within this many characters. Only an address and a checksum follow.
const SECRET_END: usize = 96;

/// Withholds each code in `text`, in any case and however it was wrapped. It stops past [`MAX_MASKS`].
pub(super) fn withhold(text: &[u8]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for digit in memchr::memchr_iter(b'1', text) {
        if let Some(start) = (digit + 1).checked_sub(PREFIX.len())
            && edits.last().is_none_or(|last| last.span.end <= start)
            && text[start..=digit].eq_ignore_ascii_case(PREFIX)
            && let Some(length) = length_of(&text[digit + 1..])
        {
            edits.push(Edit::new(start..digit + 1 + length, WITHHELD));
        }
        if edits.len() > MAX_MASKS {
            break;
        }
    }
    edits
}

/// How much of `rest` is code: up to the end of the line in which its secret ends.
fn length_of(rest: &[u8]) -> Option<usize> {
    rest.get(..FIRST_LINE).filter(|start| start.iter().all(u8::is_ascii_alphanumeric))?;
    let (mut letters, mut end) = (0, 0);
    for (at, byte) in rest.iter().enumerate() {
        if byte.is_ascii_alphanumeric() {
            (letters, end) = (letters + 1, at + 1);
        } else if letters >= SECRET_END || at - end > FIRST_LINE {
            break;
        }
    }
    Some(end)
}
