//! TOML. The parser only finds things: writing its tree out again would change line ends.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item};

use super::{Syntax, Unfit, line_end, line_start, with_lines, without_lines};

pub(super) struct Toml;

impl Syntax for Toml {
    fn read(&self, text: &str) -> Result<Value, Unfit> {
        let document = Document::parse(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = before.filter(|byte| *byte == b'\n').count() + 1;
            Unfit(format!("line {line} is not valid TOML"))
        })?;
        Ok(as_json(document.as_item()))
    }

    fn span(&self, text: &str, keys: &[String]) -> Option<Range<usize>> {
        find(Document::parse(text).ok()?.as_item(), keys)?.span()
    }

    /// A table goes last. A key of the top level goes first, the one place that is inside no table.
    fn add(&self, text: &str, keys: &[String], _: usize, value: &Value) -> Option<String> {
        let keys = keys.join(".");
        let Value::Object(fields) = value else {
            return Some(format!("{keys} = {}{}{text}", inline(value), line_end(text)));
        };
        let mut lines = vec![String::new(), format!("[{keys}]")];
        lines.extend(fields.iter().map(|(key, value)| format!("{key} = {}", inline(value))));
        Some(with_lines(text, &lines))
    }

    fn remove(&self, text: &str, keys: &[String]) -> Option<String> {
        let document = Document::parse(text).ok()?;
        let mut spans = Vec::new();
        lines_of(text, find(document.as_item(), keys)?, &mut spans);
        spans.sort_by_key(|span| span.start);
        Some(spans.into_iter().rev().fold(text.to_owned(), |text, span| without_lines(&text, span)))
    }
}

fn find<'a>(root: &'a Item, keys: &[String]) -> Option<&'a Item> {
    keys.iter().try_fold(root, |item, key| item.get(key))
}

/// Where an item is written. The host may have put tables of its own below it, anywhere in the file.
fn lines_of(text: &str, item: &Item, spans: &mut Vec<Range<usize>>) {
    let Item::Table(table) = item else { return spans.extend(item.span()) };
    if let Some(header) = table.span().filter(|_| !table.is_implicit() && !table.is_dotted()) {
        let above = line_start(text, header.start.saturating_sub(1));
        let is_blank = text[above..header.start].trim().is_empty();
        spans.push(if is_blank { above } else { header.start }..header.start);
    }
    table.iter().for_each(|(_, item)| lines_of(text, item, spans));
}

/// Strings, lists and tables, which is all that is ever looked up.
fn as_json(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        table.iter().map(|(key, item)| (key, as_json(item))).collect()
    } else if let Some(array) = item.as_array() {
        array.iter().map(|value| value.as_str()).collect()
    } else if let Some(flag) = item.as_bool() {
        flag.into()
    } else {
        item.as_str().into()
    }
}

/// TOML spells strings and lists of them as JSON does.
fn inline(value: &Value) -> String {
    let Value::Object(fields) = value else { return value.to_string() };
    let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key} = {value}")).collect();
    format!("{{ {} }}", fields.join(", "))
}
