//! Finds the secrets inside a value: a URL's password, the long fields of JSON, the short last line of a PEM key.

use std::ops::Range;

use memchr::memmem;
use zeroize::Zeroizing;

use super::guessable::{STRONG, is_word, unguessable};
use crate::Form;
use crate::find::{GRAM, unescape};
use crate::window::Secret;

/// A value with more parts than this is left to the search for fragments.
const MAX_PARTS: usize = 256;
/// A longer line is found as a fragment.
const MAX_LINE: usize = 20;

#[derive(Default)]
pub(super) struct Parts {
    pub(super) secrets: Vec<(Form, Secret)>,
    /// What surrounds `secrets` is syntax, names and addresses, and counts only as part of the whole value.
    pub(super) rest_is_public: bool,
}

/// Takes apart a stored value, or a `form` that came out of one.
pub(super) fn take_apart(value: &[u8], form: Form) -> Parts {
    let structured = match form {
        Form::Plain => json(value).or_else(|| url(value)).or_else(|| connection_string(value)),
        Form::Part => url(value),
        _ => return Parts::default(),
    };
    match structured {
        Some(secrets) if secrets.len() <= MAX_PARTS && !secrets.is_empty() => {
            Parts { secrets, rest_is_public: true }
        }
        _ => Parts { secrets: short_lines(value), rest_is_public: false },
    }
}

/// The password in a URL or a connection string, as it is written there.
pub(crate) fn password(value: &[u8]) -> Option<&[u8]> {
    let named = |settings| {
        pairs(settings).find(|(name, _)| names_password(name)).map(|(_, password)| password)
    };
    match Url::parse(value) {
        Some(url) => url.password.or_else(|| named(url.query)),
        None => named(value),
    }
}

struct Url<'a> {
    scheme: &'a [u8],
    user: &'a [u8],
    password: Option<&'a [u8]>,
    host: &'a [u8],
    path: &'a [u8],
    query: &'a [u8],
}

impl<'a> Url<'a> {
    fn parse(value: &'a [u8]) -> Option<Self> {
        let colon = memmem::find(value, b"://")?;
        let (scheme, rest) = (&value[..colon], &value[colon + 3..]);
        if !scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.:".contains(byte))
            || rest.contains(&b'\n')
        {
            return None;
        }
        // People leave `@`, `/` and `#` in a password unescaped, so the login ends at the last `@` before the query.
        let first_at = memchr::memchr(b'@', rest).unwrap_or(0);
        let query =
            memchr::memchr(b'?', &rest[first_at..]).map_or(rest.len(), |mark| first_at + mark);
        let (login, address) = match memchr::memrchr(b'@', &rest[..query]) {
            Some(at) if !is_host_and_path(&rest[..at]) => (&rest[..at], &rest[at + 1..]),
            _ => (&rest[..0], rest),
        };
        let (user, password) = split_once(login, b":");
        let (location, query) = split_once(address, b"?#;");
        let (host, path) = split_once(location, b"/");
        Some(Self {
            scheme,
            user,
            password: (!password.is_empty()).then_some(password),
            host,
            path,
            query,
        })
    }
}

/// Whether what precedes an `@` is `host/…` or `host:443/…` rather than a login.
fn is_host_and_path(text: &[u8]) -> bool {
    let (authority, _) = split_once(text, b"/?");
    let (host, port) = split_once(authority, b":");
    authority.len() < text.len()
        && (host.len() == authority.len()
            || (port.len() >= 2 && port.iter().all(u8::is_ascii_digit)))
}

fn url(value: &[u8]) -> Option<Vec<(Form, Secret)>> {
    let url = Url::parse(value)?;
    // Masking the `postgres` of `postgres://postgres:postgres@db` everywhere would only give it away.
    let public = [url.scheme, url.user, split_once(url.host, b":").0];
    let password =
        url.password.filter(|password| password.len() >= 4 && !public.contains(password));
    let tokens = url
        .path
        .split(|&byte| byte == b'/')
        .chain([url.user])
        .filter(|token| is_random(token, STRONG));
    let written = (password.map(|password| (Form::Password, password)).into_iter())
        .chain(tokens.map(|token| (Form::Part, token)))
        .chain(secret_settings(url.query));

    let mut secrets = Vec::new();
    for (form, bytes) in written {
        secrets.push((form, Zeroizing::new(bytes.to_vec())));
        let decoded = unescape(bytes, b'%');
        if *decoded != bytes {
            secrets.push((form, decoded));
        }
    }
    Some(secrets)
}

