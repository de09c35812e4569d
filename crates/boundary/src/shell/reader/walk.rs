//! Visits each node knowing how the shell would treat text there.

use std::time::Instant;

use tree_sitter::Node;

use super::{MAX_DEPTH, Pass};
use crate::shell::quoting::{self, Quoting};
use crate::shell::syntax::children;
use crate::shell::wrappers::changes_programs;
use crate::shell::{Program, ShellError, Step};

const NUMERIC_TESTS: &[&str] = &["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"];

#[derive(Clone, Copy)]
struct Context {
    quoting: Quoting,
    /// The shell evaluates the text here as arithmetic.
    evaluated: bool,
    /// An assignment here belongs to a command, and is no statement of its own.
    in_command: bool,
    depth: usize,
}

impl Context {
    fn statements(depth: usize) -> Self {
        Self { quoting: Quoting::Bare, evaluated: false, in_command: false, depth }
    }
}

/// A list of work and not recursion, because `a && b && …` is as deep as it is long.
enum Work<'a> {
    Visit(Node<'a>, Context),
    Leave,
}

impl<'a> Pass<'a> {
    pub(super) fn walk(&mut self, depth: usize) -> Result<(), ShellError> {
        let mut work = vec![Work::Visit(self.syntax.tree.root_node(), Context::statements(depth))];
        while let Some(next) = work.pop() {
            match next {
                Work::Leave => self.reader.steps.push(Step::Leave),
                Work::Visit(node, context) => self.visit(node, context, &mut work)?,
            }
        }
        Ok(())
    }

    fn visit(
        &mut self,
        node: Node<'a>,
        mut context: Context,
        work: &mut Vec<Work<'a>>,
    ) -> Result<(), ShellError> {
        if context.depth > MAX_DEPTH || Instant::now() > self.reader.deadline {
            return Err(ShellError::TooComplex);
        }
        self.doubtful |= node.is_error() || node.is_missing();
        let children = children(node);
        let opening = children.first().map_or("", |child| child.kind());
        match node.kind() {
            "command_substitution" if opening.ends_with('`') => {
                return self.backticks(node, context.quoting, context.depth);
            }
            "command_substitution" | "process_substitution" | "subshell" => {
                self.reader.steps.push(Step::Enter);
                work.push(Work::Leave);
                context = Context::statements(context.depth + 1);
                // `$(< file)`
                self.command(None, self.fields(node, "redirect"), context.depth)?;
            }
            "command" | "declaration_command" => {
                let redirects = self.redirects.remove(&node.id()).unwrap_or_default();
                context.evaluated = self.command(Some(node), redirects, context.depth)?;
                context.in_command = true;
            }
            "redirected_statement" | "function_definition" => {
                self.redirected(node, context.depth)?
            }
            "for_statement" => self.loop_variable(node),
            "variable_assignment" => {
                let name = node.child_by_field_name("name").map_or("", |name| self.source(name));
                if changes_programs(name) {
                    self.reader.programs.push(Program::Computed);
                }
                if !context.in_command && !context.evaluated {
                    self.assign(node);
                }
            }
            "|" | "|&" => self.piped = !context.evaluated,
            "string" => context.quoting = Quoting::Double,
            "expansion" => context.depth += 1,
            "arithmetic_expansion" | "subscript" | "c_style_for_statement" => {
                context.evaluated = true
            }
            "compound_statement" | "do_group" => context.evaluated = opening == "((",
            "binary_expression" | "unary_expression" => {
                let operator = node.child_by_field_name("operator").map(|found| self.source(found));
                context.evaluated |= operator.is_some_and(|found| NUMERIC_TESTS.contains(&found));
            }
            "comment" => _ = self.take(node.byte_range()),
            _ if children.is_empty() => self.leaf(node, context)?,
            _ => {}
        }
        if node.kind() == "expansion" {
            context = operand_context(&children, context);
        }
        work.extend(children.into_iter().rev().map(|child| Work::Visit(child, context)));
        Ok(())
    }

    fn leaf(&mut self, node: Node<'_>, context: Context) -> Result<(), ShellError> {
        let masked = self.syntax.masked.get(node.byte_range()).unwrap_or_default();
        let quoting = match (node.kind(), context.quoting) {
            ("raw_string", Quoting::Bare) => Quoting::Single,
            ("ansi_c_string", _) => Quoting::AnsiC,
            (_, outer) => outer,
        };
        // The grammar leaves some patterns and default values in one piece.
        let substitutes = masked.contains(&b'`') || masked.windows(2).any(|pair| pair == b"$(");
        let expands = matches!(quoting, Quoting::Bare | Quoting::Double);
        self.doubtful |= node.is_named() && expands && substitutes;

        for (span, placeholder) in self.take(node.byte_range()) {
            if context.evaluated {
                return Err(ShellError::Evaluated(placeholder));
            }
            let quoting = match node.kind() {
                "regex" | "extglob_pattern" => {
                    quoting_after(&masked[..span.start - node.start_byte()])
                }
                _ => quoting,
            };
            let variable = &self.reader.variables[&placeholder];
            self.edits.push(quoting::reference(self.script, span, quoting, variable));
        }
        Ok(())
    }
}

/// How the shell treats what follows the operator in `${name…}`.
fn operand_context(children: &[Node<'_>], context: Context) -> Context {
    let operator = children.iter().skip_while(|child| !child.is_named()).nth(1);
    match operator.map_or("", |operator| operator.kind()) {
        ":" => Context { evaluated: true, ..context },
        "-" | ":-" | "=" | ":=" | "+" | ":+" => context,
        // In a pattern, single quotes quote even between double ones.
        _ => Context { quoting: Quoting::Bare, ..context },
    }
}

fn quoting_after(text: &[u8]) -> Quoting {
    text.iter().fold(Quoting::Bare, |quoting, byte| match (quoting, byte) {
        (Quoting::Bare, b'\'') => Quoting::Single,
        (Quoting::Bare, b'"') => Quoting::Double,
        (Quoting::Single, b'\'') | (Quoting::Double, b'"') => Quoting::Bare,
        _ => quoting,
    })
}
