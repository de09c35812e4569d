//! Checking an export with nothing but the owner's fingerprint.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use tacita_core::Fingerprint;

use super::verifier::{Verifier, check_format};
use crate::error::Result;
use crate::{AuditError, Summary};

/// Over twice the longest line that a bounded receipt can make.
const LONGEST_LINE: u64 = 4 << 20;
/// How far past a bad first line to look for a sign that the file was ever an export.
const LINES_TO_RECOGNISE: usize = 8;

/// Checks that `export` is exactly the logs that a device of `owner` signed. It streams.
///
/// Line ends, blank lines, a byte order mark and UTF-16 make no difference.
pub fn verify_export(export: impl Read, owner: &Fingerprint) -> Result<Summary> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(export);
    let mut lines = Lines { reader: BufReader::new(text), buffer: Vec::new(), number: 0 };
    let mut verifier = Verifier::new(*owner);
    while lines.advance()? {
        let is_last = match verifier.take(lines.current()) {
            Some(outcome) => outcome.map_err(|cause| lines.altered(cause))?,
            None => {
                let error = lines.altered(why_unreadable(lines.current()));
                let is_export = verifier.entries > 0 || lines.resemble_an_export()?;
                return Err(if is_export { error } else { AuditError::NotAnExport });
            }
        };
        if is_last {
            if lines.advance()? {
                return Err(lines.altered("something follows the checkpoint"));
            }
            return Ok(Summary { entries: verifier.entries, owner: *owner });
        }
    }
    match verifier.entries {
        0 => Err(AuditError::NotAnExport),
        _ => Err(lines.altered("the file ends here, without its checkpoint")),
    }
}

/// A later format may have other fields, and is still to be refused by name.
fn why_unreadable(line: &[u8]) -> String {
    #[derive(Deserialize)]
    struct AnyLine {
        format: u8,
    }
    let newer =
        serde_json::from_slice(line).ok().and_then(|AnyLine { format }| check_format(format).err());
    newer.unwrap_or_else(|| {
        "it is neither an entry nor a checkpoint as they were written".to_owned()
    })
}

/// The lines that are not blank, one at a time.
struct Lines<R> {
    reader: R,
    buffer: Vec<u8>,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// An overlong line comes back cut, and so fails to parse.
    fn advance(&mut self) -> Result<bool> {
        loop {
            self.buffer.clear();
            let mut line = self.reader.by_ref().take(LONGEST_LINE);
            if line.read_until(b'\n', &mut self.buffer).map_err(AuditError::Read)? == 0 {
                return Ok(false);
            }
            self.number += 1;
            if !self.current().is_empty() {
                return Ok(true);
            }
        }
    }

    fn current(&self) -> &[u8] {
        self.buffer.trim_ascii()
    }

    fn resemble_an_export(&mut self) -> Result<bool> {
        const MARKS: [[&str; 2]; 4] = [
            ["\"receipt\"", "\"sealed\""],
            ["\"checkpoint\"", "\"chain\""],
            ["{\"format\":", ",\"index\":"],
            ["{\"format\":", ",\"checkpoint\":"],
        ];
        for _ in 0..LINES_TO_RECOGNISE {
            let line = String::from_utf8_lossy(self.current());
            if MARKS.iter().any(|marks| marks.iter().all(|mark| line.contains(mark))) {
                return Ok(true);
            }
            if !self.advance()? {
                break;
            }
        }
        Ok(false)
    }

    fn altered(&self, cause: impl Into<String>) -> AuditError {
        AuditError::Altered { line: self.number, cause: cause.into() }
    }
}
