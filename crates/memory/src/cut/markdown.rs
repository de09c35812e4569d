//! Markdown and plain text as blocks. The parser only finds where each lies: its text is copied from the source.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use super::{Block, Document, Kind, Lines, html};

pub(crate) fn markdown(source: &str) -> Document {
    read(source, true)
}

pub(crate) fn text(source: &str) -> Document {
    read(source, false)
}

fn read(source: &str, is_marked_up: bool) -> Document {
    let mut options = Options::ENABLE_TABLES;
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, is_marked_up);
    let mut reader = Reader {
        source,
        lines: Lines::of(source),
        copied: 0,
        list_end: None,
        document: Document::default(),
    };
    let mut events = Parser::new_ext(source, options).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let Event::Start(tag) = event else {
            reader.skip(range);
            continue;
        };
        let words = words_until_end(&mut events, matches!(tag, Tag::Heading { .. }));
        match tag {
            Tag::Heading { level, .. } => {
                let line = reader.skip(range);
                reader.push(Kind::Heading(level as u8), &words, line);
            }
            Tag::MetadataBlock(_) if range.start == 0 => reader.front_matter(range),
            Tag::HtmlBlock if is_marked_up => reader.embedded_html(range),
            Tag::CodeBlock(_) => reader.copy(Kind::Code, range),
            Tag::List(_) => reader.list(range),
            Tag::Table(_) => reader.copy(Kind::Table, range),
            _ => reader.copy(Kind::Prose, range),
        }
    }
    reader.skip(source.len()..source.len());
    reader.document
}

/// Passes over the rest of the block that has just started, and returns its bare text if that is `wanted`.
fn words_until_end<'a>(
    events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
    wanted: bool,
) -> String {
    let (mut words, mut depth) = (String::new(), 0_usize);
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(text) | Event::Code(text) if wanted => words += &text,
            Event::SoftBreak | Event::HardBreak if wanted => words.push(' '),
            _ => {}
        }
    }
    words
}

struct Reader<'a> {
    source: &'a str,
    lines: Lines<'a>,
    copied: usize,
    list_end: Option<usize>,
    document: Document,
}

impl Reader<'_> {
    /// Moves past `range`, and returns its line. The parser reports no link definitions, so what it left out is kept.
    fn skip(&mut self, range: Range<usize>) -> usize {
        let unreported = self.source.get(self.copied..range.start).unwrap_or_default();
        let line = self.lines.at(range.start - unreported.trim_start().len());
        self.push(Kind::List, unreported.trim(), line);
        self.copied = range.end;
        self.lines.at(range.start)
    }

    fn copy(&mut self, kind: Kind, range: Range<usize>) {
        let start = self.source[..range.start].trim_end_matches([' ', '\t']).len().max(self.copied);
        let line = self.skip(range.clone());
        self.push(kind, &self.source[start.min(range.start)..range.end], line);
    }

    /// Uneven indentation makes several lists of what its author meant as one.
    fn list(&mut self, range: Range<usize>) {
        let gap = self.source.get(self.copied..range.start).filter(|gap| gap.trim().is_empty());
        match (self.document.blocks.last_mut(), gap) {
            (Some(last), Some(_)) if self.list_end == Some(self.copied) => {
                let start = self.source[..self.copied].trim_end().len();
                last.text += self.source[start..range.end].trim_end();
                self.copied = range.end;
            }
            _ => self.copy(Kind::List, range),
        }
        self.list_end = Some(self.copied);
    }

    fn embedded_html(&mut self, range: Range<usize>) {
        let line = self.skip(range.clone());
        let blocks = html(&self.source[range]).blocks.into_iter();
        self.document.blocks.extend(blocks.map(|it| Block { line: it.line + line - 1, ..it }));
    }

    /// Takes the title and the tags, and keeps every other line as text.
    fn front_matter(&mut self, range: Range<usize>) {
        self.skip(range.clone());
        let bare = |text: &str| text.trim().trim_matches(['"', '\'', '[', ']']).to_owned();
        let (mut rest, mut in_tags) = (Vec::new(), false);
        for (number, line) in (1..).zip(self.source[range].lines()) {
            let item = line.trim_start().strip_prefix("- ").filter(|_| in_tags);
            in_tags = item.is_some() || line.starts_with("tags:");
            match (item, line.split_once(':')) {
                (Some(tags), _) | (_, Some(("tags", tags))) => {
                    self.document.tags.extend(tags.split(',').map(bare));
                }
                (_, Some(("title", title))) => self.push(Kind::Heading(0), &bare(title), number),
                _ if matches!(line.trim_end(), "---" | "...") => {}
                _ => rest.push((number, line)),
            }
        }
        let text: Vec<_> = rest.iter().map(|(_, line)| *line).collect();
        self.push(Kind::List, &text.join("\n"), rest.first().map_or(1, |(number, _)| *number));
    }

    fn push(&mut self, kind: Kind, text: &str, line: usize) {
        if !text.trim().is_empty() {
            self.document.blocks.push(Block { kind, text: text.trim_end().to_owned(), line });
        }
    }
}
