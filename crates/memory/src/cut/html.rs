//! A web page as blocks: what a reader of the page sees, less the furniture around it.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::furniture::Furniture;
use super::{Block, Document, Kind, Lines};

const BLOCKS: [&str; 18] = [
    "p",
    "div",
    "section",
    "article",
    "main",
    "header",
    "aside",
    "blockquote",
    "figure",
    "figcaption",
    "address",
    "details",
    "summary",
    "form",
    "hr",
    "body",
    "dl",
    "caption",
];
const DEEPEST_INDENT: usize = 8;

pub(crate) fn html(source: &str) -> Document {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut page, mut lines) = (Page::default(), Lines::of(source));
    for Ok(token) in Tokenizer::new_with_emitter(source, emitter) {
        match token {
            Token::StartTag(tag) => page.open(&tag),
            Token::EndTag(tag) => page.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) if page.dropping.is_none() => {
                if page.line.is_none() && !text.value.trim_ascii().is_empty() {
                    page.line = Some(lines.at(text.span.start));
                }
                page.write(&String::from_utf8_lossy(&text.value));
            }
            _ => {}
        }
    }
    page.flush();
    Document { blocks: page.blocks, tags: Vec::new() }
}

#[derive(Default)]
struct Page {
    blocks: Vec<Block>,
    /// The block being read. It is prose unless `kind` says otherwise.
    text: String,
    kind: Option<Kind>,
    line: Option<usize>,
    dropping: Option<Furniture>,
    /// For each open list, the next item's number if it is ordered.
    lists: Vec<Option<u64>>,
    table: Option<Table>,
    link: Option<String>,
    /// How many of the block's letters are in links within the site.
    linked: usize,
}

#[derive(Default)]
struct Table {
    rows: usize,
    cells: usize,
    has_header: bool,
    /// In the cell being read.
    paragraphs: usize,
    /// How many tables are open inside that cell.
    nested: usize,
}

impl Page {
    fn open(&mut self, tag: &StartTag<usize>) {
        let name = String::from_utf8_lossy(&tag.name);
        let attribute = |name: &str| {
            tag.attributes.get(name.as_bytes()).map(|it| String::from_utf8_lossy(&it.value))
        };
        if self.dropping.as_mut().is_some_and(|furniture| furniture.holds(&name, tag)) {
            return;
        }
        self.dropping = Furniture::starting_at(&name, tag);
        if self.dropping.is_some() {
            return;
        }
        self.follow_table(&name);
        match &*name {
            "br" => self.end_line(),
            "sup" => self.text.push('^'),
            "a" => self.link = attribute("href").map(Into::into),
            "img" => self.write(&attribute("alt").unwrap_or_default()),
            "del" | "s" | "strike" => self.write("~~"),
            _ if self.table.as_ref().is_some_and(|table| table.nested > 0) => {
                self.part_words(&name)
            }
            "td" | "th" => self.start_cell(),
            "tr" => self.end_row(),
            _ if self.table.is_some() => self.part_words(&name),
            "table" => {
                self.start(Kind::Table);
                self.table = Some(Table::default());
            }
            "ul" | "ol" => {
                if self.lists.is_empty() {
                    self.start(Kind::List);
                }
                let first = attribute("start").and_then(|it| it.parse().ok()).unwrap_or(1);
                self.lists.push((name == "ol").then_some(first));
            }
            "li" => self.start_item(),
            "pre" => self.start(Kind::Code),
            "dt" => self.end_line(),
            "dd" => self.write(": "),
            _ => match heading_level(&name) {
                Some(level) => self.start(Kind::Heading(level)),
                None => self.part(&name),
            },
        }
    }

