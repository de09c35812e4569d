//! Requests to the model, its final reply, and Hermes's own keys.

use serde_json::{Map, Value, json};
use tacita_audit::{Decision, Event, Output, Receipt};
use tacita_proxy::model::Document;
use tacita_scrub::{Form, Placeholder};

use super::Hooks;
use crate::Failure;
use crate::hooks::Masker;
use crate::memory::Venue;

impl Hooks<'_> {
    pub(super) fn request(
        &self,
        mut request: Value,
        conversation: Option<String>,
    ) -> Result<Value, Failure> {
        let mut masker = Masker::new(self.scrubber.clone());
        let changed = masker.value(&mut request, Document::Call)?;
        let receipt = |event| Receipt { conversation: conversation.clone(), ..Receipt::new(event) };

        // Hermes wraps, shortens or adds to some results after the plugin has seen them.
        if let Some(session) = self.session {
            for result in newest_results(&request) {
                if session.audit().find_here(&Output::of(result.as_bytes()))?.is_none() {
                    self.record_output(receipt(Event::ToolResult), result, Vec::new())?;
                }
            }
        }
        self.record_output(
            receipt(Event::ModelRequest),
            &request.to_string(),
            masker.into_findings(),
        )?;
        Ok(scrubbed(changed.then_some(request)))
    }

    pub(super) fn reply(
        &self,
        text: &str,
        conversation: Option<String>,
        venue: Option<Venue>,
    ) -> Result<Value, Failure> {
        let mut answer =
            self.scrub_text(text, Receipt { conversation, ..Receipt::new(Event::Reply) })?;
        if let Some((session, venue)) = self.session.zip(venue) {
            answer["alarm"] = session.take_alarm(&venue)?.into();
        }
        Ok(answer)
    }

    pub(super) fn scrub_text(&self, text: &str, receipt: Receipt) -> Result<Value, Failure> {
        let mut masker = Masker::new(self.scrubber.clone());
        let changed = masker.text(text);
        self.record_output(receipt, changed.as_deref().unwrap_or(text), masker.into_findings())?;
        Ok(scrubbed(changed.map(Value::from)))
    }

    /// Those of `names` that are stored, less any that wants approval for each program.
    pub(super) fn environment(&self, names: &[String]) -> Result<Value, Failure> {
        let mut variables = Map::new();
        let mut secrets = Vec::new();
        for name in names {
            if let Some(session) = self.session
                && let Ok(resolved) = session.resolve(&Placeholder::new(name, Form::Plain))
                && let Ok(value) = str::from_utf8(resolved.value.expose())
                && !resolved.ask
            {
                let variable = name.rsplit('/').next().unwrap_or(name);
                variables.insert(variable.to_owned(), value.into());
                secrets.push(resolved.label);
            }
        }
        if !secrets.is_empty() {
            self.record(Receipt {
                secrets,
                decision: Some(Decision::Allowed),
                ..Receipt::new(Event::SecretUsed)
            })?;
        }
        Ok(json!({ "variables": variables }))
    }
}

/// Moves the value into the reply, where `json!` would copy it.
pub(super) fn scrubbed(changed: Option<Value>) -> Value {
    Value::Object(Map::from_iter([("scrubbed".to_owned(), changed.unwrap_or_default())]))
}

/// The tool results that the model has not answered yet, in any of the providers' shapes.
fn newest_results(request: &Value) -> Vec<&str> {
    let messages =
        ["messages", "input"].into_iter().filter_map(|key| request.get(key)?.as_array()).flatten();
    let unanswered =
        messages.rev().take_while(|it| it["role"] != "assistant" && it["type"] != "function_call");
    unanswered
        .flat_map(|message| message["content"].as_array().into_iter().flatten().chain([message]))
        .filter_map(|item| match (item["role"].as_str(), item["type"].as_str()) {
            (Some("tool"), _) | (_, Some("tool_result")) => item["content"].as_str(),
            (_, Some("function_call_output")) => item["output"].as_str(),
            _ => None,
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_results_are_found_in_each_shape() {
        let said = json!({"role": "assistant"});
        for request in [
            json!({"messages": [{"role": "tool", "content": "old"}, said, {"role": "tool", "content": "new"}]}),
            json!({"messages": [said, {"role": "user", "content": [{"type": "tool_result", "content": "new"}]}]}),
            json!({"input": [{"type": "function_call_output", "output": "old"}, {"type": "function_call"},
                {"type": "function_call_output", "output": "new"}]}),
        ] {
            assert_eq!(newest_results(&request), ["new"]);
        }
    }
}
