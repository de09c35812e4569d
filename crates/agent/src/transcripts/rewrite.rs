//! Replaces one transcript with its scrubbed form. The draft is only ever given scrubbed bytes.

use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use tacita_platform::{Status, access, file, folder};
use tacita_scrub::Scrubber;
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use super::search::{self, Format, MAX_RECORD};
use super::{Agent, FileError, database, json};

pub(super) fn file(agent: Agent, path: &Path, stored: &Scrubber) -> Result<(), FileError> {
    let folder = path.parent().unwrap_or(path);
    let draft = file::draft(folder, ".tacita-")?;
    let original = match Format::of(path)? {
        Format::Zstd => return Err(FileError::Unsupported("it is compressed")),
        Format::Database if agent.mixes_keys_into_its_database() => {
            return Err(FileError::Unsupported("it also holds the agent's own keys"));
        }
        Format::Database => {
            let locked = database::lock(path)?;
            database::copy_scrubbed(&locked, draft.path(), stored)?;
            // An agent that started meanwhile is waiting for the lock, on the file that is about to go.
            agent.require_stopped().map_err(|_| FileError::InUse)?;
            locked.close().map_err(|(_, error)| error)?;
            fs::metadata(path)?
        }
        Format::Text => {
            let original = fs::metadata(path)?;
            let mut writer = BufWriter::new(draft.as_file());
            if is_named_json(path) {
                copy_json(path, &mut writer, stored)?;
            } else {
                search::stream(path, stored, |piece| writer.write_all(piece.text.as_bytes()))?;
            }
            writer.flush()?;
            original
        }
    };
    replace(path, &original, draft)?;
    Ok(folder::sync(folder)?)
}

/// Also a copy that was set aside, such as `chat.jsonl.reset.2`.
fn is_named_json(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains(".json"))
}

/// No JSON string spans lines, so an indented document streams as JSON Lines do.
fn copy_json(path: &Path, to: &mut impl Write, stored: &Scrubber) -> Result<(), FileError> {
    let mut from = BufReader::new(File::open(path)?);
    let mut line = Zeroizing::new(Vec::new());
    while from.by_ref().take(MAX_RECORD as u64).read_until(b'\n', &mut line)? > 0 {
        if line.len() == MAX_RECORD {
            return Err(FileError::Unsupported("it has a line of 64 MiB or more"));
        }
        if json::scrub_text(&line, stored).is_some() {
            to.write_all(&json::scrub_tokens(&line, stored))?;
        } else {
            to.write_all(&line)?;
        }
        line.clear();
    }
    Ok(())
}

/// Keeps the owner and the mode, and the time by which agents sort their conversations.
fn replace(path: &Path, original: &Metadata, draft: NamedTempFile) -> Result<(), FileError> {
    let file = draft.as_file();
    let before = Status::seen(path, original)?;
    access::inherit(file, path, original)?;
    file.set_modified(original.modified()?)?;
    file.sync_all()?;
    let now = Status::at(path)?;
    if (now.identity, now.size, now.modified) != (before.identity, before.size, before.modified) {
        return Err(FileError::InUse);
    }
    draft.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}
