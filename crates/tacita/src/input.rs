//! Reading files, pipes and hidden prompts.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tacita_agent::Failure;
use zeroize::Zeroizing;

/// A file, or standard input for `-`.
pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin().lock()));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::io(format!("read {}", path.display()), error)
}

/// Reads a few bytes past `limit` and no more, so that the checks downstream see the excess without waiting for its end.
pub(crate) fn read_up_to(from: impl Read, limit: u64) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    from.take(limit + 3).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A code or a link as it was typed, or for `-` as it comes on standard input.
pub(crate) fn word_or_piped(typed: &str, what: &str) -> Result<String, Failure> {
    if typed != "-" {
        return Ok(typed.to_owned());
    }
    let bytes = read_up_to(io::stdin(), 16 << 10)
        .map_err(|error| Failure::io(format_args!("read {what}"), &error))?;
    Ok(tacita_agent::protocol::decode_text(&bytes)?.into_owned())
}

/// Drops one final LF or CRLF.
pub(crate) fn without_line_end(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r\n").or_else(|| bytes.strip_suffix(b"\n")).unwrap_or(bytes)
}

/// Asks at the terminal without showing the answer.
pub(crate) fn hidden(prompt: &str) -> Result<Zeroizing<String>, Failure> {
    rpassword::prompt_password(prompt)
        .map(Zeroizing::new)
        .map_err(|error| {
            Failure::usage(
                format!("cannot read from the terminal: {error}"),
                "Run it in a terminal of its own, which `su -c` does not give. A passphrase can also come from TACITA_UNLOCK_FILE, and a value from a pipe.",
            )
        })
}
