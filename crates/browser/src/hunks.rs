//! A unified diff. `similar::TextDiff` would link six algorithms, which are a tenth of the module.

use std::time::Duration;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{Instant, group_diff_ops};

/// After this long a diff settles for one that is not the shortest.
const PATIENCE: Duration = Duration::from_secs(2);
const LINES_AROUND: usize = 3;

pub(crate) fn hunks(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut edits = Compact::new(Replace::new(Capture::new()), &old, &new);
    let deadline = Some(Instant::now() + PATIENCE);
    let Ok(()) =
        myers::diff_deadline_raw(&mut edits, &old, 0..old.len(), &new, 0..new.len(), deadline);
    let mut text = String::new();
    for hunk in group_diff_ops(edits.into_inner().into_inner().into_ops(), LINES_AROUND) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|edit| edit.iter_changes(&old, &new)) {
            let line: &str = change.value();
            let end = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{line}{end}", change.tag());
        }
    }
    text
}
