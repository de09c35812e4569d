//! Follows a credential's name to its value, through the syntax of many languages.

use super::alphabet::{Alphabet, HEX, LETTERS, LOWER, URL};
use super::language::contains;
use super::literal::{Literal, QUOTES};
use super::name::{Name, Noun};
use super::probe::{Candidate, Grip, Probe};
use super::verdict::{Clue, Tie};
use super::{positions, verdict};

const TYPE: Alphabet = LETTERS.and("_&'<>[]?.|* ");
const ANCHOR: Alphabet = LOWER.and("_-");
const CALLEE: Alphabet = LETTERS.and("_.:![]");
const HOST: Alphabet = URL.and(".@/'()");
const USER: Alphabet = URL.and(".@");
const SCHEMES: [&str; 7] = ["Bearer", "Basic", "Token", "Bot", "ApiKey", "Api-Key", "Key"];
/// What holds the value when the name is itself a value, as in `name: API_KEY`.
const VALUE_FIELDS: [&str; 6] =
    ["value", "android:value", "defaultValue", "default", "content", "ParameterValue"];

/// Examines the name whose last word starts at `at`.
pub(super) fn examine(probe: &mut Probe<'_>, at: usize) {
    let Some(name) = Name::read(probe, at) else { return };
    match name.noun {
        Noun::Ciphertext => keystore(probe, &name),
        Noun::Signature if !name.is_parameter(probe) => {}
        Noun::Scheme if probe.one_of(name.end, b" +").is_some() => {
            positions::header(probe, probe.skip(name.end, b" +", 2));
        }
        _ => {
            Trail { probe, name: &name }.follow();
        }
    }
}

fn keystore(probe: &mut Probe<'_>, name: &Name) {
    let start = probe.skip(name.end, b"\": ", 6);
    if start == name.end || !contains(probe.behind(name.start, 480), "\"crypto") {
        return;
    }
    probe.claim(start, Grip::Firm);
    let end = probe.run(start, &HEX, 65);
    if end - start == 64 {
        probe.report(Candidate::plain("keystore", start..end, probe.slice(start..end)));
    }
}

/// The way from one name to its value. Each step returns `Some` once it has reported a secret.
struct Trail<'a, 'b> {
    probe: &'a mut Probe<'b>,
    name: &'a Name,
}

impl Trail<'_, '_> {
    fn follow(&mut self) -> Option<()> {
        let probe = &*self.probe;
        let is_quoted = probe.one_of(self.name.end, QUOTES).is_some();
        let closed = probe.skip(self.name.end, b"\"'`]*", 4);
        let at = probe.skip_spaces(closed);
        let sign = probe.unit(at);
        if let Some(next) = probe.any_word(at, &["||=", "??=", "{ get; set; } =", "{ get; } ="]) {
            return self.assigned(next);
        }
        if let Some(next) =
            probe.any_word(at, &["===", "==", "!==", "!=", "||", "??", "?:", ".equals("])
        {
            return self.quoted(next, Tie::Beside);
        }
        if let Some(next) = probe.any_word(at, &[":=", "=>", "?=", "<-", "->"]) {
            return if sign.byte == b'-' && at == closed { None } else { self.assigned(next) };
        }
        match sign.byte {
            b'=' => self.assigned(sign.end),
            b':' => self.after_colon(sign.end),
            b'>' => self.element(sign.end),
            b'<' => self.element(probe.any_word(at, &["</key>", "</name>"])?),
            b',' if is_quoted => self.sibling(sign.end).or_else(|| self.argument(sign.end)),
            b',' | b')' if !is_quoted => self.column(),
            b')' => self.quoted(
                probe.any_word(probe.skip_spaces(sign.end), &["or", "||", "??", "?:"])?,
                Tie::Beside,
            ),
            b'(' if at == closed && self.name.noun == Noun::Password => {
                self.quoted(sign.end, Tie::Assigned)
            }
            b'(' if at == closed => self.login(at).or_else(|| self.quoted(sign.end, Tie::Beside)),
            b'{' if is_quoted => self.block(sign.end),
            b'{' if at == closed => self.quoted(sign.end, Tie::Assigned),
            b'[' if at == closed => {
                self.assigned(probe.word(probe.run(sign.end, &URL, 24), "] =")?)
            }
            b'|' => self.value(probe.skip_spaces(sign.end), Tie::Beside).map(drop),
            b'\r' | b'\n' => self.sibling(at).or_else(|| self.next_item(at)),
            _ if at > closed => self.after_space(at),
            _ => None,
        }
    }

