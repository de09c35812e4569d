//! The `.env` syntax of python-dotenv, which is what Hermes loads the file with.

use zeroize::Zeroizing;

use super::{ImportError, LineFault, Variable, is_name};

pub(super) fn parse(text: &str) -> Result<Vec<Variable>, ImportError> {
    let mut variables = Vec::new();
    let mut cursor = Cursor { rest: text };
    let mut line = 1;
    while !cursor.rest.is_empty() {
        let before = cursor.rest;
        if let Some((name, value)) = cursor.statement().map_err(|fault| fault.at(line))? {
            variables.push(Variable::new(name, &value, line));
        }
        line += before[..before.len() - cursor.rest.len()].matches('\n').count();
    }
    Ok(variables)
}

struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    /// Reads one line, or several if a quoted value spans them. Blank lines, comments and a name
    /// without `=` set nothing.
    fn statement(&mut self) -> Result<Option<(&'a str, Zeroizing<String>)>, LineFault> {
        if self.end_line() {
            return Ok(None);
        }
        let name = self.name();
        self.take_while(is_blank);
        if !self.eat('=') {
            let name_alone = is_name(name) && self.end_line();
            return if name_alone { Ok(None) } else { Err(LineFault::NotAssignment) };
        }
        if !is_name(name) {
            return Err(LineFault::BadName);
        }
        let value = self.value()?;
        if self.end_line() { Ok(Some((name, value))) } else { Err(LineFault::TextAfterQuote) }
    }

    fn name(&mut self) -> &'a str {
        if let Some(after) = self.rest.strip_prefix("export")
            && after.starts_with(is_blank)
        {
            self.rest = after.trim_start_matches(is_blank);
        }
        let name = self.take_while(|c| !c.is_whitespace() && c != '=' && c != '#');
        name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')).unwrap_or(name)
    }

    fn value(&mut self) -> Result<Zeroizing<String>, LineFault> {
        let after_equals = self.rest;
        self.take_while(is_blank);
        if self.eat('"') {
            return self.quoted('"', unescape_in_double_quotes);
        }
        if self.eat('\'') {
            return self.quoted('\'', |c| matches!(c, '\\' | '\'').then_some(c));
        }
        // The blanks matter here: `K= #a` is a comment, and `K=#a` is a value.
        self.rest = after_equals;
        let line = self.take_while(|c| c != '\n');
        let comment = line.match_indices('#').find(|&(at, _)| line[..at].ends_with(is_blank));
        Ok(Zeroizing::new(comment.map_or(line, |(at, _)| &line[..at]).trim().to_owned()))
    }

    fn quoted(
        &mut self,
        quote: char,
        unescape: impl Fn(char) -> Option<char>,
    ) -> Result<Zeroizing<String>, LineFault> {
        let mut escaped = false;
        let written = self.take_while(|c| {
            let inside = escaped || c != quote;
            escaped = !escaped && c == '\\';
            inside
        });
        if !self.eat(quote) {
            return Err(LineFault::UnclosedQuote);
        }
        let mut value = Zeroizing::new(String::with_capacity(written.len()));
        let mut chars = written.chars().peekable();
        while let Some(c) = chars.next() {
            let meant = chars.peek().filter(|_| c == '\\').and_then(|&next| unescape(next));
            if meant.is_some() {
                chars.next();
            }
            value.push(meant.unwrap_or(c));
        }
        Ok(value)
    }

    /// Passes blanks and a comment, and says whether the line ended there.
    fn end_line(&mut self) -> bool {
        self.take_while(is_blank);
        if self.eat('#') {
            self.take_while(|c| c != '\n');
        }
        self.eat('\n') || self.rest.is_empty()
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, mut accept: impl FnMut(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !accept(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n'
}

fn unescape_in_double_quotes(c: char) -> Option<char> {
    Some(match c {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\\' | '"' | '\'' => c,
        _ => return None,
    })
}
