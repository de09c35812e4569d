//! The language in which the table of rules is written.

use super::alphabet::Alphabet;
use super::checks::Check;

/// One family of tokens.
pub(super) struct Rule {
    pub(super) kind: &'static str,
    /// What comes before the prefix, in the few formats that have their mark inside.
    pub(super) lead: Option<Run>,
    /// Each is at least two bytes long.
    pub(super) prefixes: &'static [&'static str],
    pub(super) body: &'static [Piece],
    pub(super) check: Option<Check>,
}

pub(super) enum Piece {
    Text(&'static str),
    Run(Run),
    /// Any number of further fields, each after this separator.
    Fields(u8, &'static Alphabet),
    /// The `=` signs that may end base64.
    Padding,
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) alphabet: &'static Alphabet,
    pub(super) fewest: usize,
    typical: usize,
    pub(super) most: usize,
}

/// Makes a random number below its argument.
pub(super) type Dice<'a> = &'a mut dyn FnMut(usize) -> usize;

pub(super) const fn rule(
    kind: &'static str,
    prefixes: &'static [&'static str],
    body: &'static [Piece],
) -> Rule {
    Rule { kind, lead: None, prefixes, body, check: None }
}

/// A run that is usually `typical` long. Vendors change lengths without notice.
pub(super) const fn about(typical: usize, alphabet: &'static Alphabet) -> Piece {
    from(typical - typical / 5, typical, alphabet)
}

pub(super) const fn from(fewest: usize, typical: usize, alphabet: &'static Alphabet) -> Piece {
    Piece::Run(Run { alphabet, fewest, typical, most: usize::MAX })
}

/// A run whose length must be trusted, because the prefix says little.
pub(super) const fn between(fewest: usize, most: usize, alphabet: &'static Alphabet) -> Piece {
    Piece::Run(Run { alphabet, fewest, typical: most, most })
}

pub(super) const fn exactly(length: usize, alphabet: &'static Alphabet) -> Piece {
    between(length, length, alphabet)
}

impl Rule {
    pub(super) const fn after(
        self,
        fewest: usize,
        most: usize,
        alphabet: &'static Alphabet,
    ) -> Self {
        Self { lead: Some(Run { alphabet, fewest, typical: most, most }), ..self }
    }

    pub(super) const fn checked(self, check: Check) -> Self {
        Self { check: Some(check), ..self }
    }

    pub(super) fn sample(&self, prefix: &str, dice: Dice<'_>) -> String {
        let mut token = self.lead.map(|lead| lead.sample(dice)).unwrap_or_default() + prefix;
        for piece in self.body {
            match piece {
                Piece::Text(text) => token += text,
                Piece::Run(run) => token += &run.sample(dice),
                Piece::Fields(..) | Piece::Padding => {}
            }
        }
        match self.check {
            Some(check) => check.sample(token, dice),
            None => token,
        }
    }
}

impl Run {
    fn sample(&self, dice: Dice<'_>) -> String {
        let characters = self.alphabet.characters();
        (0..self.typical).map(|_| characters[dice(characters.len())]).collect()
    }
}
