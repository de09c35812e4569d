//! Keeps a mistyped command line from being printed back: it may hold a pasted secret.

use clap::Error;
use clap::error::{ContextKind, ContextValue, ErrorKind};

pub(crate) fn without_arguments(mut error: Error) -> Error {
    let mut typed = vec![ContextKind::InvalidValue];
    match error.kind() {
        ErrorKind::UnknownArgument => typed.push(ContextKind::InvalidArg),
        ErrorKind::InvalidSubcommand => typed.push(ContextKind::InvalidSubcommand),
        _ => {}
    }
    for kind in typed {
        if matches!(error.get(kind), Some(ContextValue::String(text)) if !text.is_empty() && !is_flag(text))
        {
            error.insert(kind, ContextValue::String("…".to_owned()));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

fn is_flag(text: &str) -> bool {
    text.starts_with('-')
        && text.len() <= 20
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_lowercase())
}
