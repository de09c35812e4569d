//! One edit, as a change to the text.
//!
//! These are proposals, best first. The caller parses the result, so a wrong one does no harm.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use super::edit::{Action, Edit, NewEntry, NewValue};
use super::tree::{Entry, Kind, Node, is_bracketed};

/// A stretch of text replaced by another.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Splice {
    pub(super) at: usize,
    pub(super) removed: String,
    pub(super) inserted: String,
}

impl Splice {
    /// `None` if `text` does not hold what is to be removed.
    pub(super) fn applied_to(&self, text: &str) -> Option<Zeroizing<String>> {
        let (before, rest) = text.split_at_checked(self.at)?;
        let after = rest.strip_prefix(&self.removed)?;
        Some(Zeroizing::new([before, &self.inserted, after].concat()))
    }
}

pub(super) fn proposals(edit: &Edit, root: &Node, text: &str) -> Vec<Splice> {
    let parent = edit.route.split_last().map(|(&last, route)| (root.at(route), last));
    let mut site = Site {
        text,
        line_end: ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n"),
        node: root.at(&edit.route),
        key: parent.and_then(|(parent, position)| parent.entries[position].key.as_ref()),
        proposals: Vec::new(),
    };
    match (&edit.action, is_bracketed(site.node, text)) {
        (Action::Insert { position, entry }, true) => site.insert_in_flow(*position, entry),
        (Action::Insert { position, entry }, false) => site.insert_in_block(*position, entry),
        (Action::Remove { position }, true) => site.remove_from_flow(*position),
        (Action::Remove { position }, false) => site.remove_from_block(*position),
        (Action::Replace(value), _) => site.replace(value),
    }
    site.proposals
}

/// The node being edited, in its text.
struct Site<'a> {
    text: &'a str,
    line_end: &'static str,
    node: &'a Node,
    /// `None` for the document's root.
    key: Option<&'a Node>,
    proposals: Vec<Splice>,
}

impl Site<'_> {
    fn insert_in_flow(&mut self, position: usize, new: &NewEntry) {
        let (entries, new) = (&self.node.entries, new.in_flow_style());
        match (entries.get(position), entries.last()) {
            (Some(next), _) => self.insert(start_of(next), format!("{new}, ")),
            (None, Some(last)) => self.insert(last.value.span.end, format!(", {new}")),
            (None, None) => self.insert(self.node.span.start + 1, new),
        }
    }

    fn insert_in_block(&mut self, position: usize, new: &NewEntry) {
        let Some(first) = self.node.entries.first() else { return };
        let first = self.start_in_block(first);
        let lines = new.in_block_style(self.column(first), self.line_end);
        if self.key.is_none() && position == self.node.entries.len() {
            self.append(&lines);
        }
        let before = match position.checked_sub(1) {
            Some(previous) => Some(&self.node.entries[previous].value),
            None => self.key,
        };
        if let Some(before) = before {
            self.insert(self.end_of_line(before.span.end), lines);
        }
    }

    fn remove_from_flow(&mut self, position: usize) {
        let entries = &self.node.entries;
        let (start, end) = (start_of(&entries[position]), entries[position].value.span.end);
        if let Some(next) = entries.get(position + 1) {
            self.replace_unless_commented(start..start_of(next), "");
        } else if let Some(previous) = position.checked_sub(1) {
            self.replace_unless_commented(entries[previous].value.span.end..end, "");
        }
        self.propose(start..end + usize::from(self.slice(end..).starts_with(',')), String::new());
    }

    fn remove_from_block(&mut self, position: usize) {
        let entry = &self.node.entries[position];
        let span = self.start_in_block(entry)..entry.value.span.end;
        if self.node.entries.len() > 1 {
            return self.remove_lines(span);
        }
        // With no entries left, a block would read as null.
        let empty = if self.node.kind == Kind::List { "[]" } else { "{}" };
        if let Some(key) = self.key {
            self.replace_unless_commented(key.span.end..span.end, &format!(": {empty}"));
        }
        self.propose(span, format!("  {empty}"));
    }

    fn replace(&mut self, value: &NewValue) {
        let span = self.node.span.clone();
        match (value, self.key) {
            (NewValue::Holding(entry), None) if span.is_empty() => {
                self.append(&entry.in_block_style(0, self.line_end));
            }
            (NewValue::Holding(entry), Some(key)) if span.is_empty() => {
                let lines = entry.in_block_style(self.column(key.span.start) + 2, self.line_end);
                self.insert(self.end_of_line(span.end), lines);
            }
            (NewValue::Scalar(written), key) if written.is_empty() => {
                if let Some(key) = key {
                    self.replace_unless_commented(key.span.end..span.end, ":");
                }
                let first = self.node.entries.first().map(|first| self.start_in_block(first));
                self.remove_lines(first.unwrap_or(span.start).min(span.start)..span.end);
            }
            (NewValue::Scalar(written), Some(key)) if !self.node.entries.is_empty() => {
                self.replace_unless_commented(key.span.end..span.end, &format!(": {written}"));
            }
            _ => {}
        }
        let gap = if span.is_empty() { " " } else { "" };
        self.propose(span, format!("{gap}{}", value.in_flow_style()));
    }

    /// Adds lines, each given after a line end, below everything else in the file.
    fn append(&mut self, lines: &str) {
        if self.text.is_empty() || self.text.ends_with(['\r', '\n']) {
            self.insert(self.text.len(), format!("{}{}", lines.trim_start(), self.line_end));
        } else {
            self.insert(self.text.len(), lines.to_owned());
        }
    }

    /// Removes the lines that `span` fills. A comment at the end stays, on a line of its own.
    fn remove_lines(&mut self, span: Range<usize>) {
        let (start, end) = (span.start - self.column(span.start), self.end_of_line(span.end));
        let line_end = self.line_end.len();
        let range = match self.slice(span.end..end).find('#') {
            Some(comment) => span.start..span.end + comment,
            None if end < self.text.len() => start..end + line_end,
            None => start.saturating_sub(line_end)..end,
        };
        self.propose(range, String::new());
    }

    /// Where an entry starts: at its key, or at its dash.
    fn start_in_block(&self, entry: &Entry) -> usize {
        let start = start_of(entry);
        match entry.key {
            Some(_) => start,
            None => self.slice(..start).rfind('-').unwrap_or(start),
        }
    }

    fn column(&self, offset: usize) -> usize {
        self.slice(..offset).rsplit(['\r', '\n']).next().map_or(0, str::len)
    }

    fn end_of_line(&self, offset: usize) -> usize {
        self.slice(offset..).find(['\r', '\n']).map_or(self.text.len(), |found| offset + found)
    }

    fn slice(&self, range: impl std::slice::SliceIndex<str, Output = str>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    fn replace_unless_commented(&mut self, range: Range<usize>, inserted: &str) {
        if !self.slice(range.clone()).contains('#') {
            self.propose(range, inserted.to_owned());
        }
    }

    fn insert(&mut self, at: usize, inserted: String) {
        self.propose(at..at, inserted);
    }

    fn propose(&mut self, range: Range<usize>, inserted: String) {
        let removed = self.slice(range.clone()).to_owned();
        self.proposals.push(Splice { at: range.start, removed, inserted });
    }
}

fn start_of(entry: &Entry) -> usize {
    entry.key.as_ref().unwrap_or(&entry.value).span.start
}
