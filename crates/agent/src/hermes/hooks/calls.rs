//! What happens before a tool runs: the guard, approval, and values for placeholders.

use serde_json::{Map, Value, json};
use tacita_audit::{Decision, Event, Receipt};
use tacita_boundary::Script;
use tacita_scrub::Placeholder;

use super::Hooks;
use super::event::Call;
use super::wrapper::{self, Runner};
use crate::hooks::has_placeholder;
use crate::tools::{self, Outcome, Question};
use crate::{AgentName, Failure};

const TERMINAL: &str = "terminal";

/// The arguments to replace, and the secrets that they then carry or name.
#[derive(Default)]
pub(super) struct Rewrite {
    pub(super) args: Map<String, Value>,
    pub(super) secrets: Vec<String>,
}

impl Hooks<'_> {
    /// A directive for Hermes's approval prompt, or null. A call that is bound to be refused asks
    /// nothing: [`Self::before`] refuses it, where no other plugin's directive can overrule that.
    pub(super) fn approval(&self, call: &Call) -> Result<Value, Failure> {
        let Ok(Some(question)) = self.question(call) else { return Ok(Value::Null) };
        if self.guard(call).is_err() {
            return Ok(Value::Null);
        }
        self.record(self.approval_receipt(call, &question, Decision::Requested))?;
        let (message, rule_key) = (self.scrubbed(&question.text), self.scrubbed(&question.rule));
        Ok(json!({"action": "approve", "message": message, "rule_key": rule_key}))
    }

    pub(super) fn before(&self, call: &Call) -> Result<Value, Failure> {
        if let Err(refusal) = self.guard(call) {
            return self.refuse(
                call,
                &self.scrubbed(&refusal.message),
                Some(refusal.rule.to_string()),
            );
        }
        match self.rewrite(call) {
            Ok(Rewrite { args, secrets }) => {
                Ok(json!({"args": (!args.is_empty()).then_some(args), "secrets": secrets}))
            }
            Err(failure) => self.refuse(call, &self.told(&failure), None),
        }
    }

    pub(super) fn own_tool(&self, call: &Call) -> Result<Value, Failure> {
        if call.tool == tools::RESTORE && call.approved {
            self.require_approval(call)?;
        }
        if call.tool == tools::guide::TOOL.name && self.session.is_none() {
            return Ok(json!({"result": tools::guide::without_home(&call.args)?}));
        }
        match tools::call(self.session()?, &call.tool, &call.args, &call.host())? {
            Outcome::Done(result) => Ok(json!({ "result": result })),
            Outcome::Start(mut job) => {
                job.approved = self.require_approval(call)?;
                Ok(json!({"rehearsal": wrapper::rehearsal(&job.command), "job": job}))
            }
        }
    }

    fn refuse(&self, call: &Call, reason: &str, rule: Option<String>) -> Result<Value, Failure> {
        let path = call.text("path").map(|path| self.scrubbed(path));
        self.record(Receipt {
            decision: Some(Decision::Refused),
            rule,
            path,
            ..call.receipt(Event::Refusal)
        })?;
        Ok(json!({"refusal": format!("Tacita refused this call: {reason}")}))
    }

    fn rewrite(&self, call: &Call) -> Result<Rewrite, Failure> {
        match call.tool.as_str() {
            TERMINAL => self.wrap(call),
            tools::RUN => self.question(call).map(|_| Rewrite::default()),
            "write_file" | "patch" => self.restore(call),
            _ => self.fill_in(call),
        }
    }

    fn wrap(&self, call: &Call) -> Result<Rewrite, Failure> {
        let Some(command) = call.text("command").filter(|command| has_placeholder(command)) else {
            return Ok(Rewrite::default());
        };
        let approved = self.require_approval(call)?;
        let session = self.session()?;
        let agent = session.agent().map(AgentName::as_str);
        let runner = Runner { binary: &call.binary, home: session.home().path(), agent, approved };
        let wrapped =
            runner.wrap(command, call.args.get("background").is_some_and(|it| it == true));
        Ok(Rewrite {
            args: Map::from_iter([("command".to_owned(), wrapped.into())]),
            secrets: Vec::new(),
        })
    }

    /// What the person must be asked first. Fails if the command could not run anyway.
    fn question(&self, call: &Call) -> Result<Option<Question>, Failure> {
        if let Some(point) = call.text("point").filter(|_| call.tool == tools::RESTORE) {
            return Question::about_restore(self.session()?, &call.host(), point);
        }
        let is_run = call.tool == tools::RUN;
        let Some(command) =
            call.text("command").filter(|command| is_run || has_placeholder(command))
        else {
            return Ok(None);
        };
        require_local(call)?;
        if let Some(rule) = &call.deny_rule {
            let message = format!("the command matches `{rule}` in Hermes's `approvals.deny`");
            return Err(Failure::denied(message, "Do not try it another way."));
        }
        let session = self.session()?;
        if is_run {
            tools::find(session, &call.tool)?;
        }
        Question::about(session, &call.tool, command, &Script::parse(command)?)
    }

    /// Whether the person was asked and agreed. Fails if that was needed and did not happen.
    fn require_approval(&self, call: &Call) -> Result<bool, Failure> {
        let Some(question) = self.question(call)? else { return Ok(false) };
        if !call.approved {
            let next_step = "Call the tool directly, or the owner can add the programs to `unattended_programs`.";
            return Err(Failure::denied(
                "the command needs approval, and nobody was asked",
                next_step,
            ));
        }
        self.record(self.approval_receipt(call, &question, Decision::Allowed))?;
        Ok(true)
    }

    fn approval_receipt(&self, call: &Call, question: &Question, decision: Decision) -> Receipt {
        Receipt {
            decision: Some(decision),
            rule: Some(self.scrubbed(&question.rule)),
            programs: question.programs.iter().map(|program| self.scrubbed(program)).collect(),
            secrets: question.secrets.clone(),
            ..call.receipt(Event::Approval)
        }
    }

    /// Gives values to a tool that the owner has listed. In any other, a placeholder stays text.
    fn fill_in(&self, call: &Call) -> Result<Rewrite, Failure> {
        let mut rewrite = Rewrite::default();
        let Some(session) = self.session else { return Ok(rewrite) };
        if !session.settings()?.placeholder_tools.contains(&call.tool) {
            return Ok(rewrite);
        }
        for (name, argument) in &call.args {
            let mut filled = argument.clone();
            self.fill_value(&mut filled, &mut rewrite.secrets)?;
            if filled != *argument {
                rewrite.args.insert(name.clone(), filled);
            }
        }
        if !rewrite.secrets.is_empty() {
            let secrets = rewrite.secrets.clone();
            self.record(Receipt {
                secrets,
                decision: Some(Decision::Allowed),
                ..call.receipt(Event::SecretUsed)
            })?;
        }
        Ok(rewrite)
    }

    fn fill_value(&self, value: &mut Value, used: &mut Vec<String>) -> Result<(), Failure> {
        match value {
            Value::String(text) => {
                let (mut filled, mut copied) = (Vec::new(), 0);
                for (span, placeholder) in Placeholder::find_all(text.as_bytes()) {
                    filled.extend(&text.as_bytes()[copied..span.start]);
                    filled.extend(self.value_for_tool(&placeholder, used)?.expose());
                    copied = span.end;
                }
                filled.extend(&text.as_bytes()[copied..]);
                *text = as_text(&filled)?;
                Ok(())
            }
            Value::Array(items) => {
                items.iter_mut().try_for_each(|item| self.fill_value(item, used))
            }
            Value::Object(fields) => {
                fields.values_mut().try_for_each(|item| self.fill_value(item, used))
            }
            _ => Ok(()),
        }
    }

    /// A value that is about to go somewhere other than a command's environment.
    pub(super) fn value_for_tool(
        &self,
        placeholder: &Placeholder,
        used: &mut Vec<String>,
    ) -> Result<tacita_vault::Value, Failure> {
        let resolved = self.session()?.resolve(placeholder)?;
        if resolved.ask || placeholder.form() == tacita_scrub::Form::File {
            let message = format!("{placeholder} can be given only to a command");
            return Err(Failure::denied(message, "Use it in `terminal` or `tacita_run`."));
        }
        if !used.contains(&resolved.label) {
            used.push(resolved.label);
        }
        Ok(resolved.value)
    }
}

pub(super) fn require_local(call: &Call) -> Result<(), Failure> {
    if call.is_local() {
        return Ok(());
    }
    Err(Failure::denied(
        format!("secrets stay on this machine, and Hermes's terminal backend is {}", call.backend),
        "The owner can set `terminal.backend: local`, or give that environment its own credentials.",
    ))
}

pub(super) fn as_text(bytes: &[u8]) -> Result<String, Failure> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|_| {
        Failure::usage(
            "a secret is not UTF-8 text, and Hermes's tools take nothing else",
            "Use it in a command instead.",
        )
    })
}
