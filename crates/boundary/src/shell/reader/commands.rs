//! Turns the nodes of one simple command into a [`Command`], and notes the programs it starts.

use std::mem;

use tree_sitter::Node;

use super::inner::MARKER;
use super::{MAX_DEPTH, Pass};
use crate::shell::syntax::children;
use crate::shell::wrappers::{Invocation, Starts, changes_programs};
use crate::shell::{Command, Program, Redirect, ShellError, Step, Word};

/// Builtins that start nothing and print none of their arguments.
const INERT: &[&str] = &[
    ":", "[", "break", "cd", "continue", "exit", "export", "false", "local", "return", "shift",
    "test", "true", "wait",
];

/// `eval`, and what the grammar takes for a program in `time { …; }` and its like.
const KEYWORDS: &[&str] = &["!", "do", "eval", "then", "{"];

impl<'a> Pass<'a> {
    /// Records a command, or redirections without one. Returns whether it evaluates its arguments.
    pub(super) fn command(
        &mut self,
        node: Option<Node<'a>>,
        redirects: Vec<Node<'a>>,
        depth: usize,
    ) -> Result<bool, ShellError> {
        if node.is_none() && redirects.is_empty() {
            return Ok(false);
        }
        let mut command = Command { piped: mem::take(&mut self.piped), ..Command::default() };
        let mut parts = node.map(children).unwrap_or_default();
        parts.extend(redirects);
        for part in parts {
            match part.kind() {
                "variable_assignment" => command.assignments.extend(self.assignment(part)),
                "file_redirect" => self.redirect(part, &mut command)?,
                "comment" => {}
                _ => self.push_word(part, &mut command.words),
            }
        }

        let invocations = command.invocations();
        if invocations.len() > MAX_DEPTH {
            return Err(ShellError::TooComplex);
        }
        let evaluates = invocations.iter().any(evaluates_arguments);
        let position = self.reader.steps.len();
        let mut input_is_script = false;
        for invocation in &invocations {
            self.reader.programs.extend(program(invocation));
            self.reader.programs.extend(invocation.is_steered().then_some(Program::Computed));
            match invocation.starts() {
                Starts::Nothing | Starts::Commands(_) => {}
                Starts::Script(words) => self.inner_script(words, invocation, depth)?,
                Starts::Input if let Some(input) = command.input() => {
                    input_is_script = true;
                    self.inner_script(std::slice::from_ref(input), invocation, depth)?;
                }
                Starts::Input | Starts::Unknown => self.reader.programs.push(Program::Computed),
            }
        }
        let texts = command.redirects.iter().rev().filter_map(|redirect| match redirect {
            Redirect::Text(text) => Some(text),
            Redirect::From(_) | Redirect::To(_) => None,
        });
        for text in texts.skip(usize::from(input_is_script)) {
            self.here_document(text, depth)?;
        }
        self.reader.steps.insert(position, Step::Run(command));
        Ok(evaluates)
    }

    /// Gives the redirections of a statement to its last command, as the shell does.
    pub(super) fn redirected(&mut self, node: Node<'a>, depth: usize) -> Result<(), ShellError> {
        let mut redirects = children(node);
        redirects.retain(|child| child.kind() == "file_redirect");
        let mut last = node.child_by_field_name("body");
        while let Some(statement) = last {
            last = match statement.kind() {
                "list" | "pipeline" | "negated_command" => children(statement).pop(),
                "redirected_statement" => statement.child_by_field_name("body"),
                "command" => {
                    self.redirects.entry(statement.id()).or_default().splice(..0, redirects);
                    return Ok(());
                }
                _ => None,
            };
        }
        self.command(None, redirects, depth).map(drop)
    }

    pub(super) fn assign(&mut self, node: Node<'_>) {
        let assignments = Vec::from_iter(self.assignment(node));
        self.reader.steps.push(Step::Run(Command { assignments, ..Command::default() }));
    }

    /// Records `for name in words` as one command, with `for` as its program.
    pub(super) fn loop_variable(&mut self, node: Node<'a>) {
        let parts = [
            Vec::from_iter(node.child(0)),
            self.fields(node, "variable"),
            self.fields(node, "value"),
        ];
        let words: Vec<Word> =
            parts.concat().into_iter().map(|part| Word::read(part, self.script)).collect();
        if words.get(1).is_some_and(|name| changes_programs(&name.text())) {
            self.reader.programs.push(Program::Computed);
        }
        self.reader.steps.push(Step::Run(Command { words, ..Command::default() }));
    }

    pub(super) fn fields(&self, node: Node<'a>, field: &str) -> Vec<Node<'a>> {
        node.children_by_field_name(field, &mut node.walk()).collect()
    }

    fn assignment(&self, node: Node<'_>) -> Option<(String, Word)> {
        let name = self.source(node.child_by_field_name("name")?).to_owned();
        let value = node.child_by_field_name("value").map(|value| Word::read(value, self.script));
        Some((name, value.unwrap_or_default()))
    }

    fn redirect(&mut self, node: Node<'a>, command: &mut Command) -> Result<(), ShellError> {
        let mut parts = children(node).into_iter().skip_while(|part| part.is_named());
        let Some(operator) = parts.next() else { return Ok(()) };
        let mut words = Vec::new();
        parts.for_each(|part| self.push_word(part, &mut words));
        // The grammar takes the arguments after a redirection for more targets.
        let mut words = words.into_iter();
        if !operator.kind().ends_with('-')
            && let Some(target) = words.next()
        {
            let document = self.syntax.here_documents.get(&operator.start_byte());
            command.redirects.push(match (document, operator.kind()) {
                (Some(document), _) => {
                    Redirect::Text(document.content(self.script, self.reader.deadline)?)
                }
                (None, "<") if self.script[operator.start_byte()..].starts_with("<<<") => {
                    Redirect::Text(target)
                }
                (None, "<" | "<&") => Redirect::From(target),
                (None, _) => Redirect::To(target),
            });
        }
        command.words.extend(words);
        Ok(())
    }

    fn push_word(&mut self, node: Node<'_>, words: &mut Vec<Word>) {
        let word = Word::read(node, self.script);
        // After `=~` the grammar reads a pattern, even past the end of the command.
        self.doubtful |=
            node.kind() == "regex" && self.source(node).contains([';', '|', '&', '\n', '(']);
        let gap = words.last().and_then(|last| self.script.get(last.span.end..word.span.start));
        match (words.last_mut(), gap.map(|gap| gap.replace("\\\n", ""))) {
            (Some(last), Some(gap)) if gap.is_empty() => last.join(word),
            (_, gap) => {
                self.doubtful |= gap.is_some_and(|gap| gap.contains('\n') && gap.trim().is_empty());
                words.push(word);
            }
        }
    }
}

fn program(invocation: &Invocation<'_>) -> Option<Program> {
    let stands_in = |name: &String| {
        name.contains("{{SECRET:")
            || name.contains(MARKER)
            || name.contains("{}")
            || KEYWORDS.contains(&name.as_str())
    };
    match invocation.program.literal().filter(|name| !stands_in(name)) {
        Some(name) if INERT.contains(&name.as_str()) => None,
        Some(name) if !invocation.program.is_pattern() => Some(Program::Named(name)),
        _ => Some(Program::Computed),
    }
}

fn evaluates_arguments(invocation: &Invocation<'_>) -> bool {
    let integer =
        |word: &Word| word.text().strip_prefix('-').is_some_and(|flags| flags.contains('i'));
    match invocation.name().as_str() {
        "let" => true,
        "declare" | "typeset" | "local" => invocation.arguments.iter().any(integer),
        _ => false,
    }
}
