//! Variables of one word in a `.env` file. Other lines are carried along unread.

use std::ops::Range;

use serde_json::Value;

use super::{Syntax, Unfit, with_lines, without_lines};

pub(super) struct Dotenv;

impl Syntax for Dotenv {
    fn read(&self, text: &str) -> Result<Value, Unfit> {
        Ok(variables(text)
            .map(|(name, span)| (name, text[span].trim_matches(['"', '\''])))
            .collect())
    }

    fn span(&self, text: &str, keys: &[String]) -> Option<Range<usize>> {
        variables(text).filter(|(name, _)| keys == [*name]).last().map(|(_, span)| span)
    }

    fn spell(&self, value: &Value) -> String {
        value.as_str().unwrap_or_default().to_owned()
    }

    fn add(&self, text: &str, keys: &[String], _: usize, value: &Value) -> Option<String> {
        Some(with_lines(text, &[format!("{}={}", keys.first()?, self.spell(value))]))
    }

    fn remove(&self, text: &str, keys: &[String]) -> Option<String> {
        Some(without_lines(text, self.span(text, keys)?))
    }
}

/// Each name, and where the first word of its value is.
fn variables(text: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        end += line.len();
        let (name, value) = line.split_once('=')?;
        let name = name.trim();
        let value = value.trim_start_matches([' ', '\t']);
        let length = value.find(|c: char| c.is_whitespace() || c == '#').unwrap_or(value.len());
        let start = end - value.len();
        Some((name.strip_prefix("export ").unwrap_or(name).trim(), start..start + length))
    })
}
