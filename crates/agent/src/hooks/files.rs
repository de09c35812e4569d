//! The files that a host's tools are about to change.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use zeroize::Zeroizing;

const MAX_FILE: u64 = 32 << 20;

/// Hosts put files of these names into prompts, wherever they lie.
const PROMPT_FILES: &[&str] = &[
    "agents.md",
    "claude.md",
    "gemini.md",
    "hermes.md",
    ".hermes.md",
    ".cursorrules",
    "skill.md",
    "soul.md",
];

/// Reads a regular file: opening a pipe would hang.
pub(crate) fn read(path: &Path) -> io::Result<Zeroizing<Vec<u8>>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE >> 20)));
    }
    let mut bytes = Zeroizing::new(Vec::with_capacity(metadata.len() as usize + 1));
    File::open(path)?.take(MAX_FILE).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether the file, or the one that it links to, is named as instructions for a model.
pub(crate) fn is_prompt_file(path: &Path) -> bool {
    let has_name = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        PROMPT_FILES.contains(&name.as_str()) || name.ends_with(".mdc")
    };
    has_name(path) || path.canonicalize().is_ok_and(|real| has_name(&real))
}
