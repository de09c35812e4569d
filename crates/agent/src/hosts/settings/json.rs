//! JSON, as loose as hosts read it.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast, parse_to_ast};
use serde_json::{Value, json};

use super::{Syntax, Unfit, line_end, line_start, spliced};

pub(super) struct Json {
    /// Takes JSON5's bare keys, single quotes and numbers.
    pub(super) loose: bool,
}

struct Tree<'a> {
    root: ast::Value<'a>,
    /// Where each token starts, and whether it is a comma.
    tokens: Vec<(usize, bool)>,
}

impl Json {
    fn parse<'a>(&self, text: &'a str) -> Result<Tree<'a>, Unfit> {
        let collect = CollectOptions { comments: CommentCollectionStrategy::Off, tokens: true };
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_loose_object_property_names: self.loose,
            allow_single_quoted_strings: self.loose,
            allow_hexadecimal_numbers: self.loose,
            allow_unary_plus_numbers: self.loose,
            ..ParseOptions::default()
        };
        let parsed = parse_to_ast(text, &collect, &options)
            .map_err(|error| Unfit(format!("line {} is not valid JSON", error.line_display())))?;
        let root = parsed.value.filter(|root| root.as_object().is_some());
        let tokens = parsed.tokens.into_iter().flatten();
        Ok(Tree {
            root: root.ok_or_else(|| Unfit("it is not a JSON object".to_owned()))?,
            tokens: tokens.map(|it| (it.range.start, matches!(it.token, Token::Comma))).collect(),
        })
    }
}

impl Syntax for Json {
    fn blank(&self) -> &'static str {
        "{}\n"
    }

    fn read(&self, text: &str) -> Result<Value, Unfit> {
        Ok(self.parse(text)?.root.into())
    }

    fn span(&self, text: &str, keys: &[String]) -> Option<Range<usize>> {
        let tree = self.parse(text).ok()?;
        tree.find(keys).map(|(_, value)| value.start()..value.end())
    }

    fn add(&self, text: &str, keys: &[String], present: usize, value: &Value) -> Option<String> {
        let tree = self.parse(text).ok()?;
        let (_, parent) = tree.find(&keys[..present])?;
        let (key, below) = keys[present..].split_first()?;
        let value = below.iter().rev().fold(value.clone(), |value, key| json!({ key: value }));
        let (name, last) = match parent {
            ast::Value::Object(object) => {
                (format!("{}: ", json!(key)), object.properties.last().map(Ranged::range))
            }
            ast::Value::Array(array) => (String::new(), array.elements.last().map(Ranged::range)),
            _ => return None,
        };

        let (end, outer) = (line_end(text), indent(text, parent.start()));
        let step = tree.root.as_object()?.properties.first().map(|it| indent(text, it.start()));
        let step = step.filter(|step| !step.is_empty()).unwrap_or("  ");
        let on_own_lines = |indent: &str| {
            let lines = format!("{name}{value:#}");
            let lines = lines.lines().map(|line| {
                let rest = line.trim_start();
                format!("{end}{indent}{}{rest}", step.repeat((line.len() - rest.len()) / 2))
            });
            lines.collect::<String>()
        };
        // After any comment, so that the comment stays with what it is about.
        let at = text[..parent.end() - 1].trim_end().len();
        let Some(last) = last else {
            let member = on_own_lines(&[outer, step].concat());
            return Some(spliced(text, at..at, &format!("{member}{end}{outer}")));
        };
        let member = match text[parent.start()..parent.end()].contains('\n') {
            true => on_own_lines(indent(text, last.start)),
            false => format!(" {name}{value}"),
        };
        Some(match tree.comma_after(last.end) {
            Some(_) => spliced(text, at..at, &format!("{member},")),
            None => spliced(&spliced(text, at..at, &member), last.end..last.end, ","),
        })
    }

    fn remove(&self, text: &str, keys: &[String]) -> Option<String> {
        let tree = self.parse(text).ok()?;
        let (start, value) = tree.find(keys)?;
        let member = text[..start].trim_end().len()..value.end();
        let without_comma = |text: &str, at: usize| spliced(text, at..at + 1, "");
        Some(match (tree.comma_after(member.end), tree.comma_before(start)) {
            (Some(comma), _) => spliced(&without_comma(text, comma), member, ""),
            (None, Some(comma)) => without_comma(&spliced(text, member, ""), comma),
            (None, None) => {
                let (_, parent) = tree.find(keys.split_last()?.1)?;
                let closing = [line_end(text), indent(text, parent.start())].concat();
                let rest = &text[member.end..];
                [&text[..member.start], rest.strip_prefix(&closing).unwrap_or(rest)].concat()
            }
        })
    }
}

impl<'a> Tree<'a> {
    /// A value, and where it starts if its key is counted. Of two equal keys, hosts take the last.
    fn find(&self, keys: &[String]) -> Option<(usize, &ast::Value<'a>)> {
        keys.iter().try_fold((0, &self.root), |(_, value), key| match value {
            ast::Value::Object(object) => {
                let property = object.properties.iter().rfind(|it| it.name.as_str() == key)?;
                Some((property.start(), &property.value))
            }
            ast::Value::Array(array) => {
                array.elements.get(key.parse::<usize>().ok()?).map(|item| (item.start(), item))
            }
            _ => None,
        })
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        let &(start, is_comma) = self.tokens.iter().find(|(start, _)| *start >= at)?;
        is_comma.then_some(start)
    }

    fn comma_before(&self, at: usize) -> Option<usize> {
        let &(start, is_comma) = self.tokens.iter().rfind(|(start, _)| *start < at)?;
        is_comma.then_some(start)
    }
}

fn indent(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..at];
    &line[..line.len() - line.trim_start().len()]
}
