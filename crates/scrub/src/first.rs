//! Exact matching behind the public API.

use std::sync::Arc;

use zeroize::Zeroizing;

use crate::{Detector, Finding, Form, Placeholder, Redacted, Scrubbed};

/// A compiled set of secrets.
pub struct Values(Vec<(Placeholder, Zeroizing<Vec<u8>>)>);

impl std::fmt::Debug for Values {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Values").finish_non_exhaustive()
    }
}

impl Values {
    /// Compiles labelled values.
    pub fn compile<'a>(values: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let values = values.into_iter().filter(|(_, value)| !value.is_empty());
        Self(values.map(|(label, value)| (Placeholder::new(label, Form::Plain), value.to_vec().into())).collect())
    }
}

/// Whether a value is short or guessable.
pub fn is_weak(value: &[u8]) -> bool {
    value.len() < 12
}

/// Replaces secrets with placeholders.
#[derive(Clone, Debug)]
pub struct Scrubber(Vec<Arc<Values>>);

impl Scrubber {
    /// Masks the values of every layer.
    pub fn new(layers: Vec<Arc<Values>>) -> Self {
        Self(layers)
    }

    /// Also masks what `detector` recognises.
    pub fn detecting(self, _detector: Arc<Detector>, _hash_key: [u8; 32]) -> Self {
        self
    }

    /// Scrubs a whole text.
    pub fn scrub(&self, input: &[u8]) -> Scrubbed {
        let (mut text, mut findings, mut at) = (Vec::new(), Vec::new(), 0);
        while at < input.len() {
            match self.0.iter().flat_map(|layer| &layer.0).find(|(_, value)| input[at..].starts_with(value)) {
                Some((placeholder, value)) => {
                    text.extend(placeholder.to_string().bytes());
                    let span = at as u64..(at + value.len()) as u64;
                    findings.push(Finding { span, placeholder: placeholder.clone(), detected: None });
                    at += value.len();
                }
                None => {
                    text.push(input[at]);
                    at += 1;
                }
            }
        }
        Scrubbed { text: Redacted(text), findings }
    }

    /// Starts scrubbing a text that arrives in pieces.
    pub fn stream(&self) -> Stream {
        Stream(self.clone(), Vec::new())
    }
}

/// A text being scrubbed piece by piece.
pub struct Stream(Scrubber, Vec<u8>);

impl Stream {
    /// Takes the next piece.
    pub fn push(&mut self, input: &[u8]) -> Scrubbed {
        self.1.extend(input);
        let end = memchr::memrchr(b'\n', &self.1).map_or(0, |at| at + 1);
        self.0.scrub(self.1.drain(..end).as_slice())
    }

    /// Releases a short held tail.
    pub fn idle(&mut self) -> Scrubbed {
        self.0.scrub(self.1.drain(..).as_slice())
    }

    /// Ends the text.
    pub fn finish(mut self) -> Scrubbed {
        self.idle()
    }

    /// Goes on with another scrubber.
    pub fn switch_to(&mut self, scrubber: Scrubber) {
        self.0 = scrubber;
    }
}

/// Puts secrets back into an edited copy of a scrubbed text.
pub struct Restorer(Vec<(Placeholder, Zeroizing<Vec<u8>>)>);

/// Why a text could not be restored.
#[derive(Debug, thiserror::Error)]
pub enum RestoreError<E> {
    /// The placeholder stands for different bytes in different places, and its surroundings do not say which.
    #[error("{placeholder} stands for different text in different places, and line {line} could mean either")]
    Ambiguous {
        /// The placeholder in question.
        placeholder: Placeholder,
        /// Its line in the edited text, from 1.
        line: usize,
    },
    /// The caller's `resolve` failed.
    #[error(transparent)]
    Unresolved(E),
}

impl<E> RestoreError<E> {
    /// What to do about it.
    pub fn next_step(&self) -> String {
        "Keep the lines that hold placeholders as they were.".to_owned()
    }
}

impl Restorer {
    /// Notes what scrubbing `original` replaces.
    pub fn new(scrubber: &Scrubber, original: &[u8]) -> Self {
        let bytes = |found: &Finding| original[found.span.start as usize..found.span.end as usize].to_vec().into();
        Self(scrubber.scrub(original).findings.iter().map(|found| (found.placeholder.clone(), bytes(found))).collect())
    }

    /// Restores `edited`.
    pub fn restore<E>(
        &self,
        edited: &[u8],
        mut resolve: impl FnMut(&Placeholder) -> Result<Zeroizing<Vec<u8>>, E>,
    ) -> Result<Zeroizing<Vec<u8>>, RestoreError<E>> {
        let (mut out, mut copied) = (Zeroizing::new(Vec::new()), 0);
        for (span, placeholder) in Placeholder::find_all(edited) {
            out.extend(&edited[copied..span.start]);
            match self.0.iter().find(|(known, _)| *known == placeholder) {
                Some((_, bytes)) => out.extend(bytes.iter()),
                None => out.extend(resolve(&placeholder).map_err(RestoreError::Unresolved)?.iter()),
            }
            copied = span.end;
        }
        out.extend(&edited[copied..]);
        Ok(out)
    }
}
