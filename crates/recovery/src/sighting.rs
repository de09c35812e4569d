//! Noticing a kit's or a share's words in text where they should not be.

use crate::slip39::words;

/// The list has no articles, pronouns or prepositions, so prose never has this many more words on it than off it.
const TELLING: usize = 18;

/// The byte offset of a run of recovery words in `text`. No checksum is asked for: a mistyped kit is as secret as a kit.
pub fn find_seed(text: &str) -> Option<usize> {
    let (mut start, mut lead) = (0, 0_usize);
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        if lead == 0 {
            start = word.as_ptr().addr() - text.as_ptr().addr();
        }
        lead = if words::is_listed(word) { lead + 1 } else { lead.saturating_sub(1) };
        if lead == TELLING {
            return Some(start);
        }
    }
    None
}