/// `Server=db;Password=…` or `host=db password=…`.
fn connection_string(value: &[u8]) -> Option<Vec<(Form, Secret)>> {
    let named = || pairs(value).filter(|(name, _)| !name.is_empty());
    (named().nth(1).is_some() && named().any(|(name, _)| names_secret(name))).then(|| {
        secret_settings(value).map(|(form, bytes)| (form, Zeroizing::new(bytes.to_vec()))).collect()
    })
}

fn secret_settings(settings: &[u8]) -> impl Iterator<Item = (Form, &[u8])> {
    pairs(settings).filter_map(|(name, value)| match names_password(name) {
        true => (value.len() >= 4).then_some((Form::Password, value)),
        false => is_random(value, if names_secret(name) { 8 } else { STRONG })
            .then_some((Form::Part, value)),
    })
}

/// Settings as names and values, without quotes. The name is empty where there is none.
fn pairs(settings: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let separator =
        [b'\n', b';', b' '].into_iter().find(|byte| settings.contains(byte)).unwrap_or(b'&');
    let mut rest = settings;
    std::iter::from_fn(move || {
        rest = Some(rest.trim_ascii_start()).filter(|rest| !rest.is_empty())?;
        let in_name = |&&byte: &&u8| {
            byte != separator && (byte.is_ascii_alphanumeric() || b"_-. ".contains(&byte))
        };
        let (name, text) = match rest.split_at(rest.iter().take(32).take_while(in_name).count()) {
            (name, [b'=', text @ ..]) if text.first().is_some_and(|&byte| byte != b'=') => {
                (name, text)
            }
            _ => (&rest[..0], rest),
        };
        let value;
        (value, rest) = match text {
            [quote @ (b'"' | b'\''), quoted @ ..] if quoted.contains(quote) => {
                split_once(quoted, &[*quote])
            }
            _ => split_once(text, &[separator]),
        };
        Some((name.trim_ascii(), value.trim_ascii()))
    })
}

/// The strings of a JSON document that are random, or are named as secrets.
fn json(value: &[u8]) -> Option<Vec<(Form, Secret)>> {
    let [b'{' | b'[', body @ .., b'}' | b']'] = value.trim_ascii() else { return None };
    let (mut secrets, mut name, mut rest) = (Vec::new(), &body[..0], body);
    loop {
        let (between, quoted) = split_once(rest, b"\"");
        if !between.iter().all(|byte| b"{}[]:,+-.0123456789Eaeflnrstu \t\r\n".contains(byte)) {
            return None;
        }
        if quoted.is_empty() {
            return Some(secrets);
        }
        let mut escaped = false;
        let len = quoted.iter().position(|&byte| {
            let closes = byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        })?;
        rest = &quoted[len + 1..];
        if rest.trim_ascii_start().starts_with(b":") {
            name = &quoted[..len];
            continue;
        }
        let field = unescape(&quoted[..len], b'\\');
        let field = field.trim_ascii();
        let is_secret = match url(field) {
            Some(secrets) => !secrets.is_empty(),
            None => is_random(field, STRONG) || (field.len() >= GRAM && names_secret(name)),
        };
        if is_secret {
            secrets.push((Form::Part, Zeroizing::new(field.to_vec())));
        }
    }
}

fn short_lines(value: &[u8]) -> Vec<(Form, Secret)> {
    if !value.contains(&b'\n') {
        return Vec::new();
    }
    let is_code = |line: &&[u8]| {
        (GRAM..MAX_LINE).contains(&line.len())
            && line.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=-_".contains(byte))
            && !line
                .split(|byte| !byte.is_ascii_alphanumeric())
                .all(|token| token.is_empty() || is_word(token))
    };
    let lines = value.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(is_code);
    lines.take(MAX_PARTS).map(|line| (Form::Part, Zeroizing::new(line.to_vec()))).collect()
}

fn is_random(text: &[u8], at_least: usize) -> bool {
    text.len() >= at_least && unguessable(text).iter().map(Range::len).sum::<usize>() >= at_least
}

fn names_password(name: &[u8]) -> bool {
    ends_with_any(name, &["password", "passwd", "pwd", "pass", "passphrase"])
}

fn names_secret(name: &[u8]) -> bool {
    names_password(name) || ends_with_any(name, &["secret", "token", "key", "sig", "signature"])
}

fn ends_with_any(name: &[u8], endings: &[&str]) -> bool {
    endings.iter().any(|ending| {
        name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
    })
}

/// What lies before and after the first of `separators`.
fn split_once<'a>(text: &'a [u8], separators: &[u8]) -> (&'a [u8], &'a [u8]) {
    match text.iter().position(|byte| separators.contains(byte)) {
        Some(at) => (&text[..at], &text[at + 1..]),
        None => (text, &[]),
    }
}
