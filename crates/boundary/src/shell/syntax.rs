//! Parses a script.
//!
//! The grammar is shown a copy in which whatever it would misread is overwritten with plain
//! characters: placeholders, backslash escapes, `[` as a command, and here-documents. The copy has
//! the same length, so every span in the tree is a span of the script.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Instant;

use tacita_scrub::Placeholder;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::ShellError;
use super::here_document::HereDocument;
use super::quoting::ends_in_dollar;

pub(super) struct Syntax {
    pub(super) tree: Tree,
    /// The copy that was parsed.
    pub(super) masked: Vec<u8>,
    /// By the offset of the operator, which the tree shows as `<` from a file.
    pub(super) here_documents: BTreeMap<usize, HereDocument>,
}

impl Syntax {
    pub(super) fn parse(script: &str, deadline: Instant) -> Result<Self, ShellError> {
        let mut masked = script.as_bytes().to_vec();
        mask_escapes(&mut masked);
        mask_placeholders(script, &mut masked);
        mask_test_brackets(&mut masked);

        let mut here_documents = BTreeMap::new();
        let mut line_end = 0;
        let mut next_body = 0;
        let mut tree = parse(&masked, deadline)?;
        let mut stale = false;
        for operator in script.match_indices("<<").map(|(offset, _)| offset) {
            if masked[operator] != b'<' || !starts_here_document(&tree, operator) {
                continue;
            }
            let body_start = (operator < line_end).then_some(next_body);
            let Some(document) = HereDocument::read(script, operator, body_start) else { continue };
            if body_start.is_none() {
                line_end = document.body.start;
            }
            next_body = (document.terminator.end + 1).min(script.len());
            masked[operator + 1..document.delimiter.end].fill(b'_');
            masked[document.body.start..document.terminator.end].fill(b' ');
            // Where the grammar ended the document elsewhere, it misread all that follows.
            stale = ends_here_document(&tree, document.terminator.end);
            if !stale {
                tree = parse(&masked, deadline)?;
            }
            here_documents.insert(operator, document);
        }
        if stale {
            tree = parse(&masked, deadline)?;
        }
        Ok(Self { tree, masked, here_documents })
    }
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn parse(text: &[u8], deadline: Instant) -> Result<Tree, ShellError> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar suits the library");
    let mut in_time = |_: &ParseState| {
        if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut rest = |offset, _| text.get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut rest, None, Some(options));
    tree.filter(|_| Instant::now() < deadline).ok_or(ShellError::TooComplex)
}

fn starts_here_document(tree: &Tree, offset: usize) -> bool {
    tree.root_node().descendant_for_byte_range(offset, offset + 2).is_some_and(|token| {
        let shifts = token.parent().is_some_and(|parent| parent.kind() == "binary_expression");
        matches!(token.kind(), "<<" | "<<-") && !shifts
    })
}

fn ends_here_document(tree: &Tree, end: usize) -> bool {
    let last = tree.root_node().descendant_for_byte_range(end - 1, end);
    last.is_some_and(|token| token.kind() == "heredoc_end" && token.end_byte() == end)
}

/// `\'` stays, because between single quotes that quote closes them.
fn mask_escapes(text: &mut [u8]) {
    for index in 1..text.len() {
        if text[index - 1] == b'\\' && text[index].is_ascii() && !b"'\n".contains(&text[index]) {
            text[index - 1..=index].fill(b'.');
        }
    }
}

fn mask_placeholders(script: &str, text: &mut [u8]) {
    for (span, _) in Placeholder::find_all(script.as_bytes()) {
        let before = &script[..span.start];
        text[span.start - usize::from(ends_in_dollar(before))..span.end].fill(b'_');
        // The placeholder is no part of the name in `$name{{SECRET:…}}`.
        let name = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        if name.len() < before.len() && name.ends_with('$') {
            text[span.start] = b'.';
        }
    }
}

/// `[` is an ordinary command, but the grammar reads its arguments as an expression.
fn mask_test_brackets(text: &mut [u8]) {
    for index in 0..text.len() {
        let starts_word = index == 0 || b" \t\n;&|(`".contains(&text[index - 1]);
        if starts_word && text[index..].starts_with(b"[ ") {
            text[index] = b'_';
        }
    }
}
