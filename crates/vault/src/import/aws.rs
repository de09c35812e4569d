//! One profile of `~/.aws/credentials` or `~/.aws/config`, as the variables that AWS's tools read.

use std::collections::BTreeMap;

use super::{ImportError, LineFault, Variable};

const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
const SECRET_KEY: &str = "AWS_SECRET_ACCESS_KEY";

/// The region has two variables because the SDKs do not agree on one.
const VARIABLES: [(&str, &str); 8] = [
    ("aws_access_key_id", KEY_ID),
    ("aws_secret_access_key", SECRET_KEY),
    ("aws_session_token", "AWS_SESSION_TOKEN"),
    ("aws_security_token", "AWS_SESSION_TOKEN"),
    ("aws_account_id", "AWS_ACCOUNT_ID"),
    ("endpoint_url", "AWS_ENDPOINT_URL"),
    ("region", "AWS_REGION"),
    ("region", "AWS_DEFAULT_REGION"),
];

/// Sections of a `config` file that are not profiles.
const OTHER_SECTIONS: [&str; 2] = ["sso-session ", "services "];

const PROFILES_LISTED: usize = 20;

pub(super) fn parse(text: &str, wanted: Option<&str>) -> Result<Vec<Variable>, ImportError> {
    let mut profiles = profiles(text)?;
    let only = profiles.keys().next().copied().filter(|_| profiles.len() == 1);
    let wanted = wanted.or(only).unwrap_or("default");
    let variables = profiles.remove(wanted).ok_or_else(|| ImportError::NoProfile {
        wanted: wanted.to_owned(),
        present: profiles.keys().take(PROFILES_LISTED).map(|&name| name.to_owned()).collect(),
    })?;
    let has = |name| variables.iter().any(|set| set.name == name && !set.value.is_empty());
    if !has(KEY_ID) || !has(SECRET_KEY) {
        return Err(ImportError::NoAccessKey(wanted.to_owned()));
    }
    Ok(variables)
}

fn profiles(text: &str) -> Result<BTreeMap<&str, Vec<Variable>>, ImportError> {
    let mut profiles = BTreeMap::<_, Vec<_>>::new();
    let mut section = None;
    // Lines indented below a setting without a value, such as `s3 =`, belong to that setting.
    let mut parent_indent = None;
    for (written, number) in text.lines().zip(1..) {
        let line = without_comment(written).trim();
        let indent = written.len() - written.trim_start().len();
        if line.is_empty() || parent_indent.is_some_and(|parent| indent > parent) {
            continue;
        }
        parent_indent = None;
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            let heading = heading.trim();
            let name = unquoted(heading.strip_prefix("profile ").unwrap_or(heading));
            profiles.entry(name).or_default();
            section = Some(name);
            continue;
        }
        let (Some(section), Some((key, value))) = (section, line.split_once(['=', ':'])) else {
            return Err(LineFault::NotAwsSetting.at(number));
        };
        if value.is_empty() {
            parent_indent = Some(indent);
        }
        let names = VARIABLES.iter().filter(|(known, _)| known.eq_ignore_ascii_case(key.trim()));
        let variables = names.map(|(_, name)| Variable::new(name, unquoted(value), number));
        profiles.entry(section).or_default().extend(variables);
    }
    profiles.retain(|name, _| !OTHER_SECTIONS.iter().any(|other| name.starts_with(other)));
    Ok(profiles)
}

fn without_comment(line: &str) -> &str {
    line.match_indices(['#', ';'])
        .map(|(at, _)| &line[..at])
        .find(|before| before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == ']'))
        .unwrap_or(line)
}

fn unquoted(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].iter().find_map(|&q| text.strip_prefix(q)?.strip_suffix(q)).unwrap_or(text)
}
