//! A parsed document whose nodes know where they are written.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};
use zeroize::Zeroizing;

use super::YamlError;

const DEEPEST: usize = 128;

/// Nodes are equal when they mean the same, wherever and in whichever style they are written.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) entries: Vec<Entry>,
    /// An alias may repeat this node, so that changing it would change another setting too.
    pub(super) anchored: bool,
    /// In bytes. Empty for a null that is left unwritten.
    pub(super) span: Range<usize>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Null,
    Scalar { text: Zeroizing<String>, plain: bool },
    Alias(usize),
    List,
    Map,
}

/// A list's item, or a map's key and value.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub(super) key: Option<Node>,
    pub(super) value: Node,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.anchored == other.anchored && self.entries == other.entries
    }
}

impl Node {
    pub(super) fn new(kind: Kind, entries: Vec<Entry>) -> Self {
        Self { kind, entries, anchored: false, span: 0..0 }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar { text, .. } => Some(text),
            _ => None,
        }
    }

    pub(super) fn get(&self, path: &[impl AsRef<str>]) -> Option<&Self> {
        let (route, node) = self.follow(path);
        (route.len() == path.len()).then_some(node)
    }

    /// Follows keys as far as they exist. Returns the position of each, and the node reached.
    pub(super) fn follow(&self, path: &[impl AsRef<str>]) -> (Vec<usize>, &Self) {
        let (mut route, mut node) = (Vec::new(), self);
        for key in path {
            let Some(position) = node.position_of_key(key.as_ref()) else { break };
            route.push(position);
            node = &node.entries[position].value;
        }
        (route, node)
    }

    pub(super) fn at(&self, route: &[usize]) -> &Self {
        route.iter().fold(self, |node, &position| &node.entries[position].value)
    }

    /// Of a repeated key the last counts, as it does for Hermes. A list's keys are its positions.
    pub(super) fn position_of_key(&self, key: &str) -> Option<usize> {
        if self.kind == Kind::List {
            return key.parse().ok().filter(|&position| position < self.entries.len());
        }
        self.entries.iter().rposition(|entry| entry.key.as_ref().and_then(Self::text) == Some(key))
    }

    pub(super) fn count(&self, item: &str) -> usize {
        self.entries.iter().filter(|entry| entry.is_item(item)).count()
    }

    pub(super) fn position_of_item(&self, item: &str) -> Option<usize> {
        self.entries.iter().rposition(|entry| entry.is_item(item))
    }
}

impl Entry {
    fn is_item(&self, item: &str) -> bool {
        self.key.is_none() && self.value.text() == Some(item)
    }
}

/// Parses a text of at most one document.
pub(super) fn parse(text: &str) -> Result<Node, YamlError> {
    let mut reader = Reader {
        text,
        events: Parser::new_from_str(text),
        offsets: text.char_indices().map(|(offset, _)| offset).collect(),
    };
    let mut root = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(root.unwrap_or(Node::new(Kind::Null, Vec::new()))),
            (Event::DocumentStart(_), span) if root.is_some() => return Err(invalid_at(span)),
            (Event::DocumentStart(_), _) => root = reader.node(0, 0)?,
            _ => {}
        }
    }
}

struct Reader<'a> {
    text: &'a str,
    events: Parser<'a, StrInput<'a>>,
    /// The byte offset of each character, since the parser counts in characters.
    offsets: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Span), YamlError> {
        let event = self.events.next().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        event.map_err(|error| YamlError::Invalid { line: error.marker().line() })
    }

    /// Reads the node that comes after byte `after`, or `None` at the end of a list or map.
    fn node(&mut self, after: usize, depth: usize) -> Result<Option<Node>, YamlError> {
        let (event, span) = self.next()?;
        let mut bytes = self.bytes(span);
        let (kind, anchor) = match event {
            _ if depth > DEEPEST => return Err(invalid_at(span)),
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) if is_null(&text) => {
                if text.is_empty() || self.text.get(bytes.clone()) != Some(&text) {
                    bytes = self.past_indicator(after)..self.past_indicator(after);
                }
                (Kind::Null, anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                if let Some(length) = self.text.get(bytes.clone()).and_then(quoted_length)
                    && matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted)
                {
                    bytes.end = bytes.start + length;
                }
                let text = Zeroizing::new(text.into_owned());
                (Kind::Scalar { text, plain: style == ScalarStyle::Plain }, anchor)
            }
            Event::Alias(anchor) => (Kind::Alias(anchor), 0),
            Event::SequenceStart(anchor, _) => (Kind::List, anchor),
            Event::MappingStart(anchor, _) => (Kind::Map, anchor),
            _ => return Ok(None),
        };
        let mut node = Node { kind, entries: Vec::new(), anchored: anchor != 0, span: bytes };
        if matches!(node.kind, Kind::List | Kind::Map) {
            self.entries(&mut node, depth + 1)?;
        }
        Ok(Some(node))
    }

    fn entries(&mut self, node: &mut Node, depth: usize) -> Result<(), YamlError> {
        let bracketed = is_bracketed(node, self.text);
        loop {
            if bracketed
                && let Some(Ok(&(Event::SequenceEnd | Event::MappingEnd, span))) =
                    self.events.peek()
            {
                node.span.end = self.bytes(span).start + 1;
            }
            let Some(first) = self.node(node.span.end, depth)? else { return Ok(()) };
            let entry = match node.kind {
                Kind::Map => {
                    let value = self.node(first.span.end, depth)?.ok_or(YamlError::Uneditable)?;
                    Entry { key: Some(first), value }
                }
                _ => Entry { key: None, value: first },
            };
            node.span.end = entry.value.span.end;
            node.entries.push(entry);
        }
    }

    /// A span in bytes, less the white space that ends a block scalar.
    fn bytes(&self, span: Span) -> Range<usize> {
        let [start, end] = [span.start, span.end]
            .map(|marker| self.offsets.get(marker.index()).copied().unwrap_or(self.text.len()));
        start..start + self.text.get(start..end).map_or(0, |text| text.trim_end().len())
    }

    /// Where an unwritten value would stand: after the `:` or `-` that follows `offset`.
    fn past_indicator(&self, offset: usize) -> usize {
        let rest = self.text.get(offset..).unwrap_or_default().trim_start();
        rest.strip_prefix([':', '-']).map_or(offset, |rest| self.text.len() - rest.len())
    }
}

/// Whether a list or map is written in flow style.
pub(super) fn is_bracketed(node: &Node, text: &str) -> bool {
    text.get(node.span.clone()).is_some_and(|written| written.starts_with(['[', '{']))
}

/// The length of the quoted scalar that `written` starts with. The parser's span runs on to the
/// end of a comment after it.
fn quoted_length(written: &str) -> Option<usize> {
    let bytes = written.as_bytes();
    let mut at = 1;
    loop {
        match (*bytes.first()?, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [next, ..]) if *next == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn is_null(text: &str) -> bool {
    ["", "~", "null", "Null", "NULL"].contains(&text)
}

fn invalid_at(span: Span) -> YamlError {
    YamlError::Invalid { line: span.start.line() }
}
