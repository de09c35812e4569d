//! Which files are the manual. The build script reads this too.

use std::path::Path;
use std::{fs, io};

/// Relative to the top of the repository, in order.
pub(crate) fn names(top: &Path) -> io::Result<Vec<String>> {
    let mut names = vec!["README.md".to_owned()];
    for entry in fs::read_dir(top.join("docs"))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".md") && !name.starts_with('.') {
            names.push(format!("docs/{name}"));
        }
    }
    names.sort();
    Ok(names)
}
