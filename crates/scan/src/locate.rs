//! Turns byte offsets into lines and columns, and notices `tacita:allow` on the way.

use std::io::{self, BufRead};
use std::ops::Range;

use encoding_rs::{Decoder, UTF_8};
use memchr::{memchr_iter, memmem, memrchr};
use zeroize::Zeroizing;

const ALLOW: &str = "tacita:allow";
/// How much text is kept to look back in, for a name or for a marker that two reads divide.
const REMEMBERED: usize = 96;
const STEP: usize = 16 * 1024;

/// Where a secret starts.
#[derive(Debug, PartialEq)]
pub(crate) struct Place {
    pub(crate) line: u64,
    /// In characters, from 1.
    pub(crate) column: u64,
    /// The nearest word to its left on the line, which is usually its name. Never another secret.
    pub(crate) word_before: String,
    pub(crate) is_allowed: bool,
}

/// Finds the place of each span. They must be in order.
pub(crate) fn locate(mut content: impl BufRead, spans: &[Range<u64>]) -> io::Result<Vec<Place>> {
    let mut walk = Walk::new();
    for span in spans {
        while walk.offset < span.start && walk.step(&mut content, span.start)? {}
        walk.mark_place();
        while walk.offset < span.end && walk.step(&mut content, span.end)? {}
        walk.text.clear();
    }
    let last_line = walk.line;
    while walk.line == last_line && walk.step(&mut content, u64::MAX)? {}
    Ok(walk.places)
}

struct Walk {
    /// Reads UTF-16 if a byte order mark says so, and drops the mark.
    decoder: Decoder,
    /// The end of the text passed so far.
    text: Zeroizing<String>,
    offset: u64,
    line: u64,
    column: u64,
    allowed_line: u64,
    places: Vec<Place>,
}

impl Walk {
    fn new() -> Self {
        Self {
            decoder: UTF_8.new_decoder(),
            // A byte decodes to at most three.
            text: Zeroizing::new(String::with_capacity(2 * REMEMBERED + 3 * STEP)),
            offset: 0,
            line: 1,
            column: 1,
            allowed_line: 0,
            places: Vec::new(),
        }
    }

    /// Moves toward `end`. False when the content is over.
    fn step(&mut self, content: &mut impl BufRead, end: u64) -> io::Result<bool> {
        let available = content.fill_buf()?;
        if available.is_empty() {
            return Ok(false);
        }
        let length = (end - self.offset).min(available.len().min(STEP) as u64) as usize;
        let mut counted = self.text.len();
        let (_, read, _) =
            self.decoder.decode_to_string(&available[..length], &mut self.text, false);
        content.consume(read);
        self.offset += read as u64;

        let mut searched = counted.saturating_sub(ALLOW.len() - 1);
        while let Some(found) = memmem::find(&self.text.as_bytes()[searched..], ALLOW.as_bytes()) {
            searched += found + ALLOW.len();
            self.count(counted..searched);
            counted = searched;
            self.allow_line();
        }
        self.count(counted..self.text.len());
        let forgotten = self.text.floor_char_boundary(self.text.len().saturating_sub(REMEMBERED));
        self.text.drain(..forgotten);
        Ok(true)
    }

    fn count(&mut self, range: Range<usize>) {
        let mut text = &self.text[range];
        if let Some(last) = memrchr(b'\n', text.as_bytes()) {
            self.line += memchr_iter(b'\n', text.as_bytes()).count() as u64;
            self.column = 1;
            text = &text[last + 1..];
        }
        // NULs are not counted, so that UTF-16 without a mark comes out right too.
        self.column += (text.chars().count() - memchr_iter(0, text.as_bytes()).count()) as u64;
    }

    fn allow_line(&mut self) {
        if self.allowed_line != self.line {
            self.allowed_line = self.line;
            let on_line = self.places.iter_mut().rev().take_while(|place| place.line == self.line);
            on_line.for_each(|place| place.is_allowed = true);
        }
    }

    fn mark_place(&mut self) {
        let line = self.text.rsplit('\n').next().unwrap_or_default();
        let mut words = line.rsplit(|c: char| !c.is_alphanumeric() && c != '_');
        self.places.push(Place {
            line: self.line,
            column: self.column,
            word_before: words.find(|word| !word.is_empty()).unwrap_or_default().to_owned(),
            is_allowed: self.allowed_line == self.line,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `@@` stands for a secret. `Ċ` and `上` have a byte 0A in UTF-16.
    const TEXT: &str =
        "Ċ上\r\né name = \"@@\", @@\n@@ # tacita:allow\n/* tacita:allow */ @@\n\nend@@";

    fn expected() -> Vec<Place> {
        [
            (2, 11, "name", false),
            (2, 16, "", false),
            (3, 1, "", true),
            (4, 20, "allow", true),
            (6, 4, "end", false),
        ]
        .map(|(line, column, word, is_allowed)| Place {
            line,
            column,
            word_before: word.to_owned(),
            is_allowed,
        })
        .into()
    }

    #[test]
    fn places_are_the_same_in_each_encoding_however_the_reads_fall() {
        let marked = format!("\u{feff}{TEXT}");
        for (file, secret) in [
            (TEXT.as_bytes().to_vec(), &b"@@"[..]),
            (marked.as_bytes().to_vec(), b"@@"),
            (marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), b"@\0@"),
            (marked.encode_utf16().flat_map(u16::to_be_bytes).collect(), b"@\0@"),
        ] {
            let starts = memmem::find_iter(&file, secret);
            let spans: Vec<_> =
                starts.map(|start| start as u64..(start + secret.len()) as u64).collect();
            for read_size in [1, 2, 3, 7, 4096] {
                let content = io::BufReader::with_capacity(read_size, &file[..]);
                assert_eq!(locate(content, &spans).unwrap(), expected(), "{read_size}");
            }
        }
    }
}
