//! The words of a text as the index matches them, for those who rank by rules of their own.

use crate::text::english::FunctionWord;
use crate::text::{Folded, tokenise};
use crate::vocabulary::canonical;

/// A word, or an identifier, in the form in which it is compared.
pub struct Stem {
    /// Equal for `Backups` and `backup`.
    pub text: String,
    /// It says little about a topic.
    pub is_function_word: bool,
}

/// In the order of the text. An identifier follows its parts.
pub fn stems(text: &str) -> Vec<Stem> {
    let (folded, mut stems) = (Folded::new(text), Vec::new());
    tokenise(&folded, |_, token| {
        let is_function_word = FunctionWord::of(token).is_some();
        stems.push(Stem { text: canonical(token).into_owned(), is_function_word });
    });
    stems
}
