//! Scans the bytes of one file or blob, in bounded memory.

use std::io::{self, Read};
use std::sync::atomic::Ordering;

use tacita_scrub::Finding;
use zeroize::Zeroizing;

use crate::fingerprint::Basis;
use crate::locate::{Place, locate};
use crate::{Progress, Scan};

/// Most files fit, and it stays in the processor's cache.
const BUFFER: usize = 256 * 1024;

/// How zip, gzip, bzip2, xz, zstd and 7z files start.
const ARCHIVES: [&[u8]; 6] =
    [b"PK\x03\x04", b"\x1f\x8b\x08", b"BZh9", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"];

/// Bytes that can be read a second time.
pub(crate) trait Content: Read {
    fn restart(&mut self) -> io::Result<()>;
}

/// What one content holds.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) secrets: Vec<Secret>,
    pub(crate) is_archive: bool,
    /// Secrets make up two thirds of the bytes or more.
    pub(crate) is_mostly_secret: bool,
}

/// A secret in a content, before it is known under which paths.
pub(crate) struct Secret {
    pub(crate) line: u64,
    pub(crate) column: u64,
    pub(crate) is_allowed: bool,
    pub(crate) kind: String,
    pub(crate) stored_as: Option<String>,
    pub(crate) basis: Basis,
    /// Equal for equal values. It depends on the value, so it is never reported.
    pub(crate) identity: String,
}

/// One thread's means of scanning.
pub(crate) struct Reader<'a> {
    scan: &'a Scan<'a>,
    progress: &'a Progress,
    buffer: Zeroizing<Vec<u8>>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(scan: &'a Scan<'a>, progress: &'a Progress) -> Self {
        Self { scan, progress, buffer: Zeroizing::new(vec![0; BUFFER]) }
    }

    /// Fails with `TimedOut` once the scan's deadline has passed.
    pub(crate) fn scan(&mut self, content: &mut impl Content) -> io::Result<Outcome> {
        let mut stream = self.scan.scrubber.stream();
        let (mut findings, mut size, mut is_archive) = (Vec::new(), 0, false);
        loop {
            if self.scan.is_out_of_time() {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let piece = fill(content, &mut self.buffer)?;
            is_archive |= size == 0 && ARCHIVES.iter().any(|start| piece.starts_with(start));
            findings.extend(stream.push(piece).findings);
            size += piece.len() as u64;
            self.progress.bytes.fetch_add(piece.len() as u64, Ordering::Relaxed);
            if piece.len() < BUFFER {
                break;
            }
        }
        findings.extend(stream.finish().findings);
        self.progress.finished.fetch_add(1, Ordering::Relaxed);
        if findings.is_empty() {
            return Ok(Outcome { is_archive, ..Outcome::default() });
        }

        let spans: Vec<_> = findings.iter().map(|finding| finding.span.clone()).collect();
        let places = if size < BUFFER as u64 {
            locate(&self.buffer[..size as usize], &spans)?
        } else {
            content.restart()?;
            locate(io::BufReader::with_capacity(BUFFER, content), &spans)?
        };
        let secret_bytes: u64 = spans.iter().map(|span| span.end - span.start).sum();
        let secrets = findings.into_iter().zip(places).map(Secret::new).collect();
        Ok(Outcome { secrets, is_archive, is_mostly_secret: secret_bytes * 3 >= size * 2 })
    }
}

impl Secret {
    fn new((finding, place): (Finding, Place)) -> Self {
        let label = finding.placeholder.label();
        Self {
            line: place.line,
            column: place.column,
            is_allowed: place.is_allowed,
            kind: finding.detected.as_ref().map_or("stored", |found| &found.kind).to_owned(),
            stored_as: finding.detected.is_none().then(|| label.to_owned()),
            basis: Basis::of(&finding, place.word_before),
            identity: label.to_owned(),
        }
    }
}

/// Reads until the buffer is full or the content ends.
fn fill<'a>(content: &mut impl Read, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    let mut filled = 0;
    while filled < buffer.len() {
        match content.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(&buffer[..filled])
}
