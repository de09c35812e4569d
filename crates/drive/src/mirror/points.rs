//! Restore points in the drive: saving, finding and pruning them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use tacita_blobs::Blobs;
use tacita_store::{Rights, SpaceKind};
use zeroize::Zeroizing;

use super::Mirror;
use super::memory::{LARGEST_POINT, Memory, NAMES};
use crate::error::{DriveError, Result};
use crate::record::Mark;
use crate::view::View;
use crate::{Change, DrivePath, Revision, State};

/// Of a device's name, in a point's.
const LONGEST_DEVICE: usize = 64;

/// A file that the memory can be restored from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// Where it is in the drive.
    pub path: DrivePath,
    /// The id of its version.
    pub version: String,
    /// When it was made.
    pub time: Timestamp,
    /// The name of the device that made it.
    pub device: String,
    /// Whether it holds what a restore replaced.
    pub undo: bool,
    /// Whether this device's mirror made it. Any other needs the owner's approval.
    pub made_here: bool,
}

impl Mirror<'_> {
    /// The files in the mirror's folder, and its points that were moved elsewhere, oldest first.
    pub fn points(&self) -> Result<Vec<Point>> {
        let view = self.drive.view()?;
        Ok(self.candidates(&view).iter().map(|file| self.point(&view, file)).collect())
    }

    /// The point with this path, name, date or id. `latest` is the newest that is no undo point.
    pub fn find(&self, name: &str) -> Result<Point> {
        let view = self.drive.view()?;
        let (files, name) = (self.candidates(&view), name.trim());
        let among = |fits: &dyn Fn(&Revision) -> bool| {
            Some(Vec::from_iter(files.iter().filter(|it| fits(it)).cloned()))
                .filter(|it| !it.is_empty())
        };
        let daily = among(&|file| mark(file).is_some_and(|mark| !mark.undo)).unwrap_or_default();
        let by_id = || {
            let mut versions = view.history(&files);
            versions.retain(|it| it.has_id(name) && name.len() >= it.id().len());
            Some(versions).filter(|versions| !versions.is_empty())
        };
        let path = name.parse::<DrivePath>()?;
        let found = among(&|file| file.state.path == path || file.state.path.name() == name)
            .or_else(|| daily.last().filter(|_| name == "latest").map(|it| vec![Arc::clone(it)]))
            .or_else(by_id)
            .or_else(|| {
                among(&|file| !name.is_empty() && file.state.path.name().starts_with(name))
            });
        match found.unwrap_or_default().as_slice() {
            [] => Err(DriveError::NoPoint),
            [file] => Ok(self.point(&view, file)),
            several => Err(DriveError::SeveralPoints(
                several
                    .iter()
                    .map(|it| format!("{} ({})", it.state.path.name(), it.id()))
                    .collect(),
            )),
        }
    }

    /// The name and the bytes of each file that the point with this id holds.
    pub fn contents(&self, id: &str) -> Result<BTreeMap<&'static str, Zeroizing<Vec<u8>>>> {
        let Memory(files) = self.load(&self.find(id)?)?;
        let named = NAMES.into_iter().zip(files);
        Ok(named.filter_map(|(name, file)| Some((name, file?.decode().ok()?))).collect())
    }

    pub(super) fn load(&self, point: &Point) -> Result<Memory> {
        let view = self.drive.view()?;
        let file = view.revisions().find(|it| it.has_id(&point.version)).cloned();
        drop(view);
        self.memory_in(file.as_ref().ok_or(DriveError::NoPoint)?)
    }

    /// Also says whether there was anything new to save.
    pub(super) fn save_daily(&self, memory: &Memory, now: &ZonedDateTime) -> Result<(Point, bool)> {
        let view = self.drive.view()?;
        let newest = self.candidates(&view).into_iter().rfind(|file| self.is_own_daily(file));
        let newest = newest.map(|file| (self.point(&view, &file), file));
        drop(view);
        // A point that can no longer be read is as good as none.
        match newest.filter(|(_, file)| self.memory_in(file).is_ok_and(|it| it == *memory)) {
            Some((point, _)) => Ok((point, false)),
            None => Ok((self.save(memory, &now.date().to_string(), false, now)?, true)),
        }
    }

    pub(super) fn save_undo(&self, memory: &Memory, now: &ZonedDateTime) -> Result<Point> {
        self.save(memory, &now.strftime("undo %Y-%m-%d %H.%M.%S").to_string(), true, now)
    }

    /// Erases what has outlived the policy, and returns how many points that was.
    ///
    /// Each device's newest point stays, so a new machine's blank memory never displaces a lost one's.
    pub(super) fn prune(&self, now: &ZonedDateTime) -> Result<usize> {
        let may_erase = self.drive.store.may_keep(Rights::DELETE);
        let Some(keep) = self.policy.keep.filter(|_| may_erase) else { return Ok(0) };
        let view = self.drive.view()?;
        let age = |mark: &Mark| now.timestamp().duration_since(mark.time);
        let mut files = self.candidates(&view);
        // One from the future, made under a wrong clock, must not pass for the newest.
        files.retain(|file| mark(file).is_some_and(|mark| !age(mark).is_negative()));
        let (mut newest, mut newest_daily) = (HashMap::new(), HashMap::new());
        for (file, mark) in files.iter().filter_map(|file| Some((file, mark(file)?))) {
            newest.insert(&mark.series, file.version);
            if !mark.undo {
                newest_daily.insert(&mark.series, file.version);
            }
        }
        let staying = Vec::from_iter(newest.into_values().chain(newest_daily.into_values()));
        let is_due = |file: &&Arc<Revision>| {
            is_untouched(&view, file)
                && mark(file).is_some_and(|mark| age(mark) > keep)
                && !staying.contains(&file.version)
        };
        let due = Vec::from_iter(files.iter().filter(is_due).cloned());
        self.drive.erase(&view, &due).and(Ok(due.len()))
    }

    fn save(&self, memory: &Memory, title: &str, undo: bool, now: &ZonedDateTime) -> Result<Point> {
        let (store, time) = (self.drive.store, now.timestamp());
        let blobs = Blobs::open(store, store.space(SpaceKind::Drive, &self.drive.name)?)?;
        let writer = blobs.writer(self.progress)?;
        let content = writer.put_bytes(&memory.to_point())?;
        let device = store.device_name().to_owned();

        let mut view = self.drive.view()?;
        let is_todays =
            |file: &Arc<Revision>| !undo && self.is_own_daily(file) && is_untouched(&view, file);
        let wished = self.policy.root.join(format!("{title} {}.json", plain(&device)))?;
        let path = wished.first_alternative(|path| view.at(path.as_str()).iter().all(is_todays))?;
        view.check_room(&path)?;
        let point = Some(Mark { series: self.series(), device_name: device.clone(), time, undo });
        let state =
            State { path, content, executable: false, change: Change::Saved, time, device, point };
        let stored =
            writer.commit(vec![view.successor(None, view.at(state.path.as_str()), &state)])?;

        view.refresh(&self.drive)?;
        let saved =
            view.at(state.path.as_str()).iter().find(|it| stored.versions.contains(&it.version));
        Ok(self.point(&view, saved.ok_or(DriveError::NoPoint)?))
    }

    fn memory_in(&self, file: &Arc<Revision>) -> Result<Memory> {
        let not_one = |reason| DriveError::NotAPoint { path: file.state.path.clone(), reason };
        if file.state.content.len() > LARGEST_POINT as u64 {
            return Err(not_one("it is too large".to_owned()));
        }
        let mut bytes = Zeroizing::new(Vec::new());
        self.drive.read(file, &mut *bytes, self.progress)?;
        Memory::from_point(&bytes).map_err(not_one)
    }

    fn candidates(&self, view: &View) -> Vec<Arc<Revision>> {
        let mut files = view.files_under(&DrivePath::default());
        files.retain(|it| mark(it).is_some() || it.state.path.below(&self.policy.root).is_some());
        files.sort_by_key(|file| mark(file).map_or(file.state.time, |mark| mark.time));
        files
    }

    fn point(&self, view: &View, file: &Arc<Revision>) -> Point {
        let (state, this_device) = (&file.state, self.drive.store.device());
        // A mark is only a claim; who wrote the records is signed.
        let made_here = mark(file)
            .is_some_and(|mark| mark.series.device == this_device.to_string())
            && view.history([file]).iter().all(|revision| revision.author == this_device);
        Point {
            path: state.path.clone(),
            version: file.id(),
            time: mark(file).map_or(state.time, |mark| mark.time),
            device: mark(file).map_or(&state.device, |mark| &mark.device_name).clone(),
            undo: mark(file).is_some_and(|mark| mark.undo),
            made_here,
        }
    }

    fn is_own_daily(&self, file: &Revision) -> bool {
        mark(file).is_some_and(|mark| !mark.undo && mark.series == self.series())
    }
}

fn mark(file: &Revision) -> Option<&Mark> {
    file.state.point.as_ref()
}

/// Whether the mirror alone has ever changed the file.
fn is_untouched(view: &View, file: &Arc<Revision>) -> bool {
    view.history([file]).iter().all(|it| it.state.change == Change::Saved && mark(it).is_some())
}

fn plain(device: &str) -> String {
    let kept = &device[..device.floor_char_boundary(LONGEST_DEVICE)];
    kept.replace(|c: char| !c.is_alphanumeric() && !"._".contains(c), "-")
}
