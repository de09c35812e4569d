//! `cargo xtask shipping`: installs Tacita in each way that users do, and has it protect a real Hermes.

use std::fs;
use std::path::{self, Path};

use crate::process::{build_folder, cargo, root, run};
use crate::test::in_plugin;
use crate::wasm::Purpose;
use crate::{Result, pages, release, tools};

/// From an archive, from a wheel and through Hermes. Without `binary` it builds one.
pub(crate) fn check(binary: Option<&str>) -> Result {
    let binary = match binary {
        Some(binary) => path::absolute(binary)?,
        None => {
            pages::build(Purpose::Use)?;
            run(&mut cargo(&["build", "--release", "--locked", "--package", "tacita"]))?;
            build_folder()?.join("release/tacita")
        }
    };
    release::build_packager()?;
    walk(&binary, "not from_git")
}

/// Of the newest commit. The arguments are for `cargo install`.
pub(crate) fn check_git(arguments: &[&str]) -> Result {
    let (url, prefix) = (format!("file://{}", root().display()), build_folder()?.join("from-git"));
    let mut install = cargo(&["install", "--locked", "--force", "--git", &url, "tacita", "--root"]);
    run(install.arg(&prefix).args(arguments))?;
    walk(&prefix.join("bin/tacita"), "from_git")?;
    Ok(fs::remove_dir_all(prefix)?)
}

fn walk(binary: &Path, markers: &str) -> Result {
    tools::install_only(&[("man", "man-db")])?;
    tools::HERMES.install()?;
    let mut tests = in_plugin(&["pytest", "-v", "tests/test_shipping.py", "-m", markers]);
    tests.env("TACITA_BIN", binary).env("TACITA_PACKAGER", release::packager_path()?);
    run(tests.env("TACITA_SHIPPING", "whole"))
}
