//! Compiles stored values into the tables that the searches read.

mod entry;
mod guessable;
mod openssh;
mod structure;

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

pub(crate) use entry::Entry;
pub(crate) use guessable::STRONG;
pub use guessable::is_weak;
pub(crate) use structure::password;

use crate::find::{ExactSet, Heads, Seeds};

/// A value shorter than this is masked only as a whole word.
const SHORT: usize = 8;

/// A compiled set of secrets. It is immutable, and wiped when dropped.
pub struct Values {
    labels: HashSet<Arc<str>>,
    /// The values in the order given, then everything derived from them.
    pub(crate) entries: Vec<Entry>,
    /// Short entries apart from the others, because a set is sampled as densely as its shortest entry needs.
    pub(crate) exact: Vec<ExactSet>,
    pub(crate) seeds: Seeds,
    pub(crate) heads: Heads,
}

impl Values {
    /// Compiles labelled values. A label may repeat, as it does for former values. Of equal values, the first names
    /// them both. Empty values are ignored.
    pub fn compile<'a>(values: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        let (mut labels, mut entries, mut derived) = (HashSet::new(), Vec::new(), Vec::new());
        for (label, value) in values {
            let label = Arc::<str>::from(label);
            if !value.is_empty() {
                entries.push(Entry::stored(&label, value, &mut derived));
            }
            labels.insert(label);
        }
        entries.append(&mut derived);

        let (short, long) = (0..entries.len())
            .filter(|&index| entries[index].sought.exactly)
            .partition(|&index| entries[index].bytes.len() < SHORT);
        let exact = [short, long]
            .into_iter()
            .filter_map(|members| ExactSet::new(&entries, members))
            .collect();
        Self { labels, exact, seeds: Seeds::new(&entries), heads: Heads::new(&entries), entries }
    }

    pub(crate) fn has_label(&self, label: &str) -> bool {
        self.labels.contains(label)
    }
}

impl fmt::Debug for Values {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Values").field("labels", &self.labels.len()).finish_non_exhaustive()
    }
}
