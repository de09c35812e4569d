//! The drives.

use serde::Deserialize;
use tacita_drive::{Drive, DriveError, DrivePath, Entry, NameMask, Scope};
use tacita_scrub::Stream;
use wasm_bindgen::prelude::*;

use crate::Member;
use crate::calls::parse;
use crate::failure::{Failure, Result};
use crate::js::{Blob, Pause, Sink, Source};
use crate::member::OWNER;
use crate::uploads::Upload;

const MOST_FOUND: usize = 1_000;

/// A file or a folder, as the page names it.
#[derive(Deserialize)]
pub(crate) struct Place {
    holder: Option<String>,
    path: String,
    version: Option<String>,
}

#[wasm_bindgen]
impl Member {
    /// Stores `file` at the place `to`. Each pack goes to the server as it fills.
    pub async fn upload(&self, to: &str, file: &Blob, pause: &Pause) -> Result<()> {
        self.save(to, file, pause).await.map_err(|failure| self.masked(failure))
    }

    /// A file's content: exactly, or for a preview its start with secrets masked.
    pub async fn download(&self, file: &str, preview: Option<u32>, pause: &Pause) -> Result<Blob> {
        self.read(file, preview, pause).await.map_err(|failure| self.masked(failure))
    }
}

impl Member {
    async fn save(&self, to: &str, file: &Blob, pause: &Pause) -> Result<()> {
        let (drive, path) = self.at(&parse(to)?)?;
        let (upload, source) = (Upload::begin(self), Source::new(file));
        let next = async || upload.pause(source.next()).await;
        let pause = async |done| upload.pause(pause.after(done)).await;
        match drive.save_paced(path, next, pause, upload.land()).await {
            Ok(_) => upload.keep().and_then(|()| self.deliver()),
            Err(failure) => {
                upload.abandon().await;
                // What cannot be taken back now is at the next sync.
                let _ = self.shelf.take_back_strays(&self.store);
                Err(failure)
            }
        }
    }

    async fn read(&self, file: &str, preview: Option<u32>, pause: &Pause) -> Result<Blob> {
        let place: Place = parse(file)?;
        let (drive, path) = self.at(&place)?;
        let file = drive.find(&path, place.version.as_deref())?;
        let limit = preview.map_or(u64::MAX, u64::from);
        let (mut sink, mut masking) = (Sink::new(), None);
        let take = async |piece: &[u8]| {
            if preview.is_some() && masking.is_none() {
                masking = Some(self.masking_for(piece)?);
            }
            match &mut masking {
                // The cut follows the masking, so that it cannot leave the start of a value.
                Some(stream) => push_within(&mut sink, stream.push(piece).text.as_bytes(), limit)?,
                None => sink.push(piece)?,
            }
            pause.after(sink.written).await.map(|()| sink.written < limit)
        };
        drive.read_paced(&file, take).await?;
        if let Some(stream) = masking {
            push_within(&mut sink, stream.finish().text.as_bytes(), limit)?;
        }
        sink.finish()
    }

    pub(crate) fn holders(&self) -> Result<Vec<String>> {
        let mut names = tacita_drive::names(&self.store);
        names.retain(|name| name != OWNER);
        Ok(names)
    }

    pub(crate) fn list_files(&self, folder: Place, scope: Scope) -> Result<Vec<Entry>> {
        let (drive, path) = self.at(&folder)?;
        match drive.list(&path, scope) {
            Err(DriveError::NotFound(_)) => Ok(Vec::new()),
            listed => Ok(self.name_mask()?.entries(listed?)),
        }
    }

    pub(crate) fn search_files(&self, folder: Place, text: String) -> Result<Vec<Entry>> {
        let (drive, path) = self.at(&folder)?;
        Ok(drive.search(&path, &text, MOST_FOUND, &self.name_mask()?)?)
    }

    pub(crate) fn list_versions(&self, file: Place) -> Result<Vec<Entry>> {
        let (drive, path) = self.at(&file)?;
        let versions = drive.versions(&path)?.iter().rev().map(|it| Entry::of(it)).collect();
        Ok(self.name_mask()?.entries(versions))
    }

    pub(crate) fn move_files(&self, from: Place, to: String) -> Result<()> {
        let (drive, path) = self.at(&from)?;
        let to = drive.unmask(&to.parse()?, &self.name_mask()?)?;
        drive.rename(&path, from.version.as_deref(), &to)?;
        self.deliver()
    }

    pub(crate) fn remove_files(&self, item: Place) -> Result<()> {
        let (drive, path) = self.at(&item)?;
        drive.remove(&path, item.version.as_deref())?;
        self.deliver()
    }

    pub(crate) fn restore_files(&self, item: Place) -> Result<()> {
        let (drive, path) = self.at(&item)?;
        drive.restore(&path, item.version.as_deref())?;
        self.deliver()
    }

    pub(crate) fn drive(&self, holder: Option<&str>) -> Drive<'_> {
        self.drives.open(&self.store, holder.unwrap_or(OWNER))
    }

    pub(crate) fn name_mask(&self) -> Result<NameMask> {
        Ok(NameMask::new(self.masks()?))
    }

    /// A failure may name a file. If it cannot be masked, the page learns why not instead.
    pub(crate) fn masked(&self, Failure { kind, message, next_step }: Failure) -> Failure {
        match self.name_mask() {
            Ok(mask) => Failure::new(kind, mask.text(&message), mask.text(&next_step)),
            Err(failure) => failure,
        }
    }

    fn at(&self, place: &Place) -> Result<(Drive<'_>, DrivePath)> {
        let drive = self.drive(place.holder.as_deref());
        let path = drive.unmask(&place.path.parse()?, &self.name_mask()?)?;
        Ok((drive, path))
    }

    /// What only looks like a key is left alone in a picture or a PDF, which masking would break.
    fn masking_for(&self, start: &[u8]) -> Result<Stream> {
        let is_text = !start.contains(&0) && !start.starts_with(b"%PDF-");
        Ok(if is_text { self.scrubber()? } else { self.masks()? }.stream())
    }
}

fn push_within(sink: &mut Sink, bytes: &[u8], limit: u64) -> Result<()> {
    sink.push(&bytes[..(limit - sink.written).min(bytes.len() as u64) as usize])
}
