//! Shows placeholders in what `read_file` and `search_files` return.
//!
//! By the time a plugin sees those results, Hermes has masked tokens and keys beyond recovery, and
//! cut the file into numbered pages and short lines. So the file is scrubbed whole, and each row
//! that touches a secret is made again from that.

use std::ops::Range;
use std::path::Path;

use serde_json::Value;
use tacita_scrub::{Finding, Scrubber};
use zeroize::Zeroizing;

use super::masks::{self, CUT, PRIVATE_KEY};

/// Where `search_files` cuts a line, in characters.
const SEARCH_WIDTH: usize = 500;
/// Where `read_file` does, unless it is configured to show more.
const READ_WIDTH: usize = 2000;

/// A file, and where its secrets are.
pub(super) struct Source {
    bytes: Zeroizing<Vec<u8>>,
    line_starts: Vec<usize>,
    findings: Vec<Finding>,
    shown: Vec<Finding>,
}

impl Source {
    /// `None` if there is nothing to put right, or the file cannot be had.
    pub(super) fn read(path: &Path, scrubber: &Scrubber) -> Option<Self> {
        Self::new(crate::hooks::read(path).ok()?, scrubber)
    }

    fn new(bytes: Zeroizing<Vec<u8>>, scrubber: &Scrubber) -> Option<Self> {
        let findings = scrubber.scrub(&bytes).findings;
        if findings.is_empty() {
            return None;
        }
        let first = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let line_starts = std::iter::once(first)
            .chain(memchr::memchr_iter(b'\n', &bytes).map(|at| at + 1))
            .collect();
        Some(Self { bytes, line_starts, findings, shown: Vec::new() })
    }

    /// The secrets whose placeholders have been put into a result.
    pub(super) fn into_shown(self) -> Vec<Finding> {
        self.shown
    }

    /// Remakes a page of `number|text` rows. A secret of several lines takes one row, on the page
    /// where it begins; the second answer says so if the page opens inside one.
    pub(super) fn page(&mut self, page: &str) -> Option<(String, Option<String>)> {
        let rows: Vec<(usize, &str)> =
            page.split('\n').map(|row| numbered(row, "|")).collect::<Option<_>>()?;
        let (mut remade, mut note) = (Vec::new(), None);
        // The empty row after the page's last line end is not a line of the file.
        let closing = rows.last().filter(|(_, shown)| shown.is_empty());
        let mut rest = &rows[..rows.len() - usize::from(closing.is_some())];
        while let [(number, shown), later @ ..] = rest {
            let Some(span) = self.extent(*number, shown) else {
                remade.push(format!("{number}|{shown}"));
                rest = later;
                continue;
            };
            let taken = 1 + later
                .iter()
                .take_while(|(next, _)| self.line(*next).is_some_and(|it| it.start <= span.end))
                .count();
            let (group, later) = rest.split_at(taken);
            rest = later;
            if let Some(found) =
                self.within(&span).first().filter(|found| range(found).start < span.start)
            {
                let line = self.line_starts.partition_point(|start| *start <= range(found).start);
                note = Some(format!(
                    "This page opens inside {}, which is shown on line {line}.",
                    found.placeholder
                ));
                continue;
            }
            let shown = group.iter().map(|(_, text)| *text).collect::<Vec<_>>().join("\n");
            let text = match shown.strip_suffix(CUT).filter(|_| taken == 1) {
                Some(kept) => self.remake(&span, kept, kept.chars().count().max(READ_WIDTH)) + CUT,
                None => self.remake(&span, &shown, usize::MAX),
            };
            remade.extend(
                text.split('\n').zip(*number..).map(|(text, number)| format!("{number}|{text}")),
            );
        }
        remade.extend(closing.map(|(number, _)| format!("{number}|")));
        Some((remade.join("\n"), note))
    }

    /// Remakes one line that a search found.
    fn matched_line(&mut self, number: usize, shown: &str) -> Option<String> {
        let line = self.line(number).filter(|line| !self.within(line).is_empty())?;
        Some(self.remake(&line, shown, SEARCH_WIDTH))
    }

    /// The whole lines that a row stands for, if they hold a secret.
    fn extent(&self, number: usize, shown: &str) -> Option<Range<usize>> {
        let mut span = self.line(number)?;
        if shown.contains(PRIVATE_KEY) {
            span.end = self.line_end(
                span.start
                    + memchr::memmem::find(&self.bytes[span.start..], b"-----END").unwrap_or(0),
            );
        }
        loop {
            let last = range(self.within(&span).last()?).end;
            if last <= span.end {
                return Some(span);
            }
            span.end = self.line_end(last);
        }
    }

