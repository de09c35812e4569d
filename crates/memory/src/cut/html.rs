//! A web page as blocks: what a reader of the page sees, less the furniture around it.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::{Block, Document, Kind, Lines};

const DROPPED: [&str; 15] = [
    "script", "style", "noscript", "template", "svg", "iframe", "object", "canvas", "nav",
    "footer", "button", "select", "dialog", "textarea", "menu",
];
/// Roles, classes and ids of the same.
const FURNITURE: [&str; 12] = [
    "navigation",
    "banner",
    "contentinfo",
    "search",
    "nav",
    "navbar",
    "menu",
    "sidebar",
    "breadcrumb",
    "breadcrumbs",
    "cookie-banner",
    "footer",
];
const VOID: [&str; 9] = ["br", "hr", "img", "input", "meta", "link", "source", "wbr", "area"];
/// These may go unclosed, so dropping one could drop the rest of the page.
const UNCLOSED: [&str; 9] = ["html", "body", "p", "li", "dt", "dd", "tr", "td", "th"];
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
    /// The element whose content is being passed over, and how many of its name are open.
    dropping: Option<(String, usize)>,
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
}

impl Page {
    fn open(&mut self, tag: &StartTag<usize>) {
        let name = String::from_utf8_lossy(&tag.name);
        let attribute = |name: &str| {
            tag.attributes.get(name.as_bytes()).map(|it| String::from_utf8_lossy(&it.value))
        };
        if let Some((dropped, depth)) = &mut self.dropping {
            *depth += usize::from(*dropped == name && !tag.self_closing);
            return;
        }
        let labels = ["role", "class", "id"].map(|it| attribute(it).unwrap_or_default());
        let is_furniture =
            labels.iter().flat_map(|it| it.split(' ')).any(|it| FURNITURE.contains(&it));
        let style = attribute("style").unwrap_or_default().replace(' ', "");
        let is_hidden = attribute("hidden").is_some() || style.contains("display:none");
        let is_heading = heading_level(&name).is_some();
        let has_content = !tag.self_closing && !VOID.contains(&&*name);
        let is_unwanted = DROPPED.contains(&&*name)
            || (is_hidden && !matches!(&*name, "html" | "body"))
            || (is_furniture && !is_heading && !UNCLOSED.contains(&&*name));
        if has_content && is_unwanted {
            self.dropping = Some((name.into_owned(), 1));
            return;
        }
        match &*name {
            "br" => self.end_line(),
            "sup" => self.text.push('^'),
            "a" => self.link = attribute("href").map(Into::into),
            "img" => self.write(&attribute("alt").unwrap_or_default()),
            "td" | "th" => self.start_cell(),
            "tr" => self.end_row(),
            _ if self.table.is_some() && !is_heading && name != "table" => self.write(" "),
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
        if let Some((dropped, depth)) = &mut self.dropping {
            *depth -= usize::from(dropped == name);
            self.dropping.take_if(|(_, depth)| *depth == 0);
            return;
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
            "table" => self.flush(),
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
        *table = Table { rows: table.rows + 1, cells: 0 };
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
