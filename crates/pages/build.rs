//! Embeds the built web app in a release. A debug build only learns the folder, so that building the app again
//! rebuilds no Rust.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    // `dist` is in the repository, empty: Cargo would run this on every build if it watched a missing path.
    let dist = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../web/dist");
    let app = dist.join("app");
    let (mut folder, mut table) = (None, String::new());
    if env::var("PROFILE")? == "release" {
        println!("cargo::rerun-if-changed={}", dist.display());
        for path in files(&app)? {
            writeln!(table, "({:?}, include_bytes!({path:?})),", path.strip_prefix(&app)?)?;
        }
    } else {
        println!("cargo::rerun-if-changed=build.rs");
        folder = Some(app);
    }
    let source = format!(
        "const FOLDER: Option<&str> = {folder:?};\nstatic EMBEDDED: &[(&str, &[u8])] = &[{table}];"
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("assets.rs"), source)?)
}

/// The files below a folder, in order. There are none if the app was not built.
fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if folder.is_dir() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() { found.extend(files(&path)?) } else { found.push(path) }
        }
    }
    found.sort();
    Ok(found)
}
