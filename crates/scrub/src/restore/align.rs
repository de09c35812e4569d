//! Decides which of a placeholder's meanings each of its uses in an edited text has.
//!
//! Uses are matched to the original's by their own line, or failing that by the text just before or after them. Those
//! that still look alike are told apart by the nearest landmark line, and last by their order. Writing the wrong secret
//! is worse than writing nothing, so whatever is left over is refused.

use std::collections::{BTreeMap, BTreeSet};

use super::context::{Context, LineId};

/// The uses of one placeholder, `before` and `after` the edit.
pub(super) struct Aligner<'a, 'm> {
    /// What each use in `before` stood for.
    pub(super) meanings: &'a [&'m [u8]],
    pub(super) before: &'a [Context<'a>],
    pub(super) after: &'a [Context<'a>],
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness<'a> {
    Line(LineId, usize),
    Lead(&'a [u8]),
    Trail(&'a [u8]),
}

impl<'m> Aligner<'_, 'm> {
    /// The meaning of each use in `after`, or the index of one that is unclear.
    pub(super) fn align(&self) -> Result<Vec<&'m [u8]>, usize> {
        let mut originals = BTreeMap::<_, Vec<_>>::new();
        for (index, context) in self.before.iter().enumerate() {
            likenesses(context)
                .for_each(|likeness| originals.entry(likeness).or_default().push(index));
        }
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (index, context) in self.after.iter().enumerate() {
            let likeness = likenesses(context)
                .find(|likeness| originals.contains_key(likeness))
                .ok_or(index)?;
            alike.entry(likeness).or_default().push(index);
        }

        let mut chosen = vec![self.meanings[0]; self.after.len()];
        for (likeness, uses) in alike {
            let sources = self.tell_apart(&originals[&likeness], &uses).ok_or(uses[0])?;
            uses.into_iter()
                .zip(sources)
                .for_each(|(index, source)| chosen[index] = self.meanings[source]);
        }
        Ok(chosen)
    }

    /// For each of `uses`, one of the `originals` that look like it.
    fn tell_apart(&self, originals: &[usize], uses: &[usize]) -> Option<Vec<usize>> {
        if self.agree(originals) {
            return Some(vec![originals[0]; uses.len()]);
        }
        let above = self.by_landmark(originals, uses, |context| context.above);
        let below = self.by_landmark(originals, uses, |context| context.below);
        let placed: Vec<_> =
            uses.iter().map(|index| above.get(index).or(below.get(index)).copied()).collect();
        if let Some(sources) = placed.iter().copied().collect::<Option<Vec<_>>>()
            && sources.iter().collect::<BTreeSet<_>>().len() == sources.len()
        {
            return Some(sources);
        }

        // In order, if none came or went, and the first below each heading is the one that was there.
        let headings: BTreeSet<_> =
            originals.iter().filter_map(|&source| self.before[source].above).collect();
        let mut seen = BTreeSet::new();
        let in_order = uses.iter().zip(originals).zip(placed).all(|((&index, &source), placed)| {
            let heading = self.after[index]
                .above
                .filter(|heading| headings.contains(heading) && seen.insert(*heading));
            placed.is_none_or(|placed| placed == source)
                && (heading.is_none() || heading == self.before[source].above)
        });
        (uses.len() == originals.len() && in_order).then(|| originals.to_vec())
    }

    /// Pairs uses with originals wherever a landmark has as many beside it as it had.
    fn by_landmark(
        &self,
        originals: &[usize],
        uses: &[usize],
        landmark: fn(&Context<'_>) -> Option<LineId>,
    ) -> BTreeMap<usize, usize> {
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        uses.iter().for_each(|&index| {
            groups.entry(landmark(&self.after[index])).or_default().0.push(index)
        });
        originals.iter().for_each(|&index| {
            groups.entry(landmark(&self.before[index])).or_default().1.push(index)
        });
        // The ends of the text are no landmark, because it may be a snippet.
        groups.remove(&None);
        let even = groups.into_values().filter(|(uses, originals)| uses.len() == originals.len());
        even.flat_map(|(uses, originals)| uses.into_iter().zip(originals)).collect()
    }

    fn agree(&self, originals: &[usize]) -> bool {
        originals.iter().all(|&index| self.meanings[index] == self.meanings[originals[0]])
    }
}

/// The ways to recognise a use, from the surest.
fn likenesses<'a>(context: &Context<'a>) -> impl Iterator<Item = Likeness<'a>> + use<'a> {
    let telling = |text: &'a [u8]| text.iter().any(u8::is_ascii_alphanumeric).then_some(text);
    let line = context.line.map(|(line, column)| Likeness::Line(line, column));
    [line, telling(context.lead).map(Likeness::Lead), telling(context.trail).map(Likeness::Trail)]
        .into_iter()
        .flatten()
}
