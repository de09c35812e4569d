//! JSON Lines, and a JSON array of the same objects.

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tacita_store::Progress;

use super::{Incoming, date};
use crate::error::Result;
use crate::writing::MAX_CARDS;
use crate::{Card, MemoryError, Screen};

const MAX_AGENT: usize = 128;

pub(super) fn read(
    text: &str,
    template: &Card,
    screen: &Screen,
    progress: &Progress,
) -> Result<Vec<Incoming>> {
    let objects = if text.trim_start().starts_with('[') { elements(text)? } else { lines(text) };
    if objects.len() > MAX_CARDS {
        return Err(MemoryError::Full);
    }
    progress.add_total(objects.len() as u64);
    let read = |(line, object)| {
        progress.advance(1)?;
        incoming(object, template, screen).map_err(|error| error.at_line(line))
    };
    objects.into_iter().map(read).collect()
}

fn lines(text: &str) -> Vec<(usize, &str)> {
    // Files that were joined end to end keep their byte order marks.
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty()).take(MAX_CARDS + 1).collect()
}

fn elements(text: &str) -> Result<Vec<(usize, &str)>> {
    let elements: Vec<&RawValue> = serde_json::from_str(text)
        .map_err(|error| MemoryError::NotJson(error.column()).at_line(error.line()))?;
    let (mut line, mut counted) = (1, 0);
    let numbered = elements.into_iter().map(RawValue::get).map(|element| {
        let offset = element.as_ptr().addr() - text.as_ptr().addr();
        line += text[counted..offset].matches('\n').count();
        counted = offset;
        (line, element)
    });
    Ok(numbered.collect())
}

fn incoming(json: &str, template: &Card, screen: &Screen) -> Result<Incoming> {
    // The parser's own message may quote the line.
    let object =
        serde_json::from_str(json).map_err(|error| MemoryError::NotJson(error.column()))?;
    let mut fields = Fields::new(object);
    let is_export = fields.0.contains_key("ref");
    let (id, first_ref) = (fields.text("id")?, fields.text("ref")?);
    let (first_ref, exported_as) =
        if is_export { (first_ref, id.and_then(|id| id.parse().ok())) } else { (id, None) };

    let mut card = template.clone();
    let missing = MemoryError::Unexpected { field: "text", expected: "there, as a string" };
    card.text = fields.text("text")?.ok_or(missing)?;
    card.title = fields.text("title")?.unwrap_or(card.title);
    card.tags.extend(fields.list("tags")?);
    card.refs = fields.list("refs")?;
    if card.refs.is_empty() {
        card.refs.extend(first_ref);
    }
    if let Some(date) = fields.text("created_at")? {
        card.created_at = date::start_of("created_at", &date)?;
    }
    card.trust = fields.text("trust")?.map_or(Ok(card.trust), |it| it.parse())?;
    card.visibility = fields.text("visibility")?.map_or(Ok(card.visibility), |it| it.parse())?;
    card.scope = fields.text("scope")?.map(|it| it.parse()).transpose()?.or(card.scope);
    card.sender = fields.text("sender")?.or(card.sender);
    card.conversation = fields.text("conversation")?.or(card.conversation);
    card.source = fields.text("source")?.or(card.source.filter(|_| !is_export));

    let agent = fields.text("agent")?.filter(|_| is_export);
    if let Some(agent) = &agent {
        screen.check("agent", agent)?;
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if agent.len() > MAX_AGENT || !agent.bytes().all(is_allowed) {
            return Err(MemoryError::Unexpected { field: "agent", expected: "an agent's name" });
        }
    }
    Ok(Incoming { agent, exported_as, ..Incoming::admit(card, screen)? })
}

struct Fields(Map<String, Value>);

impl Fields {
    /// Takes `Text`, `createdAt` and `created at` for the names that they plainly mean.
    fn new(object: Map<String, Value>) -> Self {
        let plain = |name: String| match name.trim().to_ascii_lowercase().as_str() {
            "createdat" | "created at" | "created-at" => "created_at".to_owned(),
            lower => lower.to_owned(),
        };
        Self(object.into_iter().map(|(name, value)| (plain(name), value)).collect())
    }

    /// A number counts as its digits; null and the empty string as nothing.
    fn text(&mut self, field: &'static str) -> Result<Option<String>> {
        match self.0.swap_remove(field) {
            Some(Value::String(text)) if text.is_empty() && field != "text" => Ok(None),
            None | Some(Value::Null) => Ok(None),
            Some(value) => scalar(field, value).map(Some),
        }
    }

    fn list(&mut self, field: &'static str) -> Result<Vec<String>> {
        match self.0.swap_remove(field) {
            None | Some(Value::Null) => Ok(Vec::new()),
            Some(Value::Array(items)) => {
                items.into_iter().map(|item| scalar(field, item)).collect()
            }
            Some(single) => Ok(vec![scalar(field, single)?]),
        }
    }
}

fn scalar(field: &'static str, value: Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(MemoryError::Unexpected { field, expected: "text" }),
    }
}
