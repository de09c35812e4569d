//! Embeds the manual in a release. A debug build only learns where it is, so that editing a page rebuilds no Rust.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

#[path = "src/pages.rs"]
mod pages;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let top = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let (mut folder, mut table) = (None, String::new());
    if env::var("PROFILE")? == "release" {
        println!("cargo::rerun-if-changed={}", top.join("docs").display());
        for name in pages::names(&top)? {
            writeln!(table, "({name:?}, include_str!({:?})),", top.join(&name))?;
        }
    } else {
        println!("cargo::rerun-if-changed=build.rs");
        folder = Some(top);
    }
    let source = format!(
        "const FOLDER: Option<&str> = {folder:?};\nstatic EMBEDDED: &[(&str, &str)] = &[{table}];"
    );
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("manual.rs"), source)?)
}
