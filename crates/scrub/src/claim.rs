//! Settles who gets each byte when stored values, detected secrets and earlier placeholders overlap.

use std::cmp::Reverse;
use std::ops::Range;

use crate::find::{GRAM, Match};
use crate::placeholder::OPEN;
use crate::window::Window;
use crate::{Detected, Form, Placeholder};

/// Claims are settled in groups that overlap. A group is cut at either size, so that it cannot grow without end.
const MAX_GROUP: usize = 256;
const MAX_GROUP_SPREAD: u64 = 64 << 10;
/// What is left of a detected secret around a stored one is masked if a word of it has this many letters and digits.
const MIN_DETECTED_REST: usize = 8;
/// This much base64 before a stored value is taken for the user name of Basic auth.
const MAX_ENCODED_USER: u64 = 24;

pub(crate) enum Claim {
    /// A placeholder that is already in the text, and stays as it is.
    Placeholder {
        span: Range<u64>,
        /// Its label is a stored value's, and does not merely have the shape of a detected one's.
        known: bool,
    },
    Stored(Match),
    Detected {
        span: Range<u64>,
        placeholder: Placeholder,
        detected: Box<Detected>,
    },
}

/// Bytes to replace.
pub(crate) struct Mask {
    pub(crate) span: Range<u64>,
    pub(crate) placeholder: Placeholder,
    pub(crate) detected: Option<Detected>,
}

/// The claims not yet settled.
#[derive(Default)]
pub(crate) struct Claims {
    pending: Vec<Claim>,
    last_placeholder_end: Option<u64>,
}

impl Claims {
    pub(crate) fn add(&mut self, claim: Claim) {
        self.pending.push(claim);
    }

    /// Settles every group that no claim from `horizon` on can join. Returns the offset up to which all is settled.
    pub(crate) fn settle(&mut self, horizon: u64, window: &Window, masks: &mut Vec<Mask>) -> u64 {
        self.pending.sort_by_key(|claim| (claim.span().start, claim.rank()));
        let mut settled = 0;
        while let Some(len) = next_group(&self.pending[settled..], horizon, window) {
            let (group, later) = self.pending[settled..].split_at(len);
            let standing = group
                .iter()
                .filter(|claim| !yields(claim, group) && !self.touches_placeholder(claim, later));
            share_out(standing.collect(), window, masks);
            let placeholder =
                group.iter().rfind(|claim| matches!(claim, Claim::Placeholder { .. }));
            self.last_placeholder_end =
                placeholder.map(|claim| claim.span().end).or(self.last_placeholder_end);
            settled += len;
        }
        self.pending.drain(..settled);
        self.pending.first().map_or(horizon, |claim| claim.span().start.min(horizon))
    }

    /// A placeholder counts as a word, or masking one value would turn the short one glued to it into a whole word.
    fn touches_placeholder(&self, claim: &Claim, later: &[Claim]) -> bool {
        let Claim::Stored(Match { span, whole_word: true, .. }) = claim else { return false };
        self.last_placeholder_end == Some(span.start)
            || matches!(later.first(), Some(Claim::Placeholder { span: next, .. }) if next.start == span.end)
    }
}

impl Claim {
    fn span(&self) -> &Range<u64> {
        match self {
            Self::Placeholder { span, .. }
            | Self::Stored(Match { span, .. })
            | Self::Detected { span, .. } => span,
        }
    }

    /// The least is served first.
    fn rank(&self) -> impl Ord + use<> {
        let (class, order) = match self {
            Self::Placeholder { .. } => (0, None),
            Self::Stored(found) => {
                (if found.whole { 1 } else { 2 }, Some((found.order, found.placeholder.form())))
            }
            Self::Detected { .. } => (3, None),
        };
        (class, Reverse(self.span().end - self.span().start), order, self.span().start)
    }

    /// Whether settling it takes the byte after it.
    fn looks_ahead(&self) -> bool {
        match self {
            Self::Placeholder { .. } => false,
            Self::Stored(found) => found.whole_word || found.placeholder.form() == Form::Utf16,
            Self::Detected { placeholder, .. } => placeholder.form() == Form::Utf16,
        }
    }

