//! Finds the extent and content of a here-document.
//!
//! The grammar takes only one to a line, ends it at any line that begins like the delimiter, and
//! misses substitutions after an indent. So it only says where one starts.

use std::ops::Range;
use std::time::Instant;

use super::quoting::unescape;
use super::syntax::Syntax;
use super::{Piece, ShellError, Word};

#[derive(Clone)]
pub(super) struct HereDocument {
    /// The delimiter as written after the operator.
    pub(super) delimiter: Range<usize>,
    pub(super) body: Range<usize>,
    /// The closing delimiter. It is empty when the script ends first.
    pub(super) terminator: Range<usize>,
    /// The delimiter is unquoted, so `$` and backticks are live in the body.
    expands: bool,
    /// Written `<<-`.
    strips_tabs: bool,
}

impl HereDocument {
    /// Reads the document whose `<<` is at `operator`. Its body starts on the next line, unless an
    /// earlier document of the same line says otherwise by `body_start`.
    pub(super) fn read(script: &str, operator: usize, body_start: Option<usize>) -> Option<Self> {
        let after = &script[operator + 2..];
        let strips_tabs = after.starts_with('-');
        let rest = after[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let start = script.len() - rest.len();
        let delimiter = start..start + find_unquoted(rest, b" \t\n;&|<>()`").unwrap_or(rest.len());
        let written = &script[delimiter.clone()];
        let name = written.replace(['\'', '"', '\\'], "");
        if name.is_empty() {
            return None;
        }

        let body_start = body_start.or_else(|| next_line(script, delimiter.end))?;
        let expands = name == written;
        let mut terminator = script.len()..script.len();
        let mut line_start = body_start;
        let mut continued = false;
        for line in script[body_start..].split_inclusive('\n') {
            let unindented = if strips_tabs { line.trim_start_matches('\t') } else { line };
            if let Some(tail) = unindented.strip_prefix(&name)
                && !continued
                && (matches!(tail, "" | "\n") || closes_substitution(&script[..operator], tail))
            {
                terminator = line_start..line_start + line.len() - tail.len();
                break;
            }
            let backslashes = line.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
            continued = expands && backslashes % 2 == 1;
            line_start += line.len();
        }
        Some(Self {
            delimiter,
            body: body_start..terminator.start,
            terminator,
            expands,
            strips_tabs,
        })
    }

    /// The text that the command receives.
    pub(super) fn content(&self, script: &str, deadline: Instant) -> Result<Word, ShellError> {
        let lines = script[self.body.clone()].split_inclusive('\n');
        let body: String =
            lines.map(|line| line.trim_start_matches(|c| self.strips_tabs && c == '\t')).collect();
        let pieces = if self.expands { split(&body, deadline)? } else { vec![Piece::Quoted(body)] };
        Ok(Word { pieces, splits: false, span: self.body.clone() })
    }
}

/// Bash lets `EOF)` end both a document and the substitution around it.
fn closes_substitution(before_operator: &str, tail: &str) -> bool {
    let line = before_operator.rsplit('\n').next().unwrap_or_default();
    tail.starts_with(')') && line.contains("$(")
}

fn next_line(script: &str, mut from: usize) -> Option<usize> {
    loop {
        let found = from + find_unquoted(&script[from..], b"\n#")?;
        if script[found..].starts_with('\n') || script[..found].ends_with([' ', '\t', ';']) {
            return Some(found + script[found..].find('\n')? + 1);
        }
        from = found + 1;
    }
}

/// The offset of the first byte of `wanted` that is neither quoted nor escaped.
fn find_unquoted(text: &str, wanted: &[u8]) -> Option<usize> {
    let mut quote = None;
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => _ = bytes.next(),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, _) if wanted.contains(&byte) => return Some(offset),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    None
}

/// Splits a body that expands into its text and its expansions.
fn split(body: &str, deadline: Instant) -> Result<Vec<Piece>, ShellError> {
    let quoted = |text| Piece::Quoted(unescape(text, |c| "$`\\".contains(c)));
    let mut pieces = Vec::new();
    let (mut taken, mut offset) = (0, 0);
    while let Some(&byte) = body.as_bytes().get(offset) {
        if matches!(byte, b'$' | b'`')
            && let Some(length) = expansion_length(&body[offset..], deadline)?
        {
            pieces.push(quoted(&body[taken..offset]));
            taken = offset + length;
            pieces.push(Piece::Expansion(body[offset..taken].to_owned()));
            offset = taken;
        } else {
            offset += if byte == b'\\' { 2 } else { 1 };
        }
    }
    pieces.push(quoted(&body[taken..]));
    Ok(pieces)
}

/// The length of the expansion that `text` starts with. One that never closes takes all the text.
fn expansion_length(text: &str, deadline: Instant) -> Result<Option<usize>, ShellError> {
    let closing = match text.as_bytes() {
        [b'`', ..] => '`',
        [b'$', b'{', b'{', ..] => return Ok(None),
        [b'$', b'(', ..] => ')',
        [b'$', b'{', ..] => '}',
        [b'$', b'[', ..] => ']',
        [b'$', b'0'..=b'9' | b'*' | b'@' | b'#' | b'?' | b'-' | b'$' | b'!', ..] => {
            return Ok(Some(2));
        }
        _ => {
            let name = text.bytes().skip(1).take_while(|&b| b.is_ascii_alphanumeric() || b == b'_');
            return Ok(Some(1 + name.count()).filter(|&length| length > 1));
        }
    };
    for (offset, _) in text.match_indices(closing).filter(|&(offset, _)| offset > 0) {
        // A placeholder's own braces close nothing.
        let candidate = &text[..=offset];
        if candidate.matches("{{SECRET:").count() > candidate.matches("}}").count() {
            continue;
        }
        if !Syntax::parse(&format!("x=\"{candidate}\""), deadline)?.tree.root_node().has_error() {
            return Ok(Some(candidate.len()));
        }
    }
    Ok(Some(text.len()))
}
