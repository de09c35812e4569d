//! Refusing a command line that does not parse.

use std::env;

use clap::Error;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use tacita_agent::Failure;

use crate::output;

/// Prints the error, or the help or version that was asked for, and exits.
pub(crate) fn exit(error: Error) -> ! {
    let error = without_arguments(error);
    // The parser stopped at the fault, and may not have come to the flag.
    let wants_json = env::args_os().take_while(|it| it != "--").any(|it| it == "--json");
    if wants_json && error.use_stderr() {
        let text = error.to_string();
        let cause = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
        let cause = Vec::from_iter(cause.split_whitespace()).join(" ");
        output::json_failure(&Failure::usage(cause, "`--help` shows what the command takes."));
    }
    error.exit()
}

/// A mistyped command line is not printed back: it may hold a pasted secret.
fn without_arguments(mut error: Error) -> Error {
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
