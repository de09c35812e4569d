//! Secrets that are known by where they stand: in URLs, headers, commands and SQL.

use super::alphabet::{Alphabet, URL};
use super::language::{self, contains};
use super::literal::{Literal, QUOTES, TOKEN};
use super::probe::{Candidate, Grip, Probe};
use super::verdict::{self, Clue};
use super::{Threshold, encoded, lookalike};
use crate::Form;

const USER: Alphabet = URL.and(".%+@$~{}");
const COLUMNS: Alphabet = URL.and(", `\"\n\r");
const LONGEST_URL_PASSWORD: usize = 2048;
const MOST_ROWS: usize = 64;

/// Programs, and the option with which each takes a password.
const PASSWORD_OPTIONS: [(&str, &str); 7] = [
    ("mysql", " -p"),
    ("mariadb", " -p"),
    ("sshpass", " -p"),
    ("mongo", " -p "),
    (" login ", " -p "),
    ("sqlcmd", " -p "),
    ("redis-cli", " -a "),
];

/// Examines the URL whose `://` is at `at`.
pub(super) fn url_password(probe: &mut Probe<'_>, at: usize) {
    let is_encoded = probe.at(at) == b'%';
    let user = probe.skip(at, b":/", 3);
    let user_end = if is_encoded { probe.run(user, &URL, 64) } else { probe.run(user, &USER, 64) };
    let Some(start) = probe.one_of(user_end, b":") else { return };

    probe.claim(start, Grip::Loose);
    let (mut next, mut end) = (start, None);
    while next - start < LONGEST_URL_PASSWORD {
        let unit = probe.unit(next);
        match unit.byte {
            _ if unit.form == Form::Url && !is_encoded => {}
            b'@' => end = Some(next),
            b'/' | b'?' | b',' if end.is_some() => break,
            // A port, or a second URL.
            b'/' if probe.slice(start..next).iter().all(u8::is_ascii_digit)
                || probe.before(next) == b':' =>
            {
                break;
            }
            ..=b' ' | b'"' | b'\'' | b'`' => break,
            _ => {}
        }
        next = unit.end;
    }
    if next - start > 5 {
        probe.tighten();
    }
    let Some(end) = end else { return };
    let (value, form) = probe.unescape(start..end, &[Form::Url, Form::Json]);
    if verdict::is_password(&value) {
        let strong = language::is_strong(&value);
        probe.report(Candidate {
            span: start..end,
            kind: "url_password".into(),
            value,
            form,
            strong,
        });
    }
}

/// Examines what follows a scheme such as `Bearer`.
pub(super) fn header(probe: &mut Probe<'_>, at: usize) -> Option<()> {
    let span = Literal::read(probe, at, false)?.span;
    let (value, form) = probe.unescape(span.clone(), &[Form::Url, Form::Json]);
    let is_token = || {
        value.len() >= 12
            && value.iter().all(|&byte| TOKEN.has(byte) || b":|".contains(&byte))
            && language::randomness(&value) >= f32::from(Threshold::default().0)
            && !lookalike::is_lookalike(&value)
    };
    let is_made_up_login = || {
        encoded::decode(&value).is_some_and(|text| encoded::is_text(&text) && text.contains(&b':'))
    };
    let kind = match verdict::is_encoded_login(&value) {
        true => "basic_auth",
        false if is_token() && !is_made_up_login() => "bearer",
        false => return None,
    };
    probe.report(Candidate {
        span,
        kind: kind.into(),
        strong: language::is_strong(&value),
        value,
        form,
    });
    Some(())
}

/// Examines the short option, or the `--user`, at `at`.
pub(super) fn option(probe: &mut Probe<'_>, at: usize) {
    if let Some(next) = probe.any_word(at, &[" -u", "--user"]) {
        if contains(probe.behind(at, 400), "curl") {
            login(probe, probe.skip(next, b" =", 2));
        }
        return;
    }
    let command = probe.line_behind(at, 160);
    let known = PASSWORD_OPTIONS.iter().filter(|(program, _)| contains(command, program));
    if let Some(next) = known.filter_map(|(_, option)| probe.word(at, option)).next() {
        verdict::report(probe, probe.skip_spaces(next), Clue::Position("password"));
    }
}

/// `user:password`, or a key in the place of the user.
fn login(probe: &mut Probe<'_>, at: usize) {
    let user = probe.skip(at, QUOTES, 1);
    probe.claim(user, Grip::Loose);
    let colon = probe.run(user, &USER, 128);
    let Some(password) = probe.word(colon, ":") else { return };
    if verdict::report(probe, password, Clue::Position("password")).is_none() {
        let key = probe.slice(user..colon);
        if language::is_strong(key)
            && !lookalike::is_lookalike(key)
            && !TOKEN.has(probe.at(password))
        {
            probe.report(Candidate::plain("key", user..colon, key));
        }
    }
}

/// Examines the `IDENTIFIED` at `at`.
pub(super) fn sql_user(probe: &mut Probe<'_>, at: usize) {
    let mut next = probe.skip_spaces(at + "identified".len());
    if let Some(plugin) = probe.word(next, "with ") {
        next = probe.skip_spaces(probe.run(plugin, &URL, 32));
    }
    let is_sql = probe.at(at) == b'I' || contains(probe.line_behind(at, 120), "user ");
    if is_sql && let Some(password) = probe.word(next, "by ") {
        verdict::report(probe, password, Clue::Position("password"));
    }
}

/// Calls `visit` with the start of each cell that an `INSERT` gives the column named at `column`.
pub(super) fn sql_cells(
    probe: &mut Probe<'_>,
    column: usize,
    visit: impl Fn(&mut Probe<'_>, usize),
) -> Option<()> {
    let list = probe.run_back(column, &COLUMNS, 256);
    if probe.before(list) != b'(' || !contains(probe.behind(list, 64), "into ") {
        return None;
    }
    let index = probe.slice(list..column).iter().filter(|&&byte| byte == b',').count();
    let list_end = probe.word(probe.run(column, &COLUMNS, 256), ")")?;
    let skip_blanks = |probe: &Probe<'_>, at| probe.skip(at, b" \t\r\n", 32);
    let mut at = probe.word(skip_blanks(probe, list_end), "values")?;
    for _ in 0..MOST_ROWS {
        at = probe.word(skip_blanks(probe, at), "(")?;
        for cell in 0.. {
            if cell == index {
                visit(probe, skip_blanks(probe, at));
            }
            at = cell_end(probe, at)? + 1;
            if probe.before(at) == b')' {
                break;
            }
        }
        at = probe.word(at, ",")?;
    }
    None
}

/// The position of the comma or bracket that ends the cell at `start`.
fn cell_end(probe: &Probe<'_>, start: usize) -> Option<usize> {
    let (mut depth, mut is_quoted) = (0, false);
    for at in start..start + 256 {
        match probe.at(at) {
            0 => break,
            b'\'' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b',' | b')' if depth == 0 => return Some(at),
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}
