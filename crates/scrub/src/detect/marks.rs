//! Finds the words and signs that may announce a secret.

use super::armour;
use super::probe::Pass;

pub(super) fn find(pass: &mut Pass<'_>, from: usize) -> usize {
    let text = pass.text;
    for at in memchr::memmem::find_iter(&text[from..], "BEGIN") {
        pass.examine(from + at, |probe| armour::examine(probe, from + at));
    }
    text.len().saturating_sub(4).max(from)
}
