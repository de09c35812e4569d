//! A flat JSON object, as most secret managers export one.

use std::collections::HashMap;

use serde_json::value::RawValue;
use zeroize::Zeroizing;

use super::{ImportError, LineFault, Variable, is_name};

/// Values of `type` in Google Cloud's credential files, which are flat objects too.
const GOOGLE_KEY_TYPES: [&str; 4] =
    ["service_account", "authorized_user", "external_account", "impersonated_service_account"];

/// Numbers and booleans are kept as written, and `null` sets nothing.
pub(super) fn parse(text: &str) -> Result<Vec<Variable>, ImportError> {
    // The parser's own messages can quote the input, so only their line is passed on.
    let object: HashMap<String, &RawValue> = serde_json::from_str(text).map_err(|error| {
        if error.is_data() { ImportError::NotAnObject } else { LineFault::NotJson.at(error.line()) }
    })?;
    let kind = object.get("type").map(|kind| kind.get().trim_matches('"'));
    if kind.is_some_and(|kind| GOOGLE_KEY_TYPES.contains(&kind)) {
        return Err(ImportError::KeyFile);
    }

    let offset_of = |written: &str| written.as_ptr().addr() - text.as_ptr().addr();
    let mut members: Vec<_> = object.iter().map(|(name, value)| (name, value.get())).collect();
    members.sort_by_key(|(_, written)| offset_of(written));

    let mut variables = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for (name, written) in members {
        line += text[counted..offset_of(written)].matches('\n').count();
        counted = offset_of(written);
        if !is_name(name) {
            return Err(LineFault::BadName.at(line));
        }
        if let Some(value) = scalar(written).map_err(|fault| fault.at(line))? {
            variables.push(Variable::new(name, &value, line));
        }
    }
    Ok(variables)
}

fn scalar(written: &str) -> Result<Option<Zeroizing<String>>, LineFault> {
    let value = match written.as_bytes() {
        b"null" => return Ok(None),
        [b'{' | b'[', ..] => return Err(LineFault::Nested),
        [b'"', ..] => serde_json::from_str(written).map_err(|_| LineFault::NotJson)?,
        _ => written.to_owned(),
    };
    Ok(Some(Zeroizing::new(value)))
}