    fn close(&mut self, name: &str) {
        if self.dropping.is_some() {
            let ended = self.dropping.take_if(|furniture| furniture.ends_at(name));
            if ended.is_none_or(|furniture| furniture.is(name)) {
                return;
            }
        }
        match name {
            "a" => {
                let is_wanted = |it: &String| it.starts_with("http") && !self.text.ends_with(it);
                if let Some(address) = self.link.clone().filter(is_wanted)
                    && !self.is_in_heading()
                {
                    self.write(&format!(" ({address})"));
                }
                self.link = None;
            }
            "del" | "s" | "strike" => self.write("~~"),
            // "3rd" is no power.
            "sup" if ["^st", "^nd", "^rd", "^th"].iter().any(|it| self.text.ends_with(it)) => {
                self.text.remove(self.text.len() - "^th".len());
            }
            "table" => match &mut self.table {
                Some(table) if table.nested > 0 => table.nested -= 1,
                _ => self.flush(),
            },
            _ if self.table.is_some() => {}
            "ul" | "ol" => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.flush();
                }
            }
            _ if name == "pre" || heading_level(name).is_some() => self.flush(),
            _ => self.part(name),
        }
    }

    /// A table with no header and whole blocks in a cell only lays the page out, so it is read as if it were not there.
    fn follow_table(&mut self, opened: &str) {
        let Some(table) = &mut self.table else { return };
        match opened {
            "td" => table.paragraphs = 0,
            "th" => table.has_header = true,
            "p" => table.paragraphs += 1,
            _ => {}
        }
        let holds_blocks = table.paragraphs > 1
            || matches!(opened, "table" | "pre" | "ul" | "ol")
            || heading_level(opened).is_some();
        if table.has_header || !holds_blocks {
            table.nested += usize::from(opened == "table");
            return;
        }
        if table.rows == 0 {
            self.text = self.text.trim_start_matches("| ").replace(" | ", "\n");
            (self.table, self.kind) = (None, None);
        }
        self.flush();
    }

    /// Inside a cell, only markup within a word leaves no space.
    fn part_words(&mut self, name: &str) {
        if !matches!(name, "b" | "i" | "u" | "em" | "strong" | "span" | "code" | "sub" | "wbr") {
            self.write(" ");
        }
    }

    fn write(&mut self, text: &str) {
        if self.kind == Some(Kind::Code) {
            return self.text.push_str(text);
        }
        if self.link.as_deref().is_some_and(is_local) {
            self.linked += letters(text);
        }
        for c in text.chars() {
            match c {
                _ if !c.is_whitespace() => self.text.push(c),
                _ if self.text.is_empty() || self.text.ends_with([' ', '\n']) => {}
                _ => self.text.push(' '),
            }
        }
    }

    /// Ends a paragraph at the edge of a block element, unless it lies inside another kind of block.
    fn part(&mut self, name: &str) {
        match self.kind {
            _ if !BLOCKS.contains(&name) => {}
            None => self.flush(),
            Some(Kind::Code) => self.end_line(),
            Some(_) => self.write(" "),
        }
    }

    fn end_line(&mut self) {
        if self.table.is_some() || self.is_in_heading() {
            return self.write(" ");
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    fn start_item(&mut self) {
        self.kind.get_or_insert(Kind::List);
        self.end_line();
        self.text += &"  ".repeat(self.lists.len().saturating_sub(1).min(DEEPEST_INDENT));
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.text += &format!("{number}. ");
                *number = number.saturating_add(1);
            }
            _ => self.text += "- ",
        }
    }

    fn start_cell(&mut self) {
        let Some(table) = &mut self.table else { return self.flush() };
        table.cells += 1;
        // What stands before the first cell is the caption.
        if (table.rows, table.cells) == (0, 1) && !self.text.is_empty() {
            let text = std::mem::take(&mut self.text).trim().to_owned();
            self.blocks.push(Block { kind: Kind::Prose, text, line: self.line.unwrap_or(1) });
        }
        self.write(" | ");
    }

    fn end_row(&mut self) {
        let Some(table) = self.table.as_mut().filter(|table| table.cells > 0) else { return };
        let rule =
            if table.rows == 0 { "| --- ".repeat(table.cells) + "|\n" } else { String::new() };
        (table.rows, table.cells) = (table.rows + 1, 0);
        self.write(" |");
        self.text += "\n";
        self.text += &rule;
    }

    fn start(&mut self, kind: Kind) {
        self.flush();
        self.kind = Some(kind);
    }

    fn flush(&mut self) {
        self.end_row();
        self.table = None;
        let line = self.line.take().unwrap_or(1);
        let (kind, text) =
            (self.kind.take().unwrap_or(Kind::Prose), std::mem::take(&mut self.text));
        let is_menu = std::mem::take(&mut self.linked) * 10 > letters(&text) * 9;
        let text = match kind {
            Kind::Prose | Kind::List if is_menu => return,
            _ if !text.contains(char::is_alphanumeric) => return,
            Kind::Code => format!("```\n{}\n```", text.trim_matches('\n')),
            Kind::Heading(_) => text.trim().trim_end_matches('¶').to_owned(),
            _ => text.trim().to_owned(),
        };
        self.blocks.push(Block { kind, text, line });
    }

    fn is_in_heading(&self) -> bool {
        matches!(self.kind, Some(Kind::Heading(_)))
    }
}

fn is_local(address: &str) -> bool {
    !address.contains(':')
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

fn heading_level(name: &str) -> Option<u8> {
    match name.as_bytes() {
        b"title" => Some(0),
        [b'h', level @ b'1'..=b'6'] => Some(level - b'0'),
        _ => None,
    }
}
