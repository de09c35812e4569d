//! Each host's words. One that meets a field that it does not know may drop the whole answer, and go on.

use serde_json::{Value, json};

use super::Verdict;
use crate::hosts::Host;
use crate::{Failure, scrubber_without_home};

/// When a hook runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::hosts) enum Stage {
    /// Starts the daemon, without which the proxy does not listen.
    Start,
    Prompt,
    Before,
    After,
}

impl Stage {
    pub(in crate::hosts) const ALL: [Self; 4] =
        [Self::Start, Self::Prompt, Self::Before, Self::After];

    pub(in crate::hosts) fn name(self, host: Host) -> &'static str {
        let names = match host {
            Host::ClaudeCode | Host::Codex => {
                ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"]
            }
            Host::Gemini => ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"],
            Host::Openclaw => {
                ["before_prompt_build", "before_agent_run", "before_tool_call", "tool_result"]
            }
        };
        names[self as usize]
    }

    pub(super) fn named(host: Host, name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.name(host) == name)
    }
}

/// Gemini CLI also sends what it shows to the person, and a secret there is no reason to replace the result.
pub(super) fn for_the_model(host: Host, response: Value) -> Value {
    match (host, response.get("llmContent"), response["error"].get("message")) {
        (Host::Gemini, Some(content), Some(error)) => json!([content, error]),
        (Host::Gemini, Some(content), None) => content.clone(),
        _ => response,
    }
}

pub(super) fn say(host: Host, stage: Stage, verdict: Verdict) -> Value {
    let specific = |mut fields: Value| {
        fields["hookEventName"] = stage.name(host).into();
        json!({ "hookSpecificOutput": fields })
    };
    let stop = |reason: String| match (host, stage) {
        (Host::Gemini, _) => json!({"decision": "deny", "reason": reason}),
        (Host::Openclaw, Stage::Before) => json!({"block": true, "blockReason": reason}),
        (Host::Openclaw, _) => json!({"outcome": "block", "reason": reason, "message": reason}),
        (_, Stage::Before) => {
            specific(json!({"permissionDecision": "deny", "permissionDecisionReason": reason}))
        }
        _ => json!({"decision": "block", "reason": reason}),
    };
    match (verdict, host) {
        (Verdict::Pass, _) => json!({}),
        (Verdict::Refuse(reason), _) => stop(reason),

        (Verdict::Advise(advice), Host::Openclaw) => json!({ "appendSystemContext": advice }),
        (Verdict::Advise(advice), _) => specific(json!({ "additionalContext": advice })),

        (Verdict::Replace(result), Host::ClaudeCode) => {
            specific(json!({ "updatedToolOutput": result }))
        }
        (Verdict::Replace(result), Host::Openclaw) => json!({ "result": result }),
        // These two can only replace a result by calling it blocked.
        (Verdict::Replace(result), Host::Codex | Host::Gemini) => {
            stop(format!("The tool ran. Its result, with secrets masked:\n{}", as_text(&result)))
        }

        // Without `allow`, which would skip the user's prompt.
        (Verdict::Rewrite { input, question: None }, Host::ClaudeCode) => {
            specific(json!({ "updatedInput": input }))
        }
        (Verdict::Rewrite { input, question: Some(question) }, Host::ClaudeCode) => specific(
            json!({"updatedInput": input, "permissionDecision": "ask", "permissionDecisionReason": question}),
        ),
        // Codex takes a rewrite only with `allow`, and then still applies its rules and its sandbox.
        (Verdict::Rewrite { input, question: None }, Host::Codex) => {
            specific(json!({"updatedInput": input, "permissionDecision": "allow"}))
        }
        (Verdict::Rewrite { question: Some(question), .. }, Host::Codex) => stop(question),
        (Verdict::Rewrite { input, question }, Host::Gemini) => {
            let mut answer = specific(json!({ "tool_input": input }));
            if let Some(question) = question {
                (answer["decision"], answer["systemMessage"]) = ("ask".into(), question.into());
            }
            answer
        }
        (Verdict::Rewrite { input, question }, Host::Openclaw) => {
            let mut answer = json!({ "params": input });
            if let Some(question) = question {
                answer["requireApproval"] = json!({"title": "Tacita", "description": question});
            }
            answer
        }
    }
}

/// Stops what could not be checked. `response` is a tool's result, if there is one that could be read.
pub(super) fn fail(host: Host, stage: Stage, failure: &Failure, response: Option<Value>) -> Value {
    let cause = format!("{}. {}", failure.message, failure.next_step);
    let cause = scrubber_without_home().scrub(cause.as_bytes()).text;
    let cause = String::from_utf8_lossy(cause.as_bytes());
    let withheld = format!("The tool ran, but Tacita withheld its result: {cause}");
    match (stage, host, response) {
        (Stage::Start, Host::Openclaw, _) => json!({}),
        (Stage::Start, ..) => json!({ "systemMessage": format!("Tacita is not ready: {cause}") }),
        (Stage::Prompt | Stage::Before, ..) => {
            say(host, stage, Verdict::Refuse(format!("Tacita could not check this: {cause}")))
        }
        (Stage::After, Host::Codex | Host::Gemini, _) => {
            say(host, stage, Verdict::Refuse(withheld))
        }
        (Stage::After, Host::Openclaw, _) => {
            json!({"result": {"content": [{"type": "text", "text": withheld}], "details": {}}})
        }
        (Stage::After, Host::ClaudeCode, Some(mut response)) => {
            withhold("text", &mut response, &withheld);
            let mut answer = say(host, stage, Verdict::Replace(response));
            answer["hookSpecificOutput"]["additionalContext"] = withheld.into();
            answer
        }
        // It keeps a result unless the replacement has the same shape, so all that is left is to end the turn.
        (Stage::After, Host::ClaudeCode, None) => {
            json!({"continue": false, "stopReason": withheld})
        }
    }
}

/// Empties every string but the words that say which shape a result has.
fn withhold(key: &str, value: &mut Value, note: &str) {
    let is_word = |text: &str| {
        text.len() <= 24
            && text.bytes().all(|byte| byte.is_ascii_lowercase() || b"_/".contains(&byte))
    };
    match (key, value) {
        ("type" | "mode" | "status", Value::String(text)) if is_word(text) => {}
        ("stdout" | "content" | "text" | "result", Value::String(text)) => note.clone_into(text),
        (_, Value::String(text)) => text.clear(),
        (_, Value::Array(items)) => items.iter_mut().for_each(|item| withhold("", item, note)),
        (_, Value::Object(fields)) => {
            fields.iter_mut().for_each(|(key, field)| withhold(key, field, note));
        }
        _ => {}
    }
}

fn as_text(result: &Value) -> String {
    match result {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(as_text).collect::<Vec<_>>().join("\n"),
        part if part["text"].is_string() => as_text(&part["text"]),
        part if part["inlineData"].is_object() || part["type"] == "image" => {
            "(media left out)".to_owned()
        }
        other => other.to_string(),
    }
}