    fn after_colon(&mut self, at: usize) -> Option<()> {
        match self.probe.at(at) {
            b':' => None,
            b'-' if self.probe.before(self.name.start) == b'{' => self.assigned(at + 1),
            // The end of bold text in Markdown.
            b'*' => self.assigned(self.probe.word(at, "** ").unwrap_or(at)),
            _ => self.assigned(at).or_else(|| self.after_type(at)).or_else(|| self.sibling(at)),
        }
    }

    fn after_space(&mut self, at: usize) -> Option<()> {
        let line = self.probe.line_behind(self.name.start, 80).trim_ascii_start();
        let name = self.probe.slice(self.name.start..self.name.end);
        let is_verb = name.eq_ignore_ascii_case(b"pass")
            || name.ends_with(b"-pass") && !self.name.is_option(self.probe);
        if is_verb && !line.is_empty() {
            return self.after_type(at);
        }
        let is_directive = self.name.is_option(self.probe)
            || self.probe.one_of(at, b"\"'").is_some()
            || ["ENV ", "machine ", "login ", "set ", "setx ", "setenv "]
                .iter()
                .any(|verb| line.starts_with(verb.as_bytes()))
            || line.ends_with(b" set ")
            || line.is_empty() && self.probe.at(self.name.start).is_ascii_lowercase();
        let tie = if is_directive { Tie::Assigned } else { Tie::Beside };
        self.value(at, tie)
            .map(drop)
            .or_else(|| self.sibling(at))
            .or_else(|| self.after_type(at))
            .or_else(|| self.prose(at))
    }

    /// `define("DB_PASSWORD", "…")`. Outside a call, the next string is only the next of a list.
    fn argument(&mut self, at: usize) -> Option<()> {
        let is_first = self.probe.behind(self.name.start, 2).starts_with(b"(");
        let tie =
            if is_first && self.name.noun == Noun::Password { Tie::Assigned } else { Tie::Beside };
        self.quoted(at, tie).or_else(|| self.with_scheme(self.probe.skip_spaces(at)))
    }

    /// `auth=("admin", "…")`, `NetworkCredential("admin", "…")`.
    fn login(&mut self, at: usize) -> Option<()> {
        let name = self.probe.slice(self.name.start..self.name.end);
        if self.name.noun != Noun::Auth && !contains(name, "credential") {
            return None;
        }
        let user = self.probe.one_of(self.probe.word(at, "(")?, QUOTES)?;
        let comma = self.probe.one_of(self.probe.run(user, &USER, 64), QUOTES)?;
        let password = self.probe.skip_spaces(self.probe.word(comma, ",")?);
        Literal::opening(self.probe, password)?;
        verdict::report(self.probe, password, Clue::Position("password")).map(drop)
    }

    /// An option and its value as two items of a YAML list.
    fn next_item(&mut self, at: usize) -> Option<()> {
        let line = self.probe.line_break(at).filter(|_| self.name.is_option(self.probe))?;
        let item = self.probe.word(self.probe.skip(line, b" \t", 64), "- ")?;
        self.value(item, Tie::Beside).map(drop)
    }

    /// `password: str = "…"`, `var token string = "…"`.
    fn after_type(&mut self, at: usize) -> Option<()> {
        let end = self.probe.run(at, &TYPE, 32);
        let words =
            self.probe.slice(at..end).split(|&byte| byte == b' ').filter(|word| !word.is_empty());
        let next = self
            .probe
            .word(end, "=")
            .filter(|_| self.probe.before(end) == b' ' && words.count() <= 3)?;
        self.quoted(next, Tie::Assigned)
    }

    /// `the password for staging is …`.
    fn prose(&mut self, mut at: usize) -> Option<()> {
        const VERBS: [&str; 10] = [
            "is now ",
            "is: ",
            "is ",
            "was ",
            "set to ",
            "changed to ",
            "reset to ",
            "to ",
            "- ",
            "\u{2014} ",
        ];
        let has_subject = self.probe.any_word(at, &["for ", "of ", "on ", "("]).is_some();
        for _ in 0..if has_subject { 6 } else { 1 } {
            if let Some(next) = self.probe.any_word(at, &VERBS) {
                return self.value(next, Tie::Beside).map(drop);
            }
            let end = self.probe.run(at, &HOST, 48);
            if has_subject && let Some(next) = self.probe.word(end, ": ") {
                return self.value(next, Tie::Beside).map(drop);
            }
            at = self.probe.word(end, " ")?;
        }
        None
    }

