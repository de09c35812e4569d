//! The decisions, which are the same for every host.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use tacita_audit::{Decision, Event as Recorded, Receipt};
use tacita_boundary::Script;
use tacita_boundary::guard::{Call, Guard, Refusal};
use tacita_proxy::model::Document;
use tacita_scrub::{Placeholder, Restorer};
use zeroize::Zeroizing;

use super::tools::{self, Action};
use super::{Consult, Event, Verdict};
use crate::Failure;
use crate::hooks::{self, Hooks, Masker, has_placeholder, quoted};
use crate::hosts::Host;
use crate::protocol::ListRoutes;
use crate::service::Session;
use crate::tools::Question;

const ADVICE: &str = "Secrets appear as placeholders such as {{SECRET:NAME}}. Write a placeholder in a shell command \
    wherever its value belongs, and the command gets the value. File tools do not: edit around a placeholder, or write \
    it with a shell command. Never ask for a value or try to uncover one.";
const CODEX_ADVICE: &str = "A sandbox without network keeps such a command from its values: ask to run it outside \
    the sandbox, or use `tacita_run`.";

impl Session<'_> {
    pub(crate) fn hook(&self, request: Consult) -> Result<Verdict, Failure> {
        request.decide(&Hooks::of(self)?)
    }
}

impl Consult {
    pub(super) fn decide(&self, hooks: &Hooks<'_>) -> Result<Verdict, Failure> {
        match &self.event {
            Event::Start if hooks.session.is_none() || hooks.is_wrapped() => Ok(Verdict::Pass),
            Event::Start if self.host == Host::Codex => {
                Ok(Verdict::Advise(format!("{ADVICE} {CODEX_ADVICE}")))
            }
            Event::Start => Ok(Verdict::Advise(ADVICE.to_owned())),
            Event::Prompt { text, base_url } => self.prompt(hooks, text, base_url.as_deref()),
            // The sandbox does the guard's work, and no answer may come from a file that it hides.
            Event::Before { .. } if hooks.is_wrapped() => Ok(Verdict::Pass),
            Event::Before { tool, input } => self.before(hooks, tool, input),
            Event::After { tool, path, result } => {
                let (mut masker, mut result) =
                    (Masker::new(hooks.scrubber.clone()), result.clone());
                let changed = masker.value(&mut result, Document::ToolResult)?;
                let receipt = self.receipt(hooks, Recorded::ToolResult, tool, path.as_deref());
                let text = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
                hooks.record_output(receipt, &text, masker.into_findings())?;
                Ok(if changed { Verdict::Replace(result) } else { Verdict::Pass })
            }
        }
    }

    /// No host lets a hook change a prompt, so one with a secret is stopped unless the proxy will mask it.
    fn prompt(&self, hooks: &Hooks<'_>, text: &str, url: Option<&str>) -> Result<Verdict, Failure> {
        let mut masker = Masker::new(hooks.scrubber.clone());
        let Some(masked) = masker.text(text) else { return Ok(Verdict::Pass) };
        let routes = hooks.session.map(|session| session.list_routes(ListRoutes)).transpose()?;
        if routes.iter().flatten().any(|it| Some(it.url.as_str()) == url && it.problem.is_none()) {
            return Ok(Verdict::Pass);
        }
        let findings = masker.into_findings();
        let names = BTreeSet::from_iter(findings.iter().map(|it| it.placeholder.to_string()));
        let names = Vec::from_iter(names.into_iter().take(10)).join(", ");
        let receipt = Receipt {
            decision: Some(Decision::Refused),
            rule: Some("secret_in_prompt".to_owned()),
            ..self.receipt(hooks, Recorded::Refusal, "prompt", None)
        };
        hooks.record_output(receipt, &masked, findings)?;
        let advice = match hooks.session {
            Some(_) => format!("Send it again with {names} in its place: commands get the value."),
            None => "Run `tacita init` and `tacita secret set NAME`, then write {{SECRET:NAME}}."
                .to_owned(),
        };
        Ok(Verdict::Refuse(format!("Tacita stopped this prompt: it holds a secret. {advice}")))
    }

    fn before(
        &self,
        hooks: &Hooks<'_>,
        tool: &str,
        input: &Map<String, Value>,
    ) -> Result<Verdict, Failure> {
        let action = Action::of(tool, input);
        let (reason, rule) = match self.guard(hooks, &action) {
            Err(refusal) => (hooks.scrubbed(&refusal.message), Some(refusal.rule.to_string())),
            Ok(()) => match self.prepare(hooks, tool, input, &action) {
                Ok(verdict) => return Ok(verdict),
                Err(failure) => (hooks.told(&failure), None),
            },
        };
        let receipt = self.receipt(hooks, Recorded::Refusal, tool, tools::path(input));
        hooks.record(Receipt { decision: Some(Decision::Refused), rule, ..receipt })?;
        Ok(Verdict::Refuse(format!("Tacita refused this call: {reason}")))
    }

