//! Changed lines, with secrets masked.

use std::time::Duration;

use similar::TextDiff;
use tacita_platform::name;
use tacita_scrub::Scrubber;
use tacita_snapshot::{Change, Texts};
use tacita_store::Progress;

use super::{MOST_NAMED, described};
use crate::Failure;
use crate::protocol::{DiffSnapshots, EntryChange, RawPath, SnapshotDiff};
use crate::qr::QrFilter;
use crate::service::Session;

/// Once this much is shown, further files are only named.
const MOST_SHOWN: usize = 16 << 20;
/// After this, a file's diff is still right, but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

impl Session<'_> {
    pub(crate) fn diff_snapshots(
        &self,
        request: DiffSnapshots,
        progress: &Progress,
    ) -> Result<SnapshotDiff, Failure> {
        let (snapshots, scrubber) = (self.snapshots(request.of)?, self.scrubber()?);
        let from = snapshots.find(&request.from)?;
        let to = request.to.map(|id| snapshots.find(&id)).transpose()?;
        let (mut changes, mut omitted, mut shown) = (Vec::new(), 0, 0);
        let mut each = |Change { path, difference, texts }| {
            if changes.len() == MOST_NAMED {
                omitted += 1;
                return;
            }
            let texts = texts.filter(|_| request.lines && shown < MOST_SHOWN);
            let diff = texts.and_then(|texts| hunks(&scrubber, &texts));
            shown += diff.as_ref().map_or(0, String::len);
            let path = scrubber.scrub(path.as_os_str().as_encoded_bytes()).text.into_bytes();
            changes.push(EntryChange {
                path: RawPath(name::from_bytes(path).into()),
                change: difference,
                diff,
            });
        };
        let problems = snapshots.diff(from, to, &self.remote_folders()?, progress, &mut each)?;
        let (from, to) = (from.id.clone(), to.map(|to| to.id.clone()));
        Ok(SnapshotDiff { from, to, changes, omitted, problems: described(problems) })
    }
}

/// Each side is masked whole before it is cut into lines: a secret may span several, or be known
/// only by the line before it.
pub(crate) fn hunks(scrubber: &Scrubber, Texts { old, new }: &Texts) -> Option<String> {
    if old.contains(&0) || new.contains(&0) || old == new {
        return None;
    }
    let [old, new] = [old, new].map(|text| QrFilter::whole(scrubber.scrub(text).text.as_bytes()));
    let [old, new] = [&old, &new].map(|text| String::from_utf8_lossy(text));
    Some(
        TextDiff::configure().timeout(PATIENCE).diff_lines(&*old, &*new).unified_diff().to_string(),
    )
}
