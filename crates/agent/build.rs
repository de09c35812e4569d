//! Lists the Hermes plugin's files, for `hermes::install` to embed.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let plugin =
        Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../integrations/hermes/tacita");
    println!("cargo::rerun-if-changed={}", plugin.display());

    let mut table = String::from("&[\n");
    for path in files(&plugin)? {
        writeln!(table, "({:?}, include_bytes!({path:?})),", path.strip_prefix(&plugin)?)?;
    }
    table.push(']');
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("hermes_plugin.rs"), table)?)
}

/// The files below a folder, in order, less those that Python and editors leave behind.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // The pins hold the checksum of this very binary, so it can embed only stale ones.
        let is_left_out = ["__pycache__", "release.json"].contains(&name.as_str());
        if is_left_out || name.starts_with('.') || name.ends_with('~') {
            continue;
        }
        if entry.path().is_dir() {
            found.extend(files(&entry.path())?);
        } else {
            found.push(entry.path());
        }
    }
    found.sort();
    Ok(found)
}
