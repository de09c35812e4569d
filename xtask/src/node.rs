//! Node, the agents from npm, and the checks of the plugins' JavaScript.

#[cfg(unix)]
use std::os::unix::fs::symlink;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as symlink;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::Result;
use crate::process::{command, root, run};
use crate::stamp::unless_installed;

/// The oldest release that OpenClaw runs on.
const NODE: [u32; 2] = [24, 16];

pub(crate) fn install() -> Result {
    if !version()?.is_some_and(|[major, minor]| major == NODE[0] && minor >= NODE[1]) {
        install_node()?;
    }
    install_packages("tests", "agents")?;
    install_packages("integrations", "openclaw")?;
    install_chain()?;
    // The linters look for packages beside the source.
    let link = root().join("integrations/node_modules");
    if !link.is_symlink() {
        symlink("../target/tools/openclaw/node_modules", link)?;
    }
    Ok(())
}

/// solc, and anvil under one name on every platform.
fn install_chain() -> Result {
    install_packages("contracts", "chain")?;
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let link = folder("chain").join("anvil");
    if !link.is_symlink() {
        symlink(format!("node_modules/@foundry-rs/anvil-{system}-{processor}/bin/anvil"), link)?;
    }
    Ok(())
}

/// Compares the contract's committed bytecode with its source.
pub(crate) fn check_contract() -> Result<Command> {
    let mut check = with_node("node")?;
    check.arg(root().join("contracts/compile.mjs"));
    Ok(check)
}

/// `eslint` or `tsc`, on the plugin for `host`.
pub(crate) fn lint(host: &str, linter: &str) -> Result<Command> {
    let mut lint =
        with_node(&format!("{}/node_modules/.bin/{linter}", folder("openclaw").display()))?;
    lint.current_dir(root().join("integrations").join(host));
    Ok(lint)
}

/// Vite runs on 20.19 and on what came after 22.12.
pub(crate) fn install_for_pages() -> Result {
    match version()?.map(<(_, _)>::from) {
        Some((20, 19..) | (22, 12..) | (23.., _)) => Ok(()),
        _ => install_node(),
    }
}

fn install_node() -> Result {
    let wanted = format!("nodejs={}.{}", NODE[0], NODE[1]);
    let mut create = command("micromamba", &["create", "-yq", "-c", "conda-forge", &wanted]);
    let by_hand =
        |error| format!("{error}\nThis needs {wanted} on the PATH, or micromamba to install it.");
    Ok(run(create.arg("-p").arg(folder("node"))).map_err(by_hand)?)
}

fn version() -> Result<Option<[u32; 2]>> {
    let Ok(output) = with_node("node")?.arg("--version").output() else { return Ok(None) };
    let version = String::from_utf8(output.stdout)?;
    let numbers: Vec<u32> = version.split(['v', '.']).filter_map(|it| it.parse().ok()).collect();
    Ok(numbers.first_chunk().copied())
}

fn install_packages(source: &str, name: &str) -> Result {
    let (list, folder) = (root().join(source).join("package.json"), folder(name));
    unless_installed(&list, &folder.join("installed-package.json"), || {
        fs::create_dir_all(&folder)?;
        fs::copy(&list, folder.join("package.json"))?;
        let install = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
        run(with_node("npm")?.args(install).current_dir(&folder))
    })
}

pub(crate) fn with_node(program: &str) -> Result<Command> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = [folder("node/bin")].into_iter().chain(env::split_paths(&inherited));
    let mut command = command(program, &[]);
    command.env("PATH", env::join_paths(path)?);
    Ok(command)
}

fn folder(name: &str) -> PathBuf {
    root().join("target/tools").join(name)
}