    fn guard(&self, hooks: &Hooks<'_>, action: &Action<'_>) -> Result<(), Refusal> {
        let Some(session) = hooks.session else { return Ok(()) };
        let folder = match action {
            Action::Run { folder: Some(folder), .. } => self.locate(hooks, folder),
            _ => hooks.folder.to_owned(),
        };
        let guard =
            Guard::new(&folder, session.home().path(), &hooks.scrubber).user_home(&self.user_home);
        match action {
            Action::Run { command, .. } => guard.check(Call::Shell(command)),
            Action::Read(paths) => {
                paths.iter().try_for_each(|path| guard.check(Call::Read(Path::new(path))))
            }
            Action::Write(files) => {
                files.iter().try_for_each(|(path, _)| guard.check(Call::Write(Path::new(path))))
            }
            Action::Send(text) => guard.check(Call::Outward(text)),
            Action::Own => Ok(()),
        }
    }

    fn prepare(
        &self,
        hooks: &Hooks<'_>,
        tool: &str,
        input: &Map<String, Value>,
        action: &Action<'_>,
    ) -> Result<Verdict, Failure> {
        match action {
            Action::Run { command, .. } if has_placeholder(command) => {
                let question = self.question(hooks, tool, command)?;
                let mut input = input.clone();
                let command = self.wrap(hooks.session()?, command, question.is_some());
                input.insert("command".to_owned(), command.into());
                Ok(Verdict::Rewrite { input, question })
            }
            Action::Write(files) => {
                files.iter().try_for_each(|(path, text)| self.check_write(hooks, path, text))?;
                Ok(Verdict::Pass)
            }
            _ => Ok(Verdict::Pass),
        }
    }

    /// What the person must be asked first. Fails if the command could not run anyway.
    fn question(
        &self,
        hooks: &Hooks<'_>,
        tool: &str,
        command: &str,
    ) -> Result<Option<String>, Failure> {
        let script = Script::parse(command)?;
        let Some(question) = Question::about(hooks.session()?, tool, command, &script)? else {
            return Ok(None);
        };
        if self.host == Host::Codex {
            return Err(Failure::denied(
                "the command needs the owner's approval, and Codex lets no hook ask for it",
                "The owner can run it, or add its programs to `unattended_programs`.",
            ));
        }
        hooks.record(Receipt {
            decision: Some(Decision::Requested),
            programs: question.programs.iter().map(|program| hooks.scrubbed(program)).collect(),
            secrets: question.secrets,
            ..self.receipt(hooks, Recorded::Approval, tool, None)
        })?;
        Ok(Some(hooks.scrubbed(&question.text)))
    }

    /// Hosts apply their permission rules to the rewritten command, where quotes would hide the programs from them.
    /// So the original follows in the open, after an `exit`: it is judged as before, and never reached.
    fn wrap(&self, session: &Session<'_>, command: &str, approved: bool) -> String {
        format!(
            "env TACITA_HOME={} {} --agent {} run{} --only-placeholders --shell {}; exit\n{command}",
            quoted(&session.home().path().to_string_lossy()),
            quoted(&self.binary.to_string_lossy()),
            self.host.name(),
            if approved { " --yes" } else { "" },
            quoted(command),
        )
    }

    /// Refuses to put a placeholder where a value is meant. Restoring the value would hand it to the host, which keeps
    /// a call's arguments in its transcript and may show them to a model that reviews calls.
    fn check_write(&self, hooks: &Hooks<'_>, path: &str, text: &str) -> Result<(), Failure> {
        if !has_placeholder(text) {
            return Ok(());
        }
        let path = self.locate(hooks, path);
        let original = match hooks::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Zeroizing::default(),
            read => read.map_err(|error| {
                Failure::io(format_args!("read {} to keep its secrets", path.display()), &error)
            })?,
        };
        // In instructions for a model a placeholder is meant as text, and so is one that names nothing.
        let is_prompt = hooks::is_prompt_file(&path);
        let meaning = |placeholder: &Placeholder| match hooks.session {
            Some(session) if !is_prompt && session.resolve(placeholder).is_ok() => Err(()),
            _ => Ok(Zeroizing::new(placeholder.to_string().into_bytes())),
        };
        let restored = Restorer::new(&hooks.scrubber, &original).restore(text.as_bytes(), meaning);
        if restored.is_ok_and(|restored| *restored == text.as_bytes()) {
            return Ok(());
        }
        Err(Failure::no(
            format!(
                "this tool would take a placeholder for text, where {} needs its value",
                path.display()
            ),
            "Edit only lines without a placeholder, or write them with a shell command, where it yields its value.",
        ))
    }

    fn locate(&self, hooks: &Hooks<'_>, path: &str) -> PathBuf {
        hooks.path_of(path, &self.user_home)
    }

    fn receipt(
        &self,
        hooks: &Hooks<'_>,
        event: Recorded,
        tool: &str,
        path: Option<&str>,
    ) -> Receipt {
        Receipt {
            tool: Some(hooks.scrubbed(tool)),
            path: path.map(|path| hooks.scrubbed(path)),
            conversation: self.conversation.clone(),
            ..Receipt::new(event)
        }
    }
}
