//! What to mask, and how to name it.

use std::fmt;
use std::sync::Arc;

use zeroize::Zeroizing;

use crate::{Detected, Detector, Hit, Scrubbed, Stream, Values};

/// How many hex digits of its hash a detected secret's label has: the first, or more after a collision.
const HASH_DIGITS: [usize; 3] = [8, 12, 16];
const MAX_KIND: usize = 64;

/// Says whether a label already belongs to a value other than the one given.
pub type IsTaken = dyn Fn(&str, &[u8]) -> bool + Send + Sync;

/// Replaces secrets with placeholders. Cloning is cheap.
#[derive(Clone)]
pub struct Scrubber {
    pub(crate) layers: Arc<[Arc<Values>]>,
    pub(crate) detection: Option<Detection>,
    pub(crate) masks_abbreviations: bool,
    is_taken: Option<Arc<IsTaken>>,
}

#[derive(Clone)]
pub(crate) struct Detection {
    pub(crate) detector: Arc<Detector>,
    hash_key: Arc<Zeroizing<[u8; 32]>>,
}

impl Scrubber {
    /// Masks the values of every layer. Where layers hold the same value, the earlier one names it.
    ///
    /// Layers let a small set change often without a large one being compiled again. Each costs a pass over the text.
    pub fn new(layers: Vec<Arc<Values>>) -> Self {
        Self { layers: layers.into(), detection: None, masks_abbreviations: true, is_taken: None }
    }

    /// Also masks what `detector` recognises, as `kind_hash8`. `hash_key` keeps the hash from confirming a guess.
    #[must_use]
    pub fn detecting(self, detector: Arc<Detector>, hash_key: [u8; 32]) -> Self {
        Self {
            detection: Some(Detection { detector, hash_key: Arc::new(hash_key.into()) }),
            ..self
        }
    }

    /// Lengthens a detected secret's hash, up to 16 digits, while `is_taken` says that its label names another value.
    #[must_use]
    pub fn avoiding(self, is_taken: Arc<IsTaken>) -> Self {
        Self { is_taken: Some(is_taken), ..self }
    }

    /// Leaves `abcdef...wxyz` alone. Use it where the writer of the text also reads the result and may be hostile,
    /// since masking that would confirm a guess at only a few bytes of a value.
    #[must_use]
    pub fn without_abbreviations(self) -> Self {
        Self { masks_abbreviations: false, ..self }
    }

    /// Scrubs a whole text.
    pub fn scrub(&self, input: &[u8]) -> Scrubbed {
        self.stream().finish_with(input)
    }

    /// Scrubs a name or a message, where what was found does not matter.
    pub fn scrub_text(&self, text: &str) -> String {
        String::from_utf8_lossy(self.scrub(text.as_bytes()).text.as_bytes()).into_owned()
    }

    /// Starts on a text that arrives in pieces.
    pub fn stream(&self) -> Stream {
        Stream::new(self.clone())
    }

    /// Whether both are made of the very same layers and detector, so that a text which is clean for one is clean
    /// for the other. They may still name what they find differently.
    pub fn finds_the_same_as(&self, other: &Self) -> bool {
        let detector =
            |scrubber: &Self| scrubber.detection.as_ref().map(|with| Arc::as_ptr(&with.detector));
        self.layers.iter().map(Arc::as_ptr).eq(other.layers.iter().map(Arc::as_ptr))
            && detector(self) == detector(other)
            && self.masks_abbreviations == other.masks_abbreviations
    }

    pub(crate) fn has_label(&self, label: &str) -> bool {
        self.layers.iter().any(|values| values.has_label(label))
    }

    /// The label for a detected secret, and what its finding tells about it.
    pub(crate) fn identify(&self, detection: &Detection, hit: &Hit) -> (String, Detected) {
        let digest = blake3::keyed_hash(&detection.hash_key, &hit.value);
        let label = |digits: usize| format!("{}_{}", hit.kind, &digest.to_hex()[..digits]);
        let is_free = |label: &String| {
            self.is_taken.as_ref().is_none_or(|is_taken| !is_taken(label, &hit.value))
        };
        let [short, longer, longest] = HASH_DIGITS;
        let label =
            [short, longer].into_iter().map(label).find(is_free).unwrap_or_else(|| label(longest));
        let (kind, value) = (hit.kind.to_string(), hit.value.clone());
        (label, Detected { kind, value, strong: hit.strong, digest: digest.into() })
    }
}

/// Whether `label` has the shape of a detected secret's.
pub(crate) fn is_detected_label(label: &str) -> bool {
    label.rsplit_once('_').is_some_and(|(kind, hash)| {
        (1..=MAX_KIND).contains(&kind.len())
            && kind.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
            && HASH_DIGITS.contains(&hash.len())
            && hash.bytes().all(|byte| matches!(byte, b'a'..=b'f' | b'0'..=b'9'))
    })
}

impl fmt::Debug for Scrubber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let detecting = self.detection.is_some();
        f.debug_struct("Scrubber")
            .field("layers", &self.layers)
            .field("detecting", &detecting)
            .finish_non_exhaustive()
    }
}
