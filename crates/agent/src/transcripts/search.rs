//! Finds the stored values in one transcript, without changing it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tacita_net::coding::Coding;
use tacita_scrub::{Scrubbed, Scrubber};
use zeroize::Zeroizing;

use super::{Agent, FileError, Held, database};

/// The most that is held in memory of one line, or of one compressed record.
pub(super) const MAX_RECORD: usize = 64 << 20;
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// What a file is, by its first bytes.
#[derive(PartialEq, Eq)]
pub(super) enum Format {
    Database,
    Zstd,
    Text,
}

impl Format {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let mut start = Zeroizing::new(Vec::new());
        File::open(path)?.take(16).read_to_end(&mut start)?;
        Ok(match start.as_slice() {
            b"SQLite format 3\0" => Self::Database,
            start if start.starts_with(ZSTD) => Self::Zstd,
            _ => Self::Text,
        })
    }
}

/// What was found before an error stays in `held`.
pub(super) fn file(
    agent: Agent,
    path: &Path,
    stored: &Scrubber,
    held: &mut Held,
) -> Result<(), FileError> {
    match Format::of(path)? {
        Format::Text => Ok(bytes(path, stored, held)?),
        Format::Zstd => {
            let mut packed = Vec::new();
            File::open(path)?.take(MAX_RECORD as u64).read_to_end(&mut packed)?;
            record(&packed, stored, held)
        }
        Format::Database => {
            // The bytes show what was deleted. The rows show a value that two pages share.
            if !agent.mixes_keys_into_its_database() {
                for part in database::files(path).iter().filter(|part| part.is_file()) {
                    bytes(part, stored, held)?;
                }
            }
            database::read_cells(path, |cell| record(cell, stored, held))
        }
    }
}

/// Passes a file through the scrubber, a piece at a time.
pub(super) fn stream(
    path: &Path,
    stored: &Scrubber,
    mut take: impl FnMut(Scrubbed) -> io::Result<()>,
) -> io::Result<()> {
    let (mut file, mut stream) = (File::open(path)?, stored.stream());
    let mut piece = Zeroizing::new(vec![0; 64 << 10]);
    loop {
        match file.read(&mut piece)? {
            0 => return take(stream.finish()),
            length => take(stream.push(&piece[..length]))?,
        }
    }
}

fn bytes(path: &Path, stored: &Scrubber, held: &mut Held) -> io::Result<()> {
    stream(path, stored, |scrubbed| {
        held.note(&scrubbed.findings);
        Ok(())
    })
}

fn record(bytes: &[u8], stored: &Scrubber, held: &mut Held) -> Result<(), FileError> {
    if bytes.starts_with(ZSTD) {
        let unpacked = Coding::Zstd.decode(bytes, MAX_RECORD).map_err(|_| {
            FileError::Unsupported("it has compressed data that is damaged, or over 64 MiB")
        })?;
        held.note(&stored.scrub(&Zeroizing::new(unpacked)).findings);
    } else {
        held.note(&stored.scrub(bytes).findings);
    }
    Ok(())
}