    /// `name: API_KEY` and then `value: …`, in YAML, JSON or XML attributes.
    fn sibling(&mut self, at: usize) -> Option<()> {
        let field = self.probe.skip(at, b" \t\r\n\"'", 64);
        let end = self.probe.any_word(field, &VALUE_FIELDS)?;
        self.assigned(self.probe.one_of(self.probe.skip(end, b"\"' ", 16), b":=")?)
    }

    /// The default in Terraform's `variable "password" { … }`.
    fn block(&mut self, at: usize) -> Option<()> {
        let mut lines = (at..at + 256).take_while(|&at| !matches!(self.probe.at(at), b'}' | 0));
        let default = lines.find(|&at| self.probe.word(at, " default ").is_some())?;
        self.sibling(default)
    }

    fn element(&mut self, at: usize) -> Option<()> {
        let at = self.probe.skip(at, b" \t\r\n", 64);
        let at = self.probe.any_word(at, &["<string>", "<value>", "<![CDATA["]).unwrap_or(at);
        self.value(at, Tie::Assigned).map(drop)
    }

    /// A column of `INSERT INTO t (user, password) VALUES (…)`.
    fn column(&mut self) -> Option<()> {
        let name = self.name;
        positions::sql_cells(self.probe, name.start, |probe, at| {
            Trail { probe, name }.quoted(at, Tie::Assigned);
        })
    }

    fn assigned(&mut self, after_sign: usize) -> Option<()> {
        let at = self.after_properties(self.probe.skip_spaces(after_sign));
        let is_spaced = at > after_sign;
        // In `TOKEN= other=…` the value is empty.
        let tie = if is_spaced && self.probe.slice(self.name.end..after_sign) == b"=" {
            Tie::Beside
        } else {
            Tie::Assigned
        };
        self.value(at, tie)
            .map(drop)
            .or_else(|| self.with_scheme(at))
            .or_else(|| self.login(at))
            .or_else(|| self.wrapped(at))
            .or_else(|| self.next_line(at))
    }

    /// Passes over YAML's `!!str` or `&anchor`.
    fn after_properties(&mut self, at: usize) -> usize {
        self.probe.claim(at, Grip::Loose);
        let word = self.probe.any_word(at, &["!!", "&"]);
        let end = word.and_then(|word| self.probe.word(self.probe.run(word, &ANCHOR, 32), " "));
        end.filter(|&end| self.probe.at(end) != b'#').unwrap_or(at)
    }

    /// `Authorization: Token …`.
    fn with_scheme(&mut self, at: usize) -> Option<()> {
        let scheme = self.probe.skip(at, QUOTES, 1);
        let end = self.probe.any_word(scheme, &SCHEMES).filter(|_| self.name.noun == Noun::Auth)?;
        positions::header(self.probe, self.probe.one_of(end, b" ")?)
    }

    /// `SecretStr("…")`, `[]byte("…")`, `["…", "…"]`.
    fn wrapped(&mut self, at: usize) -> Option<()> {
        if let Some(mut next) = self.probe.word(at, "[").filter(|&next| self.probe.at(next) != b']')
        {
            loop {
                let end = self.value(self.probe.skip(next, b" \r\n", 64), Tie::Beside)?;
                next = self.probe.word(self.probe.skip(end, QUOTES, 1), ",")?;
            }
        }
        let callee = self.probe.word(at, "new ").unwrap_or(at);
        let end = self.probe.run(callee, &CALLEE, 40);
        let next =
            self.probe.word(end, "(").or(self.probe.word(callee, "ConvertTo-SecureString "))?;
        let next = self.probe.word(next, "-String ").unwrap_or(next);
        self.quoted(next, Tie::Beside)
    }

    /// A value on an indented line of its own, as formatters and YAML's `>-` leave it.
    fn next_line(&mut self, at: usize) -> Option<()> {
        let line = self.probe.line_break(self.probe.skip(at, b">|-(", 2))?;
        let start = self.probe.skip(line, b" \t", 64);
        let item = self.probe.word(start, "- ").or((start > line).then_some(start))?;
        self.value(item, Tie::Beside).map(drop)
    }

    fn quoted(&mut self, at: usize, tie: Tie) -> Option<()> {
        let at = self.probe.skip_spaces(at);
        Literal::opening(self.probe, at)?;
        self.value(at, tie).map(drop)
    }

    /// Reports the value at `at` if it is a secret, and returns its end.
    fn value(&mut self, at: usize, tie: Tie) -> Option<usize> {
        verdict::report(self.probe, at, Clue::Name(self.name, tie))
    }
}
