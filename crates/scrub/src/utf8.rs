//! Keeps cuts in a stream away from the inside of a character.

use std::ops::Range;

use crate::window::Window;

/// The bytes of the character that a cut at `offset` would part, if there is one.
pub(crate) fn character_around(window: &Window, offset: u64) -> Option<Range<u64>> {
    let start = open_sequence(window, offset)?;
    let bytes = window.get(start..window.end().min(start + 4));
    let end = start + bytes.utf8_chunks().next()?.valid().chars().next()?.len_utf8() as u64;
    (end > offset).then_some(start..end)
}

/// Whether only more input can tell if `offset` lies inside a character.
pub(crate) fn is_unfinished_at(window: &Window, offset: u64) -> bool {
    open_sequence(window, offset)
        .is_some_and(|start| is_cut_short(window.get(start..window.end().min(start + 4))))
}

/// The start of a sequence that is incomplete at `offset`.
fn open_sequence(window: &Window, offset: u64) -> Option<u64> {
    if offset < window.start() {
        return None;
    }
    let before = window.before(offset, 3);
    let lead = before.iter().rposition(|byte| !(0x80..0xc0).contains(byte))?;
    is_cut_short(&before[lead..]).then(|| offset - (before.len() - lead) as u64)
}

fn is_cut_short(bytes: &[u8]) -> bool {
    str::from_utf8(bytes)
        .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
}
