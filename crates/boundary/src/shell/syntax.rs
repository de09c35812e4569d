//! Parses a script, by way of its [`mask`] and with its here-documents lifted out.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::ShellError;
use super::here_document::HereDocument;
use super::mask::mask;

pub(super) struct Syntax {
    pub(super) tree: Tree,
    /// The copy that was parsed.
    pub(super) masked: Vec<u8>,
    /// By the offset of the operator, which the tree shows as `<` from a file.
    pub(super) here_documents: BTreeMap<usize, HereDocument>,
}

impl Syntax {
    pub(super) fn parse(script: &str, deadline: Instant) -> Result<Self, ShellError> {
        let mut masked = mask(script);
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