    /// The mask for `span`, which is what others have left of this claim, unless that is too little to matter.
    fn mask(&self, span: Range<u64>, window: &Window) -> Option<Mask> {
        let is_all = span == *self.span();
        let (placeholder, detected) = match self {
            Self::Placeholder { .. } => return None,
            Self::Stored(found)
                if is_all || found.whole || span.end - span.start >= GRAM as u64 =>
            {
                (&found.placeholder, None)
            }
            Self::Detected { placeholder, detected, .. }
                if is_all || has_long_word(span.clone(), window) =>
            {
                (placeholder, Some(Detected::clone(detected)))
            }
            Self::Stored(_) | Self::Detected { .. } => return None,
        };
        let placeholder =
            if is_all { placeholder.clone() } else { placeholder.in_form(Form::Part) };
        Some(Mask { span, placeholder, detected })
    }
}

/// How many of `claims` make up the first group, if it is complete.
fn next_group(claims: &[Claim], horizon: u64, window: &Window) -> Option<usize> {
    let first = claims.first()?.span();
    let limit = first.start + MAX_GROUP_SPREAD;
    let (mut len, mut end) = (1, first.end);
    while let Some(next) =
        claims.get(len).filter(|next| len < MAX_GROUP && next.span().start < end.min(limit))
    {
        (len, end) = (len + 1, end.max(next.span().end));
    }
    let group = &claims[..len];
    let is_closed = if len == MAX_GROUP {
        group[len - 1].span().start < horizon
    } else {
        end.min(limit) <= horizon
    };
    let can_see = |claim: &Claim| {
        let end = claim.span().end;
        (end < horizon || !claim.looks_ahead()) && !crate::utf8::is_unfinished_at(window, end)
    };
    (window.ended || is_closed && group.iter().all(can_see)).then_some(len)
}

/// Whether `claim` is withdrawn altogether, because another in its group explains the text better.
fn yields(claim: &Claim, group: &[Claim]) -> bool {
    let overlapping = || group.iter().filter(|other| overlap(other.span(), claim.span()));
    match claim {
        Claim::Placeholder { span, known } => {
            overlapping().any(|other| matches!(other, Claim::Stored(found) if unmasks(found, span, *known)))
        }
        // Such as a value `SECRET`, or one that starts with `}`.
        Claim::Stored(found) if found.weak => overlapping()
            .any(|other| matches!(other, Claim::Placeholder { span, known } if !unmasks(found, span, *known))),
        Claim::Stored(_) => false,
        Claim::Detected { span, .. } => overlapping().any(|other| {
            matches!(other, Claim::Stored(found) if found.placeholder.form() == Form::Base64
                && found.span.start <= span.start + MAX_ENCODED_USER
                && found.span.end >= span.end)
        }),
    }
}

/// Whether `found` shows that what looks like a placeholder at `span` is a piece of a value, or has one for its label.
fn unmasks(found: &Match, span: &Range<u64>, known: bool) -> bool {
    let covers =
        |inner: &Range<u64>| found.span.start <= inner.start && inner.end <= found.span.end;
    let label = span.start + OPEN.len() as u64..span.end - 2;
    found.whole && covers(span) && found.span != *span
        || !known && (covers(&label) || !found.weak && overlap(&found.span, &label))
}

/// Gives each claim, by rank, the bytes of its span that are still free.
fn share_out(mut claims: Vec<&Claim>, window: &Window, masks: &mut Vec<Mask>) {
    claims.sort_by_key(|claim| claim.rank());
    let first = masks.len();
    let mut taken: Vec<Range<u64>> = Vec::new();
    for claim in claims {
        for span in free_parts(claim.span(), &taken) {
            let mask = claim.mask(span.clone(), window);
            if mask.is_some() || matches!(claim, Claim::Placeholder { .. }) {
                taken.insert(taken.partition_point(|other| other.start < span.start), span);
                masks.extend(mask);
            }
        }
    }
    masks[first..].sort_by_key(|mask| mask.span.start);
}

fn free_parts(span: &Range<u64>, taken: &[Range<u64>]) -> Vec<Range<u64>> {
    let (mut parts, mut at) = (Vec::new(), span.start);
    let first = taken.partition_point(|other| other.end <= span.start);
    for other in taken[first..]
        .iter()
        .take_while(|other| other.start < span.end)
        .chain([&(span.end..span.end)])
    {
        if at < other.start {
            parts.push(at..other.start);
        }
        at = other.end;
    }
    parts
}

fn has_long_word(span: Range<u64>, window: &Window) -> bool {
    let text = window.get(span.start.max(window.start())..span.end.max(window.start()));
    text.split(u8::is_ascii_whitespace).any(|word| {
        word.iter().filter(|byte| byte.is_ascii_alphanumeric()).count() >= MIN_DETECTED_REST
    })
}

fn overlap(a: &Range<u64>, b: &Range<u64>) -> bool {
    a.start < b.end && b.start < a.end
}
