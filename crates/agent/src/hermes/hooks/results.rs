//! What tools return: mended where Hermes masked too much, scrubbed whole, and receipted.

use serde_json::Value;
use tacita_audit::{Event, Receipt};
use tacita_boundary::Script;
use tacita_proxy::model::{Document, json_end};
use tacita_scrub::Finding;

use super::event::{Call, Finished, Returned};
use super::model::scrubbed;
use super::page::{self, Source};
use super::{Hooks, masks, remnants, wrapper};
use crate::Failure;
use crate::hooks::Masker;

impl Hooks<'_> {
    pub(super) fn terminal_output(&self, finished: Finished) -> Result<Value, Failure> {
        let Finished { command, output, exit, conversation } = finished;
        let receipt = if wrapper::is_wrapped(&command) {
            Receipt::new(Event::Terminal) // `tacita run` has receipted the command itself
        } else {
            let programs =
                Script::parse(&command).map(|script| script.programs()).unwrap_or_default();
            let programs =
                programs.iter().map(|program| self.scrubbed(&program.to_string())).collect();
            Receipt { programs, exit, ..Receipt::new(Event::Command) }
        };
        let receipt = Receipt { tool: Some("terminal".to_owned()), conversation, ..receipt };
        let trimmed = remnants::without_cut_words(&output);
        let answer = self.scrub_text(trimmed.as_deref().unwrap_or(&output), receipt)?;
        Ok(if answer["scrubbed"].is_null() { scrubbed(trimmed.map(Value::from)) } else { answer })
    }

    pub(super) fn after(&self, returned: Returned) -> Result<Value, Failure> {
        let Returned { call, mut result, secrets, terminal_output, again } = returned;
        let mut receipt = Receipt { secrets, ..call.receipt(Event::ToolResult) };
        receipt.path = call.text("path").map(|path| self.scrubbed(path));
        let mut findings = Vec::new();
        let mut mended = false;
        if !again
            && let Value::String(text) = &mut result
            && let Some((mut fields, end)) = envelope(&call, text)
        {
            self.describe(&call, &fields, &mut receipt);
            mended = self.mend(&call, &mut fields, terminal_output.as_deref(), &mut findings);
            if mended {
                text.replace_range(..end, &fields.to_string());
            }
        }

        let mut masker = Masker::new(self.scrubber.clone());
        let changed = masker.value(&mut result, Document::ToolResult)? || mended;
        findings.extend(masker.into_findings());
        match &result {
            Value::String(text) => self.record_output(receipt, text, findings)?,
            parts => self.record_output(receipt, &parts.to_string(), findings)?,
        }
        Ok(scrubbed(changed.then_some(result)))
    }

    /// Makes the result's one receipt also that of a finished write or background command.
    fn describe(&self, call: &Call, fields: &Value, receipt: &mut Receipt) {
        match (call.tool.as_str(), fields["files_modified"].as_array()) {
            ("write_file" | "patch", Some(paths)) => {
                let paths: Vec<&str> = paths.iter().filter_map(Value::as_str).collect();
                receipt.event = Event::Write;
                receipt.path = Some(self.scrubbed(&paths.join(", ")));
            }
            ("process", _) if fields["status"] == "exited" => {
                receipt.event = Event::Command;
                receipt.exit =
                    fields["exit_code"].as_i64().and_then(|exit| i32::try_from(exit).ok());
            }
            _ => {}
        }
    }

    /// Puts placeholders where Hermes left masks, and says whether anything changed.
    fn mend(
        &self,
        call: &Call,
        fields: &mut Value,
        terminal_output: Option<&str>,
        findings: &mut Vec<Finding>,
    ) -> bool {
        let open = |path: &str| Source::read(&self.locate(call, path), &self.scrubber);
        match call.tool.as_str() {
            "terminal" => {
                let mended = terminal_output
                    .zip(fields["output"].as_str())
                    .and_then(|(ours, shown)| masks::mend_output(ours, shown));
                return mended.map(|output| fields["output"] = output.into()).is_some();
            }
            // The rest read files, or confirm a guess at the ends of a value.
            _ if self.is_wrapped() => {}
            "process" | "execute_code" => return self.mend_remnants(fields, findings),
            _ if !call.is_local() => {}
            "read_file" if fields["extracted_document"] != true => {
                if let Some(shown) = fields["content"].as_str()
                    && let Some(mut source) = call.text("path").and_then(open)
                    && let Some((content, note)) = source.page(shown)
                {
                    let changed = content != shown;
                    fields["content"] = content.into();
                    if let Some(note) = note {
                        fields["note"] = note.into();
                    }
                    *findings = source.into_shown();
                    return changed;
                }
            }
            "search_files" => *findings = page::mend_matches(fields, open),
            _ => {}
        }
        !findings.is_empty()
    }

    /// For output that no hook sees before Hermes has cut and masked it.
    fn mend_remnants(&self, fields: &mut Value, findings: &mut Vec<Finding>) -> bool {
        let mut changed = false;
        for field in ["output", "output_preview", "error"] {
            let Some(Value::String(output)) = fields.get_mut(field) else { continue };
            let trimmed = remnants::without_cut_words(output);
            let text = trimmed.as_deref().unwrap_or(output);
            let named = self.session.and_then(|session| {
                session.with_vault(|vault| remnants::name_shortened(text, vault, findings)).ok()
            });
            if let Some(mended) = named.or(trimmed).filter(|mended| mended != output) {
                *output = mended;
                changed = true;
            }
        }
        changed
    }
}

/// The JSON object that opens the result of a tool which needs a closer look, and its length.
fn envelope(call: &Call, text: &str) -> Option<(Value, usize)> {
    const TOOLS: &[&str] = &[
        "terminal",
        "process",
        "execute_code",
        "read_file",
        "search_files",
        "write_file",
        "patch",
    ];
    let end = TOOLS.contains(&call.tool.as_str()).then(|| json_end(text.as_bytes()))??;
    let fields: Value = serde_json::from_str(&text[..end]).ok()?;
    fields.is_object().then_some((fields, end))
}
