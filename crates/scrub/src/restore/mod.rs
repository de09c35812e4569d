//! Puts secrets back into a scrubbed text that has been edited.

mod align;
mod context;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use zeroize::Zeroizing;

use self::align::Aligner;
use self::context::Contexts;
use crate::window::{Secret, append};
use crate::{Placeholder, Scrubber};

/// Knows what each placeholder in the scrubbed copy of one text stood for.
pub struct Restorer {
    scrubbed: Vec<u8>,
    places: BTreeMap<Placeholder, Vec<Place>>,
}

/// A placeholder in the scrubbed text.
struct Place {
    span: Range<usize>,
    original: Secret,
}

/// Why a text could not be restored.
#[derive(Debug, thiserror::Error)]
pub enum RestoreError<E> {
    /// The placeholder stands for different bytes in different places, and its surroundings do not say which.
    #[error(
        "{placeholder} stands for different text in different places, and line {line} could mean any of them"
    )]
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
        match self {
            Self::Ambiguous { .. } => {
                "Keep the lines that hold it, and the line above each, as they were."
            }
            Self::Unresolved(_) => {
                "Use only placeholders that the file held, or that name a stored secret."
            }
        }
        .to_owned()
    }
}

impl Restorer {
    /// Notes what `scrubber` replaces in `original`, and the placeholders that `original` holds as text.
    pub fn new(scrubber: &Scrubber, original: &[u8]) -> Self {
        let scrubbed = scrubber.scrub(original);
        let mut masked = BTreeMap::new();
        let (mut read, mut written) = (0, 0);
        for finding in &scrubbed.findings {
            let span = finding.span.start as usize..finding.span.end as usize;
            written += span.start - read;
            read = span.end;
            masked.insert(written, &original[span]);
            written += finding.placeholder.to_string().len();
        }

        let scrubbed = scrubbed.text.into_bytes();
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (span, placeholder) in Placeholder::find_all(&scrubbed) {
            let original = Zeroizing::new(
                masked.get(&span.start).copied().unwrap_or(&scrubbed[span.clone()]).to_vec(),
            );
            places.entry(placeholder).or_default().push(Place { span, original });
        }
        Self { scrubbed, places }
    }

    /// Restores `edited`, which is the whole new text or a snippet of it.
    ///
    /// A placeholder that scrubbing gave gets back the bytes that it replaced, and one that the original held as text
    /// stays text. Any other is passed to `resolve`.
    pub fn restore<E>(
        &self,
        edited: &[u8],
        mut resolve: impl FnMut(&Placeholder) -> Result<Zeroizing<Vec<u8>>, E>,
    ) -> Result<Zeroizing<Vec<u8>>, RestoreError<E>> {
        let originals = self.originals(edited)?;
        let (mut out, mut copied) = (Zeroizing::new(Vec::with_capacity(edited.len())), 0);
        for (span, placeholder) in Placeholder::find_all(edited) {
            append(&mut out, &edited[copied..span.start]);
            match originals.get(&span.start) {
                Some(original) => append(&mut out, original),
                None => append(&mut out, &resolve(&placeholder).map_err(RestoreError::Unresolved)?),
            }
            copied = span.end;
        }
        append(&mut out, &edited[copied..]);
        Ok(out)
    }

    /// The original bytes for each placeholder in `edited` that has any, by its offset.
    fn originals<E>(&self, edited: &[u8]) -> Result<BTreeMap<usize, &[u8]>, RestoreError<E>> {
        let mut uses = BTreeMap::<_, Vec<_>>::new();
        Placeholder::find_all(edited)
            .for_each(|(span, placeholder)| uses.entry(placeholder).or_default().push(span));

        let mut contexts = None;
        let mut originals = BTreeMap::new();
        for (placeholder, spans) in uses {
            let Some(places) = self.places.get(&placeholder) else { continue };
            let meanings: Vec<&[u8]> =
                places.iter().map(|place| place.original.as_slice()).collect();
            let chosen = if meanings.iter().all(|meaning| *meaning == meanings[0]) {
                vec![meanings[0]; spans.len()]
            } else {
                let contexts =
                    contexts.get_or_insert_with(|| Contexts::new(&self.scrubbed, edited));
                let before: Vec<_> =
                    places.iter().map(|place| contexts.in_original(&place.span)).collect();
                let after: Vec<_> = spans.iter().map(|span| contexts.in_edited(span)).collect();
                Aligner { meanings: &meanings, before: &before, after: &after }.align().map_err(
                    |unclear| {
                        let line =
                            memchr::memchr_iter(b'\n', &edited[..spans[unclear].start]).count() + 1;
                        RestoreError::Ambiguous { placeholder, line }
                    },
                )?
            };
            originals.extend(spans.iter().map(|span| span.start).zip(chosen));
        }
        Ok(originals)
    }
}

impl fmt::Debug for Restorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Restorer")
            .field("placeholders", &self.places.keys())
            .finish_non_exhaustive()
    }
}
