//! Writes variable references and literal text for each kind of quoting.

use std::ops::Range;

/// Text to put in place of a span of the script.
pub(super) struct Edit {
    pub(super) span: Range<usize>,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Bare,
    /// Double quotes, or a here-document that expands.
    Double,
    Single,
    /// `$'…'`
    AnsiC,
}

/// Replaces the placeholder at `span` of `script` with the whole value of `variable`.
pub(super) fn reference(
    script: &str,
    span: Range<usize>,
    quoting: Quoting,
    variable: &str,
) -> Edit {
    // This spelling is one unsplit word with or without double quotes around it.
    let expansion = format!("${{{variable}+\"${variable}\"}}");
    let before = &script[..span.start];
    // A backslash or a dollar sign just before would otherwise combine with the reference.
    let escaped = ends_in_escape(before);
    let (taken, text) = match quoting {
        Quoting::Single => (0, format!("'{expansion}'")),
        Quoting::AnsiC if escaped => (0, format!("\\'{expansion}$'")),
        Quoting::AnsiC => (0, format!("'{expansion}$'")),
        Quoting::Bare if escaped => (1, expansion),
        Quoting::Double if escaped => (0, format!("\\{expansion}")),
        Quoting::Bare | Quoting::Double if ends_in_dollar(before) => (1, format!("\\${expansion}")),
        Quoting::Bare | Quoting::Double => (0, expansion),
    };
    Edit { span: span.start - taken..span.end, text }
}

fn ends_in_escape(text: &str) -> bool {
    text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// Whether `text` ends in a `$` that is neither escaped nor the second half of `$$`.
pub(super) fn ends_in_dollar(text: &str) -> bool {
    let rest = text.trim_end_matches('$');
    (text.len() - rest.len()).saturating_sub(usize::from(ends_in_escape(rest))) % 2 == 1
}

pub(super) fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// `text` as it must be written in a here-document that expands.
pub(super) fn for_here_document(text: &str) -> String {
    text.replace('\\', r"\\").replace('$', r"\$").replace('`', r"\`")
}

/// Removes each backslash that precedes a character of `escapable`, and line continuations.
pub(super) fn unescape(text: &str, escapable: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('\n') => {}
            Some(next) if escapable(next) => plain.push(next),
            Some(next) => plain.extend(['\\', next]),
            None => plain.push('\\'),
        }
    }
    plain
}

/// The text between `$'` and `'`, unless it spells bytes by number or uses a rare escape.
pub(super) fn decode_ansi_c(text: &str) -> Option<String> {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        plain.push(match characters.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            same @ ('\\' | '\'' | '"' | '?') => same,
            _ => return None,
        });
    }
    Some(plain)
}

/// Applies edits that do not overlap.
pub(super) fn apply(script: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| edit.span.start);
    let mut edited = String::with_capacity(script.len());
    let mut copied = 0;
    for edit in edits {
        edited.push_str(script.get(copied..edit.span.start)?);
        edited.push_str(&edit.text);
        copied = edit.span.end;
    }
    edited.push_str(script.get(copied..)?);
    Some(edited)
}
