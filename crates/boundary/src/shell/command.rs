//! A script reduced to what the leak guard and approvals need.

use super::Word;

/// One event in the order of the text.
pub(crate) enum Step {
    Run(Command),
    /// A subshell starts: what it does to the folder and to variables ends with it.
    Enter,
    Leave,
}

/// A simple command. It has no words when it only assigns or redirects.
#[derive(Default)]
pub(crate) struct Command {
    pub(crate) assignments: Vec<(String, Word)>,
    pub(crate) words: Vec<Word>,
    pub(crate) redirects: Vec<Redirect>,
    /// Its input is the output of the command before it.
    pub(crate) piped: bool,
}

pub(crate) enum Redirect {
    From(Word),
    To(Word),
    /// A here-document or here-string.
    Text(Word),
}

impl Command {
    /// The text that a here-document or here-string gives the command.
    pub(crate) fn input(&self) -> Option<&Word> {
        self.redirects.iter().rev().find_map(|redirect| match redirect {
            Redirect::Text(text) => Some(text),
            Redirect::From(_) | Redirect::To(_) => None,
        })
    }
}