    /// The first `width` characters of `span`, with a placeholder for each secret that they touch.
    fn remake(&mut self, span: &Range<usize>, shown: &str, width: usize) -> String {
        let mut characters = span.clone().filter(|at| self.bytes[*at] & 0xC0 != 0x80);
        let span = span.start..characters.nth(width).unwrap_or(span.end);
        let findings = self.within(&span).to_vec();
        let (mut scrubbed, mut copied) = (Vec::new(), span.start);
        for found in &findings {
            scrubbed.extend(self.bytes.get(copied..range(found).start).unwrap_or_default());
            scrubbed.extend(found.placeholder.to_string().bytes());
            copied = range(found).end;
        }
        scrubbed.extend(self.bytes.get(copied..span.end).unwrap_or_default());
        self.shown.extend(findings);
        let scrubbed = String::from_utf8_lossy(&scrubbed);
        masks::combine(
            if shown.ends_with('\r') { &scrubbed } else { scrubbed.trim_end_matches('\r') },
            shown,
        )
    }

    fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        Some(start..self.line_end(start))
    }

    fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.bytes[at..]).map_or(self.bytes.len(), |length| at + length)
    }

    fn within(&self, span: &Range<usize>) -> &[Finding] {
        let rest =
            &self.findings[self.findings.partition_point(|found| range(found).end <= span.start)..];
        &rest[..rest.partition_point(|found| range(found).start < span.end)]
    }
}

/// Remakes the matches in a result of `search_files`, which lists a few as objects and many as text.
pub(super) fn mend_matches(
    result: &mut Value,
    mut open: impl FnMut(&str) -> Option<Source>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut current: (String, Option<Source>) = Default::default();
    let mut remake = |path: &str, number: usize, shown: &str| {
        if current.0 != path {
            current = (path.to_owned(), open(path));
        }
        let source = current.1.as_mut()?;
        let line = source.matched_line(number, shown);
        findings.append(&mut source.shown);
        line
    };
    for found in result.get_mut("matches").and_then(Value::as_array_mut).into_iter().flatten() {
        let number = found["line"].as_u64().and_then(|number| usize::try_from(number).ok());
        if let (Some(path), Some(number), Some(shown)) =
            (found["path"].as_str(), number, found["content"].as_str())
            && let Some(line) = remake(path, number, shown)
        {
            found["content"] = line.into();
        }
    }
    if let Some(Value::String(text)) = result.get_mut("matches_text") {
        let mut path = "";
        let rows = text.split('\n').map(|row| {
            match row.strip_prefix("  ").and_then(|row| numbered(row, ": ")) {
                Some((number, shown)) => remake(path, number, shown)
                    .map_or(row.to_owned(), |line| format!("  {number}: {line}")),
                None => {
                    path = row;
                    row.to_owned()
                }
            }
        });
        *text = rows.collect::<Vec<_>>().join("\n");
    }
    findings
}

fn numbered<'a>(row: &'a str, separator: &str) -> Option<(usize, &'a str)> {
    let (number, text) = row.split_once(separator)?;
    Some((number.trim_start().parse().ok()?, text))
}

fn range(found: &Finding) -> Range<usize> {
    found.span.start as usize..found.span.end as usize
}

#[cfg(test)]
mod tests {
    use super::super::testing::{random, scrubber};
    use super::*;

    fn page(secret: &str, file: &str, shown: &str) -> (String, Option<String>) {
        let mut source =
            Source::new(Zeroizing::new(file.into()), &scrubber(&[("KEY", secret)])).unwrap();
        source.page(shown).unwrap()
    }

    #[test]
    fn only_rows_with_a_secret_change() {
        let secret = random(30);
        let file = format!("\u{feff}a = {secret}\r\nb = other\r\nc = {secret}\r\n");
        let shown = "1|a = «redacted:x…»\n2|b = ***\n3|";
        assert_eq!(page(&secret, &file, shown).0, "1|a = {{SECRET:KEY}}\n2|b = ***\n3|");
    }

    #[test]
    fn a_secret_of_several_lines_is_shown_once_across_pages() {
        let lines = [random(40), random(40), random(40)];
        let (secret, [one, two, three]) = (lines.join("\n"), &lines);
        let file = format!("top\nkey = \"{secret}\"\nend\n");
        assert_eq!(
            page(&secret, &file, &format!("1|top\n2|key = \"{one}\n3|")).0,
            "1|top\n2|key = \"{{SECRET:KEY}}\"\n3|"
        );
        let (second, note) = page(&secret, &file, &format!("3|{two}\n4|{three}\"\n5|end\n6|"));
        assert_eq!(second, "5|end\n6|");
        assert!(note.unwrap().ends_with("{{SECRET:KEY}}, which is shown on line 2."));
    }

    #[test]
    fn a_secret_across_the_cut_leaves_none_of_itself() {
        let (secret, padding) = (random(30), "é ".repeat(995));
        let file = format!("{padding}{secret} and more\n");
        let shown = format!("1|{padding}{}{CUT}\n2|", &secret[..10]);
        assert_eq!(
            page(&secret, &file, &shown).0,
            format!("1|{padding}{{{{SECRET:KEY}}}}{CUT}\n2|")
        );
    }
}
