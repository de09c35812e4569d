//! Checking an export with nothing but the owner's fingerprint.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use tacita_core::{
    Accepted, Authority, Checkpoint, ControlRecord, Error, Evidence, FORMAT_VERSION, Fingerprint,
    Frontier,
};

use super::line::{Closing, EntryLine, Line};
use crate::error::Result;
use crate::{AuditError, Summary};

/// Over twice the longest line that a bounded receipt can make.
const LONGEST_LINE: u64 = 4 << 20;
/// How far past a bad first line to look for a sign that the file was ever an export.
const LINES_TO_RECOGNISE: usize = 8;

/// Checks that `export` is exactly a log that a device of `owner` signed. It streams.
///
/// Line ends, blank lines, a byte order mark and UTF-16 make no difference.
pub fn verify_export(export: impl Read, owner: &Fingerprint) -> Result<Summary> {
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(export);
    let mut lines = Lines { reader: BufReader::new(text), buffer: Vec::new(), number: 0 };
    let mut tree = Frontier::default();
    while lines.advance()? {
        if let Some(entry) = EntryLine::parse(lines.current()) {
            add_entry(&mut tree, &entry).map_err(|cause| lines.altered(cause))?;
        } else if let Some(closing) = Closing::parse(lines.current()) {
            check_closing(&tree, &closing, *owner).map_err(|cause| lines.altered(cause))?;
            if lines.advance()? {
                return Err(lines.altered("something follows the checkpoint"));
            }
            return Ok(Summary { entries: tree.size(), owner: *owner });
        } else {
            let error = lines.altered(why_unreadable(lines.current()));
            let is_export = tree.size() > 0 || lines.resemble_an_export()?;
            return Err(if is_export { error } else { AuditError::NotAnExport });
        }
    }
    match tree.size() {
        0 => Err(AuditError::NotAnExport),
        _ => Err(lines.altered("the file ends here, without its checkpoint")),
    }
}

fn add_entry(tree: &mut Frontier, entry: &EntryLine<'_>) -> Result<(), String> {
    check_format(entry.format)?;
    if entry.index != tree.size() {
        return Err(format!("entry {} stands where entry {} should", entry.index, tree.size()));
    }
    let evidence = Evidence { salt: entry.salt, sealed: entry.sealed };
    let version = evidence.version(entry.receipt.get().as_bytes());
    if *version.as_bytes() != entry.leaf {
        return Err(format!("entry {} was edited", entry.index));
    }
    tree.push(version);
    Ok(())
}

fn check_closing(tree: &Frontier, closing: &Closing, owner: Fingerprint) -> Result<(), String> {
    check_format(closing.format)?;
    let chain = closing.chain().ok_or("the chain of grants is not base64")?;
    let checkpoint =
        verify_checkpoint(&closing.checkpoint, &chain, owner).map_err(|error| match error {
            Error::Unauthorised(_) => format!("it was not signed by a device of the owner {owner}"),
            other => other.to_string(),
        })?;
    match checkpoint.size() {
        _ if checkpoint.covers(tree) => Ok(()),
        size if size == tree.size() => Err("the entries are not those that were signed".to_owned()),
        size => Err(format!("{size} entries were signed, but the file has {}", tree.size())),
    }
}

fn verify_checkpoint(
    note: &str,
    chain: &[ControlRecord],
    owner: Fingerprint,
) -> Result<Checkpoint, Error> {
    const MALFORMED: Error = Error::Malformed("chain of grants");
    let (root, grants) = chain.split_first().ok_or(MALFORMED)?;
    let mut authority = Authority::new(root, owner)?;
    let mut signer = None;
    for grant in grants {
        let Accepted::Grant(subject) = authority.accept(grant)? else { return Err(MALFORMED) };
        signer = Some(subject);
    }
    let author = authority.author(signer.ok_or(MALFORMED)?, Checkpoint::claimed_space(note)?)?;
    if authority.chain(&author) != chain {
        return Err(MALFORMED);
    }
    Checkpoint::verify(note, &author)
}

fn check_format(version: u8) -> Result<(), String> {
    match version {
        FORMAT_VERSION => Ok(()),
        0 => Err(Error::Malformed("line").to_string()),
        _ => Err(Error::NewerVersion { what: "line", version }.to_string()),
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
