//! Tells a plain setting from a secret.
//!
//! Masking `true` or `localhost` would shred every output, and reveal the value besides. Not
//! masking a password is worse, so a value is plain only on positive evidence.

use std::net::{IpAddr, SocketAddr};

use super::words::{self, is_common_word, reads_as_words};

/// Shorter values turn up by chance in ordinary text.
const SHORTEST_MASKED: usize = 6;
const LONGEST_PLAIN: usize = 512;
/// Under a name such as `MAX_BYTES`. Under any other, six digits could be a code.
const LONGEST_QUANTITY: usize = 13;

/// Whether a variable is a setting that should be left readable in output.
pub fn is_plain_setting(name: &str, value: &[u8]) -> bool {
    if value.len() < SHORTEST_MASKED {
        return true;
    }
    let Ok(value) = str::from_utf8(value) else { return false };
    if value.len() > LONGEST_PLAIN {
        return false;
    }
    let role = Role::of(name);
    is_common_word(value)
        || role != Role::Secret
            && !holds_credential(value)
            && value.split(',').all(|item| is_plain_item(item.trim(), role))
}

/// What a variable's name says that it holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Secret,
    Quantity,
    Label,
    Unknown,
}

impl Role {
    /// The last telling word decides, so `TOKEN_URL` is a label and `HOST_PASSWORD` a secret.
    fn of(name: &str) -> Self {
        let words = words::of_name(name);
        let mut roles = words.iter().rev().map(|word| Self::of_word(word));
        match roles.next() {
            Some(Self::Unknown) | None => {
                let rest: Vec<_> = roles.collect();
                [Self::Secret, Self::Quantity]
                    .into_iter()
                    .find(|role| rest.contains(role))
                    .unwrap_or(Self::Unknown)
            }
            // `PASSWORD_USER` and `SECRET_PROD_ENV` are still about the secret itself.
            Some(Self::Label)
                if roles.any(|role| role == Self::Secret) && !words::ends_in_pointer(&words) =>
            {
                Self::Secret
            }
            Some(role) => role,
        }
    }

    fn of_word(word: &str) -> Self {
        if words::names_secret(word) {
            Self::Secret
        } else if words::names_quantity(word) {
            Self::Quantity
        } else if words::names_label(word) {
            Self::Label
        } else {
            Self::Unknown
        }
    }
}

fn is_plain_item(item: &str, role: Role) -> bool {
    if let Some((scheme, rest)) = item.split_once("://") {
        return is_scheme(scheme) && reads_as_words(rest);
    }
    is_common_word(item)
        || is_address(item)
        || is_short_number(item)
        || words::is_region(item)
        || is_path(item)
        || match role {
            Role::Quantity => is_quantity(item),
            Role::Label => reads_as_words(item),
            Role::Secret | Role::Unknown => false,
        }
}

/// As `user:password@host` and `password=…` do. A password may hold `/` or `@` unescaped.
fn holds_credential(text: &str) -> bool {
    let sets_secret = |parameter: &str| {
        parameter.split_once('=').is_some_and(|(name, _)| Role::of(name) == Role::Secret)
    };
    let has_password = |user: &str| user.matches(':').count() > user.matches("://").count();
    text.rsplit_once('@').is_some_and(|(user, _)| has_password(user))
        || text.split(['?', '&', ';', '#', '/', ' ']).any(sets_secret)
}

/// Such as `https`, `postgresql+psycopg2` or `jdbc:mysql`.
fn is_scheme(text: &str) -> bool {
    let is_lower_case = |part: &str| part.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
    text.split(['+', ':', '-']).all(|part| part.len() <= 12 && is_lower_case(part))
}

fn is_address(item: &str) -> bool {
    let named = |(host, port): (&str, &str)| is_common_word(host) && port.parse::<u16>().is_ok();
    item.parse::<IpAddr>().is_ok()
        || item.parse::<SocketAddr>().is_ok()
        || item.split_once(':').is_some_and(named)
}

/// Also a decimal fraction or a version.
fn is_short_number(item: &str) -> bool {
    let parts: Vec<_> = item.trim_start_matches(['-', 'v']).split('.').collect();
    parts.len() <= 3
        && parts.iter().all(|part| (1..=5).contains(&part.len()))
        && parts.iter().all(|part| part.bytes().all(|b| b.is_ascii_digit()))
}

/// A number with an optional unit, such as `86400000` or `512MiB`.
fn is_quantity(item: &str) -> bool {
    let number = item.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = &item[number.len()..];
    (1..=LONGEST_QUANTITY).contains(&number.len())
        && number.trim_end().bytes().all(|b| b.is_ascii_digit() || b"._".contains(&b))
        && (unit.len() <= 3 || is_common_word(unit))
}

fn is_path(item: &str) -> bool {
    ["/", "./", "../", "~/"].iter().any(|root| item.starts_with(root)) && reads_as_words(item)
}
