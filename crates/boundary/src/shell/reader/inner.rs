//! Text that the shell unquotes and reads again: `sh -c`, `eval`, backticks and here-documents.
//!
//! It is unquoted here too, rewritten as a script of its own, and quoted back. So it is the inner
//! shell that expands the variable, and no shell ever finds a value in its text.

use tree_sitter::Node;

use super::Pass;
use crate::shell::here_document::HereDocument;
use crate::shell::quoting::{self, Edit, Quoting};
use crate::shell::wrappers::Invocation;
use crate::shell::{Piece, Program, ShellError, Step, Word};

/// Holds the place of an outer expansion while the script around it is rewritten.
pub(super) const MARKER: &str = "%tacita-outer-";

impl<'a> Pass<'a> {
    /// Reads `words` as the script that `shell` runs.
    pub(super) fn inner_script(
        &mut self,
        words: &[Word],
        shell: &Invocation<'_>,
        depth: usize,
    ) -> Result<(), ShellError> {
        let (Some(first), Some(last)) = (words.first(), words.last()) else { return Ok(()) };
        let span = first.span.start..last.span.end;
        let pieces: Vec<&[Piece]> = words.iter().map(|word| word.pieces.as_slice()).collect();
        let pieces = pieces.join(&Piece::Quoted(" ".to_owned()));
        let document = self.document_of(first);

        let placeholder = self.pending.range(span.clone()).next().map(|(_, found)| found.1.clone());
        if let (Some(placeholder), Some(wrapper)) = (placeholder.clone(), shell.cleared_by) {
            return Err(ShellError::EnvironmentCleared {
                placeholder,
                wrapper: wrapper.to_owned(),
            });
        }
        let marker = format!("{MARKER}{depth}%");
        let mut script = String::new();
        let mut expansions = Vec::new();
        for piece in &pieces {
            match piece {
                Piece::Bare(text) | Piece::Quoted(text) => script.push_str(text),
                Piece::Expansion(source) => {
                    if let Some(placeholder) = self.reader.first_placeholder(source) {
                        return Err(ShellError::Reparsed(placeholder));
                    }
                    if document.is_some() {
                        self.expansion(source, depth)?;
                    }
                    // The guard follows a plain variable, and never has anything rewritten.
                    let followed = placeholder.is_none() && piece.variable().is_some();
                    script.push_str(if followed { source } else { &marker });
                    expansions.push(source);
                }
            }
        }
        if !expansions.is_empty() || shell.completed_later {
            self.reader.programs.push(Program::Computed);
        }

        let rewritten = self.subshell(&script, depth)?;
        let Some(placeholder) = placeholder else { return Ok(()) };
        let texts: Vec<&str> = rewritten.split(&marker).collect();
        if texts.len() != expansions.len() + 1 {
            return Err(ShellError::Unreadable(placeholder));
        }
        let quote =
            if document.is_some() { quoting::for_here_document } else { quoting::single_quoted };
        let mut quoted = quote(texts[0]);
        for (source, text) in expansions.into_iter().zip(&texts[1..]) {
            let unsplit = document.is_some() || source.starts_with("$'");
            quoted += &if unsplit { source.clone() } else { format!("\"{source}\"") };
            quoted += &quote(text);
        }
        match document {
            Some(document) => self.replace_document(document, quoted),
            None => self.replace(span, quoted),
        }
        Ok(())
    }

    /// Reads `content` if it is that of a here-document, which the tree does not hold.
    pub(super) fn here_document(&mut self, content: &Word, depth: usize) -> Result<(), ShellError> {
        let Some(document) = self.document_of(content) else { return Ok(()) };
        let mut body = String::new();
        for piece in &content.pieces {
            match piece {
                Piece::Expansion(source) => body += &self.expansion(source, depth)?,
                Piece::Bare(text) | Piece::Quoted(text) => {
                    let mut copied = 0;
                    for (span, placeholder) in self.reader.placeholders(text) {
                        body += &quoting::for_here_document(&text[copied..span.start]);
                        body += &format!("${{{}}}", self.reader.variables[&placeholder]);
                        copied = span.end;
                    }
                    body += &quoting::for_here_document(&text[copied..]);
                }
            }
        }
        self.replace_document(document, body);
        Ok(())
    }

    /// The grammar takes `` `a` `b` `` for one substitution, so the node is split here.
    pub(super) fn backticks(
        &mut self,
        node: Node<'_>,
        quoting: Quoting,
        depth: usize,
    ) -> Result<(), ShellError> {
        let ticks = node.byte_range().filter(|&offset| self.syntax.masked[offset] == b'`');
        let ticks: Vec<usize> = ticks.collect();
        let (pairs, unpaired) = ticks.as_chunks();
        self.doubtful |= !unpaired.is_empty();
        let mut previous = None;
        for &[open, close] in pairs {
            let between = previous.map_or("", |previous| &self.script[previous..open]);
            self.doubtful |= !between.trim_matches([' ', '\t']).is_empty();
            previous = Some(close + 1);

            let escapable = |c| "$`\\".contains(c) || (c == '"' && quoting == Quoting::Double);
            let script = quoting::unescape(&self.script[open + 1..close], escapable);
            let rewritten = self.subshell(&script, depth)?;
            self.replace(open..close + 1, format!("$( {rewritten}\n)"));
        }
        Ok(())
    }

    fn subshell(&mut self, script: &str, depth: usize) -> Result<String, ShellError> {
        self.reader.steps.push(Step::Enter);
        let rewritten = self.reader.read_at(script, depth + 1)?;
        self.reader.steps.push(Step::Leave);
        Ok(rewritten)
    }

    /// Reads and rewrites one expansion of a here-document.
    fn expansion(&mut self, source: &str, depth: usize) -> Result<String, ShellError> {
        if Piece::Expansion(source.to_owned()).variable().is_some() {
            return Ok(source.to_owned());
        }
        let rewritten = self.subshell(&format!("x=\"{source}\""), depth)?;
        let inside = rewritten.strip_prefix("x=\"").and_then(|rest| rest.strip_suffix('"'));
        self.doubtful |= inside.is_none();
        Ok(inside.unwrap_or_default().to_owned())
    }

    fn document_of(&self, content: &Word) -> Option<&'a HereDocument> {
        let earlier = self.syntax.here_documents.range(..content.span.start).rev();
        let mut candidates = earlier.map(|(_, document)| document);
        candidates
            .find(|document| document.body.start <= content.span.start)
            .filter(|document| document.body == content.span)
    }

    /// Makes `document` one that expands, under a delimiter that `body` does not hold.
    fn replace_document(&mut self, document: &HereDocument, mut body: String) {
        if self.take(document.body.clone()).is_empty() {
            return;
        }
        let mut delimiter = String::from("TACITA_END");
        while body.contains(&delimiter) {
            delimiter = delimiter.repeat(2);
        }
        if !body.ends_with('\n') {
            body.push('\n');
        }
        let closing =
            if self.script[document.terminator.end..].starts_with(')') { "\n" } else { "" };
        let span = document.body.start..document.terminator.end;
        self.edits.push(Edit { span, text: format!("{body}{delimiter}{closing}") });
        self.edits.push(Edit { span: document.delimiter.clone(), text: delimiter });
    }
}
