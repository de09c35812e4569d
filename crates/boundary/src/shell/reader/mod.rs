//! Walks a script and the scripts inside it, collecting commands and rewriting placeholders.

mod commands;
mod inner;
mod walk;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::time::{Duration, Instant};

use tacita_scrub::Placeholder;
use tree_sitter::Node;

use super::quoting::{self, Edit};
use super::syntax::Syntax;
use super::{Program, ShellError, Step, variable};

/// How deep substitutions, wrappers and inner scripts may nest.
const MAX_DEPTH: usize = 32;
/// Recovering from syntax errors can take the parser more than linear time.
const TIME_LIMIT: Duration = Duration::from_secs(5);

/// What a script and its inner scripts do.
pub(super) struct Reader {
    pub(super) steps: Vec<Step>,
    pub(super) programs: Vec<Program>,
    /// The placeholders to rewrite. Any other is text.
    variables: HashMap<Placeholder, String>,
    deadline: Instant,
}

/// The reading of one script, which may be inside another.
struct Pass<'a> {
    reader: &'a mut Reader,
    script: &'a str,
    syntax: &'a Syntax,
    /// The placeholders not yet rewritten, by offset.
    pending: BTreeMap<usize, (Range<usize>, Placeholder)>,
    edits: Vec<Edit>,
    /// Redirections that the grammar hung on a whole list, by the id of the command they belong to.
    redirects: HashMap<usize, Vec<Node<'a>>>,
    /// The next command reads from a pipe.
    piped: bool,
    /// The tree may not be what the shell will see.
    doubtful: bool,
}

impl Reader {
    pub(super) fn new(placeholders: &[Placeholder]) -> Self {
        let numbered = placeholders.iter().cloned().zip((0..).map(variable));
        Self {
            steps: Vec::new(),
            programs: Vec::new(),
            variables: numbered.collect(),
            deadline: Instant::now() + TIME_LIMIT,
        }
    }

    /// Reads `script`, and returns it with variables in place of placeholders.
    pub(super) fn read(&mut self, script: &str) -> Result<String, ShellError> {
        self.read_at(script, 0)
    }

    fn read_at(&mut self, script: &str, depth: usize) -> Result<String, ShellError> {
        let syntax = Syntax::parse(script, self.deadline)?;
        let first = self.first_placeholder(script);
        let pending = self.placeholders(script).map(|found| (found.0.start, found)).collect();
        let mut pass = Pass {
            reader: self,
            script,
            syntax: &syntax,
            pending,
            edits: Vec::new(),
            redirects: HashMap::new(),
            piped: false,
            doubtful: false,
        };
        pass.walk(depth)?;

        let certain = !pass.doubtful && pass.pending.is_empty();
        match (quoting::apply(script, pass.edits).filter(|_| certain), first) {
            (Some(rewritten), _) => Ok(rewritten),
            (None, Some(placeholder)) => Err(ShellError::Unreadable(placeholder)),
            (None, None) => {
                self.programs.push(Program::Computed);
                Ok(script.to_owned())
            }
        }
    }

    fn placeholders(&self, text: &str) -> impl Iterator<Item = (Range<usize>, Placeholder)> {
        Placeholder::find_all(text.as_bytes())
            .filter(|(_, found)| self.variables.contains_key(found))
    }

    fn first_placeholder(&self, text: &str) -> Option<Placeholder> {
        self.placeholders(text).next().map(|(_, placeholder)| placeholder)
    }
}

impl<'a> Pass<'a> {
    fn source(&self, node: Node<'_>) -> &'a str {
        self.script.get(node.byte_range()).unwrap_or_default()
    }

    /// Takes on the rewriting of the placeholders that start in `span`.
    fn take(&mut self, span: Range<usize>) -> Vec<(Range<usize>, Placeholder)> {
        self.pending.extract_if(span, |_, _| true).map(|(_, found)| found).collect()
    }

    /// Replaces `span` if it holds placeholders. Otherwise it stays exactly as it was written.
    fn replace(&mut self, span: Range<usize>, text: String) {
        if !self.take(span.clone()).is_empty() {
            self.edits.push(Edit { span, text });
        }
    }
}
