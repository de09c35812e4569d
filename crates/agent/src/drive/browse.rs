//! Files as the pages show them. Nothing here touches the disk outside the home.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::PathBuf;

use tacita_drive::{DrivePath, Entry, NameMask};
use tacita_scrub::Stream;
use tacita_snapshot::{Difference, Texts};

use crate::Failure;
use crate::protocol::{
    DiffPoints, EntryChange, FindFile, MaskNames, RawPath, ReadFile, Reading, SearchFiles,
    UnmaskPath, UploadFile,
};
use crate::qr::QrFilter;
use crate::service::Session;
use crate::snapshots::hunks;

const MOST_FOUND: usize = 1_000;

impl Session<'_> {
    pub(crate) fn find_file(&self, FindFile(item): FindFile) -> Result<Entry, Failure> {
        let drive = self.drive(item.holder.as_ref())?;
        Ok(Entry::of(&*drive.find(&item.path, item.version.as_deref())?))
    }

    pub(crate) fn search_files(
        &self,
        SearchFiles(folder, text): SearchFiles,
    ) -> Result<Vec<Entry>, Failure> {
        let drive = self.drive(folder.holder.as_ref())?;
        Ok(drive.search(&folder.path, &text, MOST_FOUND, &self.name_mask()?)?)
    }

    pub(crate) fn mask_names(&self, MaskNames(texts): MaskNames) -> Result<Vec<String>, Failure> {
        let mask = self.name_mask()?;
        let masked = |text: &String| match text.parse::<DrivePath>() {
            Ok(path) if path.as_str() == text => mask.path(&path).as_str().to_owned(),
            _ => mask.text(text),
        };
        Ok(texts.iter().map(masked).collect())
    }

    pub(crate) fn unmask_path(&self, UnmaskPath(item): UnmaskPath) -> Result<DrivePath, Failure> {
        Ok(self.drive(item.holder.as_ref())?.unmask(&item.path, &self.name_mask()?)?)
    }

    fn name_mask(&self) -> Result<NameMask, Failure> {
        Ok(NameMask::new(self.scrubber_for(false, &[])?))
    }

    pub(crate) fn upload_file(
        &self,
        UploadFile(to): UploadFile,
        content: &mut dyn Read,
    ) -> Result<Entry, Failure> {
        self.require_owner()?;
        Ok(self.drive(to.holder.as_ref())?.save_from(content, to.path, &self.progress())?)
    }

    pub(crate) fn read_file(
        &self,
        ReadFile(item, reading): ReadFile,
        sink: &mut dyn Write,
    ) -> Result<(), Failure> {
        self.require_owner()?;
        let (drive, progress) = (self.drive(item.holder.as_ref())?, self.progress());
        let file = drive.find(&item.path, item.version.as_deref())?;
        let Reading::Preview(room) = reading else {
            return Ok(drive.read(&file, sink, &progress)?);
        };
        let (stream, codes) = (self.scrubber()?.stream(), QrFilter::default());
        let mut masking = Masking { stream, codes, to: Cut { sink, room } };
        let read = drive.read(&file, &mut masking, &progress);
        let Masking { stream, codes, mut to } = masking;
        if to.room > 0 {
            read?;
            let rest = to.send(&codes.finish(stream.finish().text.as_bytes()));
            rest.map_err(|error| Failure::io("send the preview", &error))?;
        }
        Ok(())
    }

    pub(crate) fn diff_points(
        &self,
        DiffPoints { holder, from, to }: DiffPoints,
    ) -> Result<Vec<EntryChange>, Failure> {
        let (scrubber, progress) = (self.scrubber()?, self.progress());
        let mirror = self.mirror_of(&holder, PathBuf::new(), &progress)?;
        let mut old = from.map(|id| mirror.contents(&id)).transpose()?.unwrap_or_default();
        let mut new = mirror.contents(&to)?;
        let names = BTreeSet::from_iter(old.keys().chain(new.keys()).copied());
        let changes = names.into_iter().filter_map(|name| {
            let (old, new) = (old.remove(name), new.remove(name));
            let change = match (&old, &new) {
                (None, _) => Difference::Added,
                (_, None) => Difference::Removed,
                _ if old == new => return None,
                _ => Difference::Modified,
            };
            let texts = Texts { old: old.unwrap_or_default(), new: new.unwrap_or_default() };
            Some(EntryChange { path: RawPath(name.into()), change, diff: hunks(&scrubber, &texts) })
        });
        Ok(changes.collect())
    }
}

/// The cut comes after the masking, so that it cannot leave the start of a value.
struct Masking<'a> {
    stream: Stream,
    codes: QrFilter,
    to: Cut<'a>,
}

struct Cut<'a> {
    sink: &'a mut dyn Write,
    room: u64,
}

impl Cut<'_> {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.room -= io::copy(&mut bytes.take(self.room), self.sink)?;
        Ok(())
    }
}

impl Write for Masking<'_> {
    /// Fails once the preview is full, which ends the reading.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.to.room == 0 {
            return Err(io::ErrorKind::WriteZero.into());
        }
        let masked = self.stream.push(bytes).text;
        self.to.send(&self.codes.push(masked.as_bytes())).and(Ok(bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
