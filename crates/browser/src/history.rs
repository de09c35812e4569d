//! Restore points and snapshots, to look at. Restoring takes a disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use serde_json::{Value, json};
use tacita_drive::{Mirror, NameMask, Point, Policy};
use tacita_snapshot::{Snapshot, SnapshotError, Snapshots};
use tacita_store::Progress;

use crate::Member;
use crate::failure::Result;
use crate::hunks::hunks;

impl Member {
    pub(crate) fn list_points(&self, holder: String) -> Result<Vec<Point>> {
        let mask = self.name_mask()?;
        let mut points = self.mirror(&holder, &Progress::default())?.points()?;
        points.iter_mut().for_each(|point| point.path = mask.path(&point.path));
        Ok(points)
    }

    pub(crate) fn diff_points(
        &self,
        holder: String,
        from: Option<String>,
        to: String,
    ) -> Result<Vec<Value>> {
        let (scrubber, progress) = (self.scrubber()?, Progress::default());
        let mirror = self.mirror(&holder, &progress)?;
        let old = from.map(|id| mirror.contents(&id)).transpose()?.unwrap_or_default();
        let new = mirror.contents(&to)?;
        let names = BTreeSet::from_iter(old.keys().chain(new.keys()));
        let changes = names.into_iter().filter_map(|name| {
            let change = match (old.get(name), new.get(name)) {
                (None, _) => "added",
                (_, None) => "removed",
                (old, new) if old == new => return None,
                _ => "modified",
            };
            // Masked whole, since a secret may span lines.
            let [old, new] = [&old, &new].map(|files| {
                let masked = scrubber.scrub(files.get(name).map_or(&[], |bytes| bytes)).text;
                String::from_utf8_lossy(masked.as_bytes()).into_owned()
            });
            Some(json!({"path": name, "change": change, "diff": hunks(&old, &new)}))
        });
        Ok(changes.collect())
    }

    pub(crate) fn list_snapshots(&self) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        for name in Snapshots::names(&self.store) {
            all.extend_from_slice(Snapshots::open(&self.store, &name)?.list());
        }
        all.sort_by_key(|snapshot| snapshot.time);
        let mask = self.name_mask()?;
        Ok(all.iter().map(|snapshot| describe(snapshot, &mask)).collect())
    }

    pub(crate) fn list_snapshot_files(&self, id: String) -> Result<Vec<Value>> {
        let mask = self.name_mask()?;
        for name in Snapshots::names(&self.store) {
            let (snapshots, mut files) = (Snapshots::open(&self.store, &name)?, Vec::new());
            let Ok(snapshot) = snapshots.find(&id) else { continue };
            snapshots.each_file(snapshot, &Progress::default(), |path, file| -> Result<()> {
                files.push(json!({"path": shown(path, &mask), "bytes": file.len()}));
                Ok(())
            })?;
            return Ok(files);
        }
        Err(SnapshotError::Unknown(id).into())
    }

    /// Points outside the usual folder are found too, by their marks.
    fn mirror<'a>(&'a self, holder: &str, progress: &'a Progress) -> Result<Mirror<'a>> {
        let (root, settle) = ("Memory Mirror".parse()?, SignedDuration::ZERO);
        let policy = Policy { root, settle, keep: None };
        Ok(Mirror { drive: self.drive(Some(holder)), folder: PathBuf::new(), policy, progress })
    }
}

fn shown(path: &Path, mask: &NameMask) -> String {
    mask.text(&path.to_string_lossy())
}

fn describe(snapshot: &Snapshot, mask: &NameMask) -> Value {
    json!({
        "id": snapshot.id,
        "time": snapshot.time,
        "paths": Vec::from_iter(snapshot.roots.iter().map(|root| shown(&root.path, mask))),
        "device": snapshot.device_name,
        "files": snapshot.files,
        "bytes": snapshot.bytes,
        "partial": snapshot.is_partial(),
        "label": snapshot.label,
    })
}
