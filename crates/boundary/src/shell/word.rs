//! A shell word with its quotes removed.

use std::ops::Range;

use tree_sitter::Node;

use super::quoting::{decode_ansi_c, unescape};
use super::syntax::children;

#[derive(Clone, Default)]
pub(crate) struct Word {
    pub(crate) pieces: Vec<Piece>,
    /// It holds an unquoted expansion, so it can become several words.
    pub(super) splits: bool,
    /// Where it stands in the script that it was read from.
    pub(super) span: Range<usize>,
}

#[derive(Clone)]
pub(crate) enum Piece {
    /// Text in which `~`, `*` and braces are live.
    Bare(String),
    Quoted(String),
    /// The source of something that the shell computes, such as `$HOME` or `$(date)`.
    Expansion(String),
}

impl Word {
    /// The word, when nothing in it is computed.
    pub(crate) fn literal(&self) -> Option<String> {
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Bare(text) | Piece::Quoted(text) => Some(text.as_str()),
            Piece::Expansion(_) => None,
        });
        texts.collect()
    }

    /// The word with what is computed left as it was written.
    pub(crate) fn text(&self) -> String {
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Bare(text) | Piece::Quoted(text) | Piece::Expansion(text) => text.as_str(),
        });
        texts.collect()
    }

    /// Whether the shell could turn it into other words by globbing or brace expansion.
    pub(crate) fn is_pattern(&self) -> bool {
        let holds = |wanted: char| {
            self.pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Bare(text) if text.contains(wanted)))
        };
        holds('*') || holds('?') || (holds('[') && holds(']')) || (holds('{') && holds(','))
    }

    pub(super) fn read(node: Node<'_>, script: &str) -> Self {
        let mut word = Self { span: node.byte_range(), ..Self::default() };
        word.push(node, script);
        word
    }

    /// Continues the word with one that the grammar took for the next.
    pub(super) fn join(&mut self, rest: Self) {
        self.pieces.extend(rest.pieces);
        self.splits |= rest.splits;
        self.span.end = rest.span.end;
    }

    fn push(&mut self, node: Node<'_>, script: &str) {
        let source = script.get(node.byte_range()).unwrap_or_default();
        let inside = |opening| source.strip_prefix(opening)?.strip_suffix('\'');
        match node.kind() {
            "concatenation" | "command_name" | "variable_assignment" => {
                children(node).into_iter().for_each(|child| self.push(child, script));
            }
            "translated_string" => {
                node.named_child(0).into_iter().for_each(|string| self.push(string, script));
            }
            "string" => self.push_double_quoted(node, script),
            "raw_string" => self.pieces.push(Piece::Quoted(inside("'").unwrap_or_default().into())),
            "ansi_c_string" => self.pieces.push(match inside("$'").and_then(decode_ansi_c) {
                Some(text) => Piece::Quoted(text),
                None => Piece::Expansion(source.to_owned()),
            }),
            _ if node.child_count() == 0 => self.push_bare(source),
            _ => {
                self.splits = true;
                self.pieces.push(Piece::Expansion(source.to_owned()));
            }
        }
    }

    fn push_double_quoted(&mut self, string: Node<'_>, script: &str) {
        let quoted = |span: Range<usize>| {
            Piece::Quoted(unescape(script.get(span).unwrap_or_default(), |c| "$`\"\\".contains(c)))
        };
        let mut taken = string.start_byte() + 1;
        for child in children(string).into_iter().filter(|child| child.child_count() > 0) {
            let source = script.get(child.byte_range()).unwrap_or_default().trim_start();
            self.pieces.push(quoted(taken..child.end_byte() - source.len()));
            self.pieces.push(Piece::Expansion(source.to_owned()));
            taken = child.end_byte();
        }
        self.pieces.push(quoted(taken..string.end_byte().saturating_sub(1)));
    }

    fn push_bare(&mut self, mut source: &str) {
        while let Some((bare, rest)) = source.split_once('\\') {
            let (escaped, rest) = rest.split_at(rest.ceil_char_boundary(1));
            self.pieces.push(Piece::Bare(bare.to_owned()));
            self.pieces.push(Piece::Quoted(escaped.replace('\n', "")));
            source = rest;
        }
        self.pieces.push(Piece::Bare(source.to_owned()));
    }
}

impl Piece {
    /// The name in a plain `$name` or `${name}`.
    pub(crate) fn variable(&self) -> Option<&str> {
        let Self::Expansion(source) = self else { return None };
        let name = source.strip_prefix('$')?;
        let name = name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name);
        let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        (plain && !name.is_empty()).then_some(name)
    }
}
